"""Matches as files, and the service that replays stored matches and files for the pages."""
