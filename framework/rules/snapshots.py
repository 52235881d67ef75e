"""A position as text that can be stored, and a digest that tells two positions apart."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from gameserver.framework.rules import exact, guard, queries
from gameserver.framework.rules.entries import Timer
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.sets import may_hold_sets

# The rest of a position is in the match's opening.
_COUNTS = "seat_count", "step", "transient_draws", "turns", "timeouts"
_NUMBERS = *_COUNTS, "now", "turn_began", "last_tick"
_FLAGS = "is_turn_secret", "used_chance"
_LISTS = "playing", "dropped", "on_turn", "banks"


def dump(position: Position) -> str | None:
    """None if the state holds something that only a replay from the start can bring back."""
    if (state := queries.exact_state(position.game)) is None:
        return None
    marks = {name: getattr(position, name) for name in (*_NUMBERS, *_FLAGS, *_LISTS)}
    timers = [(each.name, each.due, each.is_public) for each in position.timers]
    return json.dumps({**marks, "timers": timers, "state": state}, separators=(",", ":"))


def load(snapshot: str, position: Position) -> None:
    """Make the match's opening position into the one that was dumped."""
    values: dict[str, Any] = {"timeouts": 0} | json.loads(snapshot)  # format 3 had no such count
    for name in *_NUMBERS, *_FLAGS, *_LISTS:
        setattr(position, name, tuple(values[name]) if name in _LISTS else values[name])
    position.timers = tuple(Timer(*each) for each in values["timers"])
    reader = exact.Reader(exact.classes_of(type(position.game)))
    queries.fill(position.game, *guard.run(reader.read, values["state"]))


def digest(position: Position) -> str:
    marks = position.playing, position.on_turn, position.banks, position.timers
    return hashlib.sha256(_text_of(position.game) + to_json(marks)).hexdigest()[:16]


def _text_of(game: Game) -> bytes:
    """The same in every process. Pydantic is quickest, but has no order for a set."""
    if not may_hold_sets(game):
        with suppress(PydanticSerializationError):
            serializer = game.__pydantic_serializer__
            return serializer.to_json(game, warnings=False, polymorphic_serialization=True)
    state = queries.exact_state(game) or guard.run(queries.dump, game)
    return json.dumps(state, default=str).encode()
