"""Finds conformance kits, and reports on a run of one."""
