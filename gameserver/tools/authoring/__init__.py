"""What `gameserver check` and `gameserver new` do for the author of a game."""
