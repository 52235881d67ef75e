"""Our own JSON protocol, which carries every game: see docs/protocols/native.md."""
