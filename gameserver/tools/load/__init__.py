"""A load generator that speaks the real protocols, and checks all that it receives."""
