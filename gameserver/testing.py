"""Plays a match in a test, with no sockets and no reactor. See `docs/reference.md`."""

from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.tools.authoring import check as checking
from gameserver.tools.authoring.match import GivenOptions, Match, Seat, declared, options_for
from gameserver.tools.authoring.moves import STEPS
from gameserver.tools.authoring.stand_ins import StandIns

__all__ = ["Match", "Outcome", "Reason", "RuleError", "Seat", "check"]


def check(
    game: type[Game],
    *,
    options: GivenOptions = None,
    matches: int | None = None,
    steps: int = STEPS,
    seed: int = 0,
    allow_endless: bool = False,
    calls: StandIns | None = None,
) -> None:
    """Do as `gameserver check` does, and raise `AssertionError` with its report of a fault."""
    __tracebackhide__ = True
    rules = declared(game)
    report = checking.check(
        rules,
        options_for(rules, options),
        matches=matches,
        steps=steps,
        seed=int(seed),
        allow_endless=allow_endless,
        calls=calls,
    )
    if report.finding is not None:
        raise AssertionError(str(report)) from report.finding.fault.__cause__
