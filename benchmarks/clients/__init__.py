"""Load clients for the peers, which check what they receive as `gameserver load` does."""
