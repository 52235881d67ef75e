"""Bots that can play any turn-based game, from its legal actions alone."""
