"""The Gomoku lobby in JSON: see docs/protocols/gomokujson.md."""
