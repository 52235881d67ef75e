"""A room, the commands that it takes, and the events that it sends."""
