"""The built-in games, written on the public API alone."""
