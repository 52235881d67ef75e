"""The bus, and the lobby, rooms and matches that stand behind it."""
