"""Measures the daemon beside other game servers. Run `python -m benchmarks --help`."""
