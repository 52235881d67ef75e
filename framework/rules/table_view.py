"""What one seat may know of the table, for the hooks that only look at a game."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any, NamedTuple, Protocol

from gameserver.framework.rules.position import Position
from gameserver.framework.rules.requests import Question


class TableView(Protocol):
    """It has no time, timers or chance, which could give a secret away. A `Table` is one too."""

    @property
    def seat_count(self) -> int: ...

    @property
    def playing(self) -> tuple[int, ...]: ...

    @property
    def on_turn(self) -> tuple[int, ...]: ...

    @property
    def question(self) -> Question | None:
        """What this seat is being asked."""


class _TableView(NamedTuple):
    seat_count: int
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    question: Question | None


def ask(hook: Callable[..., Any], position: Position, seat: int | None) -> Any:
    """Call a game's or a view's method for a seat, with the table if the method takes it."""
    if not _takes_table(getattr(hook, "__func__", None)):
        return hook(seat)
    known = position.playing, position.on_turn_for(seat), position.question_for(seat)
    return hook(seat, _TableView(position.seat_count, *known))


@cache
def _takes_table(method: Callable[..., Any] | None) -> bool:
    """An optional parameter of another name is the game's own business."""
    parameters = list(signature(method).parameters.values()) if method else []
    return any(
        each.kind <= each.POSITIONAL_OR_KEYWORD
        and (each.default is each.empty or each.name == "table")
        for each in parameters[2:3]
    )
