"""The Super-Lab maze race: see docs/protocols/superlab.md."""
