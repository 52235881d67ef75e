"""Runs other programs as players: for tournaments, and as opponents on the pages."""
