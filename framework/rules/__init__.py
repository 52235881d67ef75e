"""What a game author writes against, and the referee that runs it. No I/O, no time."""
