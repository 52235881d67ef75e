"""What `check` can find, and how it is shown: as code that leads there."""

from collections.abc import Iterator
from dataclasses import field
from enum import StrEnum

from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Called,
    Departed,
    Entry,
    Ticked,
    TimedOut,
    TimerFired,
    Undone,
)
from gameserver.framework.rules.game import Options
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.values import frozen
from gameserver.tools.authoring.match import as_code
from gameserver.tools.authoring.stand_ins import StandIns


class Kind(StrEnum):
    EXCEPTION = "an exception"
    STUCK = "a position with no legal action"
    ENDLESS = "a match that never ends"
    RUNAWAY = "a rule that never returns"
    UNAWAITED = "an async helper that is not awaited"
    UNREPEATABLE = "a replay that differs"
    UNSTORABLE = "state that does not survive storage"
    HASTY = "a checks_first action that changes the state before it refuses"
    MISLISTED = "a listed action that is refused"
    DISPLAY = "a view, drawing or list of actions that fails"
    UNSTARTABLE = "a match that cannot start"


class Fault(Exception):
    """`probe` is the call that shows it, if no step does."""

    def __init__(self, kind: Kind, detail: str, probe: str | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.probe = probe
        self.advice: str | None = None


@frozen
class Setup:
    rules: Rules
    options: Options
    players: int
    seed: int
    lasting: tuple[tuple[int, Action], ...] = ()
    identities: tuple[str | None, ...] = ()
    calls: StandIns = field(default_factory=dict)


@frozen
class Finding:
    fault: Fault
    setup: Setup
    steps: tuple[Entry, ...]

    def script(self) -> list[str]:
        """Lines for `gameserver.testing` that reach the fault."""
        setup = self.setup
        given = [setup.rules.game.__name__, f"players={setup.players}", f"seed={setup.seed}"]
        if options := setup.options.model_dump(mode="json", exclude_defaults=True):
            given.append(f"options={options}")
        if setup.lasting:
            given.append(f"lasting={list(setup.lasting)}")
        if setup.identities:
            given.append(f"identities={list(setup.identities)}")
        lines = [f"match = Match({', '.join(given)})", *_calls(self.steps)]
        return [*lines, self.fault.probe] if self.fault.probe else lines


def _calls(steps: tuple[Entry, ...]) -> Iterator[str]:
    now = 0
    for step in steps:
        is_timeout = isinstance(step, Departed) and step.cause is Reason.TIMEOUT
        if not (is_timeout or isinstance(step, TimerFired | TimedOut)):
            yield _call(step)
        elif step.at > now or not isinstance(step, TimedOut):
            yield f"match.wait({(step.at - now) / 1000:g})"
        now = max(now, step.at)


def _call(step: Entry) -> str:
    match step:
        case Acted(seat=seat, actions=[action]):
            return as_code(f"match.seats[{seat}]", action.name, action.args)
        case Departed(seat=seat):
            return f"match.leave({seat})"
        case Arrived():
            return "match.join()"
        case Called(result=result, error=error):
            return f"match.finish_call({'Exception()' if error else repr(result)})"
        case Undone(seat=seat):
            return f"match.seats[{seat}].undo()"
        case Ticked():
            return "match.tick()"
    return "match.time_up()"
