"""The XML bot contest: see docs/protocols/xmlbot.md."""
