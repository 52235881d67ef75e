"""A module for each subcommand, which holds a click command of the same name."""
