"""What the core asks of a game, with each answer brought into the shape that the core declares.

Compiled code holds a value to its annotation, so whatever an author returns passes through here.
"""

from typing import Any

from pydantic_core import from_json, to_json, to_jsonable_python

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import DRAWING, Drawing, draw_grid
from gameserver.framework.rules.entries import (
    Opening,
)
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.values import Json


def dump(game: Game) -> Json:
    return game.model_dump(mode="json", exclude={"options"})


def load(rules: Rules, state: Json, options: Options) -> Game:
    fields = {**state, "options": options}
    return rules.game.model_validate(fields, extra="ignore", by_name=True)  # as computed ones are


def restores(rules: Rules, opening: Opening, game: Game) -> bool:
    try:
        twin = guard.run(
            load, rules, from_json(to_json(opening.state, inf_nan_mode="null")), game.options
        )
        return guard.run(lambda: contents(twin) == contents(game))
    except RuleError:
        return False


def contents(game: Game) -> tuple[dict[str, Any], dict[str, Any] | None]:
    return {k: v for k, v in vars(game).items() if k != "options"}, game.__pydantic_private__


def view(game: Game, seat: int | None) -> Json:
    seen = game.view(seat)
    return dump(seen) if isinstance(seen, Game) else to_jsonable_python(seen)


def drawing(rules: Rules, game: Game, seat: int | None) -> Drawing | None:
    seen: Any = game.view(seat)
    drawn = seen.drawing(seat) if hasattr(seen, "drawing") else None
    if drawn is None and isinstance(grid := getattr(seen, rules.grid or "", None), Grid):
        return draw_grid(grid, list(rules.actions.values()))
    if drawn is not None:
        DRAWING.dump_json(drawn, warnings="error")  # so that a wrong value is the game's fault
    return drawn


def listed_actions(game: Game, seat: int) -> list[Action] | None:
    listed = game.legal_actions(seat)
    return None if listed is None else list(listed)


def measures(game: Game) -> tuple[dict[str, int], bool]:
    """Its dimensions, and whether it is refereed."""
    return {str(k): int(v) for k, v in game.dimensions().items()}, bool(game.is_refereed())
