"""What all of the daemon's child processes are started with."""

import inspect

from gameserver.framework.rules.declaration import Rules

NICENESS = 7
"""A fifth of the reactor's weight. With less, any busy program on the machine would starve it."""


def rule_file(rules: Rules) -> str | None:
    """The module that a child must load, unless it finds the game installed."""
    is_from_file = rules.game.__module__.startswith("gameserver_rules_")
    return inspect.getsourcefile(rules.game) if is_from_file else None
