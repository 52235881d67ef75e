"""What a protocol author writes against, and the transports that run it."""
