"""`stdio`: a bot for any game, which reads and writes one JSON object a line."""
