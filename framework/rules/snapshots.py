"""A position as JSON that can be stored: its marks, and its state field by field."""

from typing import Any, Final

from pydantic_core import from_json, to_json

from gameserver.framework.rules import exact, guard, queries
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Emitted, Opening
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.position import Position
from gameserver.framework.values import Json

Fields = dict[str, Json]

EXACT: Final = "state"
"""Each field and private attribute that `exact` can write."""
SHOWN: Final = "shown"
"""Pydantic's JSON of each field that `exact` cannot write, or that holds a foreign object."""
LOST: Final = "lost"
"""The names of those that have neither form. Only a replay brings them back."""
WAITING: Final = "is_waiting"
"""Set if a rule was waiting. Such a position can be shown, but play cannot go on from it."""
PRIVATE: Final = "is_private"
EVENTS: Final = "events"
"""Those of the entry that it is stored beside."""

# Positions share these, so that a patch passes over them at a glance.
_NONE: Final[list[Json]] = []
_NO_FIELDS: Final[Fields] = {}
_SEATS: Final[dict[tuple[int, ...], list[int]]] = {}
_MOST_SEATS: Final = 1024


def capture(rules: Rules, position: Position) -> Fields:
    """The rest of a position is in the match's opening."""
    kind: Any = rules.game
    game, writer = position.game, exact.Writer(exact.classes_of(kind))
    state: Fields = {}
    shown: Fields = {}
    lost: list[str] = []
    for name, value in exact.attributes(game):
        if name != "options":
            try:
                state[name] = writer.write(value)
            except exact.Inexact:
                writer.saw_foreign = True
            if writer.saw_foreign:
                writer.saw_foreign = False
                shown.update(_shown(game, name))
                if name not in state and name not in shown:
                    lost.append(name)
    timers: list[Any] = [[each.name, each.due, each.is_public] for each in position.timers]
    stored: Fields = {
        "version": rules.version,
        "rules": rules.fingerprint,
        "pace": rules.game.pace,
        "seat_count": position.seat_count,
        "step": position.step,
        "transient_draws": position.transient_draws,
        "turns": position.turns,
        "timeouts": position.timeouts,
        "now": position.now,
        "turn_began": position.turn_began,
        "last_tick": position.last_tick,
        "is_turn_secret": position.is_turn_secret,
        "used_chance": position.used_chance,
        "is_over": position.outcome is not None,
        "playing": _seats(position.playing),
        "dropped": _seats(position.dropped),
        "on_turn": _seats(position.on_turn),
        "banks": list(position.banks) if position.banks else _NONE,
        "timers": timers or _NONE,
        EXACT: state,
        SHOWN: shown or _NO_FIELDS,
        LOST: lost or _NONE,
    }
    if position.undo_seat >= 0:
        stored["undo_seat"] = position.undo_seat
    if position.is_private:
        stored[PRIVATE], stored["calls"] = True, position.calls
    if position.spent:
        stored["spent"] = list(position.spent)
    if position.wait is not None:
        stored[WAITING] = True
    return stored


def of_opening(version: int, opening: Opening) -> Fields:
    """It has no marks, since those are the opening's own."""
    return {"version": version, SHOWN: dict(opening.state), WAITING: opening.is_waiting}


def inexact_fields(stored: Fields) -> list[str]:
    return [it for it in (*stored[SHOWN], *stored.get(LOST, ())) if it not in stored.get(EXACT, ())]


def _seats(seats: tuple[int, ...]) -> list[int]:
    if (known := _SEATS.get(seats)) is None:
        if len(_SEATS) == _MOST_SEATS:
            _SEATS.clear()
        known = _SEATS[seats] = list(seats)
    return known


def _shown(game: Game, name: str) -> Fields:
    try:
        shown = guard.run(queries.dump_field, game, name)
        return dict(from_json(to_json(shown, inf_nan_mode="null")))
    except (RuleError, ValueError):
        return {}


def events_in(stored: Fields) -> tuple[Emitted, ...]:
    return tuple(
        [
            Emitted(name, data, text, None if to is None else tuple(to))
            for name, data, text, to in stored.get(EVENTS, ())
        ]
    )
