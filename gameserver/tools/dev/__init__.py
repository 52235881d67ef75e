"""`gameserver dev`: try a rule module while it is being written."""
