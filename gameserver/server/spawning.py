"""What all of the daemon's child processes are started with."""

import inspect

from gameserver.framework.rules.declaration import Rules

NICENESS = 7
"""A fifth of the reactor's weight. With less, any busy program on the machine would starve it."""


def rule_files(newest: Rules) -> list[str]:
    """The modules that a child must load, for the game's versions that are not installed."""
    games = [each.game for each in newest.versions]
    loaded = [it for it in games if it.__module__.startswith("gameserver_rules_")]
    return [*dict.fromkeys(filter(None, map(inspect.getsourcefile, loaded)))]
