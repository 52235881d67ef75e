"""Contests between programs: tournaments, and what their entrants build on."""
