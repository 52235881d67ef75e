"""What the `gameserver` command is made of."""
