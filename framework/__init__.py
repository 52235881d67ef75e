"""The core: rules, rooms, storage and transports. It names no protocol and no game."""
