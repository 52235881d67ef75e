"""The Gomocup protocol, which Gomoku engines speak on their standard input and output."""
