"""The `web` listener."""
