"""How the built-in games look, kept apart so that their rule modules hold only rules."""
