"""One play-through of a game: its clocks, its record and its undo."""
