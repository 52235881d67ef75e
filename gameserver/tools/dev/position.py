"""Plays the steps by one version of the rules, and describes where they lead."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from gameserver.framework.loading import rules_in_file
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick, validate
from gameserver.framework.values import JsonObject
from gameserver.server.replays.colours import seat_colours, seat_names
from gameserver.tools.authoring.match import Match, Seat
from gameserver.tools.dev.as_test import as_test, lines_of
from gameserver.tools.dev.sources import Sources
from gameserver.tools.dev.steps import Setup, Step, Wait, take

_MOST_BUTTONS = 60


class Replayer:
    """Its methods raise `ConfigError` or `RuleError` if there is no position to show."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._sources = Sources(file.parent)
        self._games: dict[str, Rules] = {}
        self._kept: tuple[Setup, list[Step], Match[Any]] | None = None

    def load(self) -> list[str]:
        """Gives the names of the games."""
        self._games = rules_in_file(self._file)
        return list(self._games)

    def files(self) -> tuple[list[Path], list[Path]]:
        """Those that the rules have used so far, and those that they have written."""
        return self._sources.used(), self._sources.written()

    def image(self, game: str, name: str) -> tuple[bytes, str] | None:
        return self._games[game].images.read(name) if game in self._games else None

    def show(self, setup: Setup, steps: Sequence[Step], wanted: int) -> JsonObject:
        """The position after `wanted` steps, or before the first of them that fails."""
        rules = pick(self._games, setup.game or next(iter(self._games)), "game", self._file.name)
        match, reached, failure = self._replay(rules, setup, steps[:wanted])
        played = steps[: reached + bool(failure)]
        shown = {
            "game": _game(rules),
            "steps": lines_of(rules, setup.players or rules.players[0], steps),
            "reached": reached,
            "refusal": failure.reason if isinstance(failure, IllegalMove) else None,
            "fault": str(failure) if isinstance(failure, RuleError) else None,
            "seats": [_seat(rules, match, seat) for seat in match.seats],
            "watcher": {"view": match.view(), "drawing": match.drawing()},
            "state": guard.run(queries.dump, match.game),
            "now": match.now,
            "outcome": match.outcome,
            "skips": [] if match.outcome else _skips(rules, match),
            "test": as_test(self._file, rules, setup, played, None if failure else match),
        }
        result: JsonObject = to_jsonable_python(shown, inf_nan_mode="null")
        return result

    def _replay(
        self, rules: Rules, setup: Setup, steps: Sequence[Step]
    ) -> tuple[Match[Any], int, Exception | None]:
        match, taken = self._resume(setup, steps) or (_begin(rules, setup, self._file), 0)
        for number in range(taken, len(steps)):
            try:
                take(match, steps[number])
            except (IllegalMove, RuleError, TypeError) as error:
                failure = IllegalMove(str(error)) if isinstance(error, TypeError) else error
                # A wait may have been half done.
                return self._replay(rules, setup, steps[:number])[0], number, failure
        self._kept = setup, list(steps), match
        return match, len(steps), None

    def _resume(self, setup: Setup, steps: Sequence[Step]) -> tuple[Match[Any], int] | None:
        """The last match, if these steps carry it on, and how many of them it has taken."""
        kept, self._kept = self._kept, None
        if kept is None or kept[0] != setup:
            return None
        _, old, match = kept
        if list(steps[: len(old)]) == old:
            return match, len(old)
        if len(steps) == len(old) and list(steps[:-1]) == old[:-1] and not match.outcome:
            was, now = old[-1], steps[-1]
            if isinstance(was, Wait) and isinstance(now, Wait) and now.seconds > was.seconds:
                try:
                    match.wait(now.seconds - was.seconds)
                except RuleError:
                    return None
                return match, len(old)
        return None


def _begin(rules: Rules, setup: Setup, file: Path) -> Match[Any]:
    options = validate(type(rules.default_options), setup.options, file.parent, "The options")
    try:
        return Match(rules.game, setup.players, seed=setup.seed, options=options)
    except (ValueError, IllegalMove) as error:
        raise ConfigError(str(error)) from None


def _game(rules: Rules) -> JsonObject:
    return {
        "name": rules.name,
        "colours": seat_colours(rules),
        "players": [rules.players[0], rules.players[-1]],
        "has_secrets": rules.has_secrets,
        "takes_latecomers": rules.takes_latecomers,
        "actions": {name: it.schema for name, it in rules.actions.items() if it.is_for_play},
    }


def _seat(rules: Rules, match: Match[Any], seat: Seat) -> JsonObject:
    is_playing = seat in match.playing and match.outcome is None
    is_on_turn = is_playing and seat in match.on_turn
    may_act = is_on_turn or (is_playing and bool(rules.off_turn_actions))
    drawing = seat.drawing()
    legal = seat.legal_actions() if may_act and drawing is None else None
    return {
        "name": _name(rules, seat),
        "is_playing": is_playing,
        "is_on_turn": is_on_turn,
        "may_act": may_act,
        "time_left": seat.time_left() if is_playing and not rules.is_realtime else None,
        "view": seat.view(),
        "drawing": drawing,
        "legal": legal if legal and len(legal) <= _MOST_BUTTONS else [],
    }


def _name(rules: Rules, seat: int) -> str:
    names = seat_names(rules)
    return names[seat] if seat < len(names) else f"Seat {int(seat)}"


def _skips(rules: Rules, match: Match[Any]) -> list[JsonObject]:
    """The moments to which time can be moved on."""
    due = {f"timer {name}": left for name, left in match.timers.items()}
    if match.on_turn and not rules.is_realtime:
        seat = min(match.on_turn, key=Seat.time_left)
        due[f"timeout of {_name(rules, seat)}"] = seat.time_left()
    if rules.match_time:
        due["end of the match"] = rules.match_time - match.now
    ticks = [{"label": "next tick", "step": {"kind": "tick"}}] if rules.tick_time else []
    return ticks + [
        {"label": f"{label} ({left:.6g} s)", "step": Wait(seconds=max(0, round(left, 3)))}
        for label, left in sorted(due.items(), key=lambda item: item[1])
    ]
