"""Which rooms exist, who is online, and who is in which room."""
