"""What the core asks of a game, with each answer brought into the shape that the core declares.

Compiled code holds a value to its annotation, so whatever an author returns passes through here.
"""

import json
from collections.abc import Callable
from copy import copy, deepcopy
from inspect import signature
from typing import Any, Literal

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, from_json, to_json, to_jsonable_python

from gameserver.framework.rules import exact, guard, pickling, table_view
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.as_json import HINT
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import DRAWING, Drawing, Image, draw_grid, every_shape
from gameserver.framework.rules.entries import Acted, Opening, TimedOut
from gameserver.framework.rules.game import Game, Options
from gameserver.framework.rules.grid import Grid
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.values import Json, JsonObject


def new_game(rules: Rules, options: Options) -> Game:
    """It shares nothing with other matches, which a rule could otherwise change."""
    game = rules.game(options=options.model_copy(deep=True))
    for name, field in rules.game.model_fields.items():
        if vars(game)[name] is field.default:  # pydantic takes whatever has a hash for immutable
            vars(game)[name] = deepcopy(field.default)
    return game


def dump(game: Game) -> Json:
    try:
        return game.model_dump(mode="json", exclude={"options"}, polymorphic_serialization=True)
    except PydanticSerializationError as error:
        names = [name for name in type(game).model_fields if not _can_dump(game, name)]
        raise TypeError(f"{', '.join(names)} cannot be stored: {error}. {HINT}") from error


def dump_field(game: Game, name: str, warnings: Literal["none", "error"] = "none") -> JsonObject:
    """Under its name. A private or excluded one gives nothing."""
    return game.model_dump(
        mode="json", include={name}, warnings=warnings, polymorphic_serialization=True
    )


def is_same_json(a: Json, b: Json) -> bool:
    return bool(
        from_json(to_json(a, inf_nan_mode="null")) == from_json(to_json(b, inf_nan_mode="null"))
    )


def _can_dump(game: Game, field: str) -> bool:
    try:
        game.model_dump(mode="json", include={field}, warnings=False)
    except PydanticSerializationError:
        return False
    return True


def load(rules: Rules, state: Json, options: Options) -> Game:
    fields = {**state, "options": options}
    return rules.game.model_validate(fields, extra="ignore", by_name=True)  # as computed ones are


def restores(rules: Rules, opening: Opening, game: Game) -> bool:
    """Whether the state comes back from the opening's JSON, or else `setup` must be run again."""
    try:
        state = from_json(to_json(opening.state, inf_nan_mode="null"))
        twin = guard.run(load, rules, state, game.options)
        if guard.run(lambda: pickling.dumps(contents(game)) == pickling.dumps(contents(twin))):
            return True  # as most do, and far sooner than below
        if (written := exact_state(game)) and json.dumps(written) == json.dumps(exact_state(twin)):
            return True
        # Without all of its options, `setup` would do something else.
        can_set_up = not any(each.exclude for each in type(game.options).model_fields.values())
        return not can_set_up and guard.run(lambda: contents(twin) == contents(game))
    except RuleError:
        return False


def contents(game: Game) -> tuple[dict[str, Any], dict[str, Any] | None]:
    fields = game.__dict__.copy()
    fields.pop("options", None)
    return fields, game.__pydantic_private__


def with_contents(game: Game, fields: dict[str, Any], private: dict[str, Any] | None) -> Game:
    """Another game of its class, which shares only its options."""
    twin = object.__new__(type(game))
    BaseModel.__setstate__(
        twin,
        {
            "__dict__": {"options": game.options, **fields},
            "__pydantic_fields_set__": set(game.__pydantic_fields_set__),
            "__pydantic_extra__": copy(game.__pydantic_extra__),
            "__pydantic_private__": private,
        },
    )
    return twin


def exact_state(game: Game) -> Json:
    """None if the state cannot be written exactly."""
    try:
        return exact.Writer(exact.classes_of(type(game))).write(contents(game))
    except exact.Inexact:
        return None


def dump_shown(value: object) -> Json:
    """A view or a part of one, by pydantic, which warns of a value that does not fit its type."""
    if isinstance(value, Game):
        return dump(value)
    return to_jsonable_python(value, polymorphic_serialization=True)


def hearers(game: Game, speaker: int) -> set[int]:
    return {int(seat) for seat in game.who_hears(speaker) or ()}


def drawing(rules: Rules, position: Position, seat: int | None) -> Drawing | None:
    seen = _view_with("drawing", position.game, seat)
    drawn: Drawing | None = (
        table_view.ask(seen.drawing, position, seat) if hasattr(seen, "drawing") else None
    )
    if drawn is None and isinstance(grid := getattr(seen, rules.grid or "", None), Grid):
        return draw_grid(grid, list(rules.actions.values()))
    if drawn is not None:
        DRAWING.dump_json(drawn, warnings="error")  # so that a wrong value is the game's fault
        for shape in every_shape(drawn.shapes):
            if shape.action and shape.then:
                raise TypeError("a shape has either an action or `then`, not both")
            if shape.ask and not shape.action:
                raise TypeError("a shape with `ask` needs an action")
            if isinstance(shape, Image) and shape.file not in rules.images:
                raise TypeError(f"the images folder beside the rules has no image {shape.file!r}")
    return drawn


def move_text(position: Position, move: Acted | TimedOut) -> list[str | None]:
    """For each action of the move that has just been made, or once for a timeout."""
    hook = _view_with("move_text", position.game, None).move_text
    if isinstance(move, Acted):
        is_own = hasattr(getattr(position.game, ANSWER, None), "action_flags")
        texts = [
            hook(move.seat, deepcopy(each)) if is_own or each.name != ANSWER else None
            for each in move.actions
        ]
    elif _words_timeouts(hook) and move.seat not in position.dropped:
        texts = [hook(move.seat, None)]
    else:
        return [None]
    if not all(isinstance(text, str | None) for text in texts):
        raise TypeError("move_text must give text or None")
    return texts


def _words_timeouts(hook: Callable[..., Any]) -> bool:
    """A `move_text` says that it needs no action by the default, `action=None`."""
    return any(each.default is None for each in [*signature(hook).parameters.values()][1:2])


def _view_with(hook: str, game: Game, seat: int | None) -> Any:
    """A hook that is asked of the view cannot give a secret away."""
    seen = game.view(seat)
    if not hasattr(seen, hook) and getattr(type(game), hook) is not getattr(Game, hook):
        raise TypeError(
            f"view gives a {type(seen).__name__}, which has no {hook} method."
            " Have it give self.model_copy(update={...})"
        )
    return seen


def listed_actions(position: Position, seat: int) -> list[Action] | None:
    listed = table_view.ask(position.game.legal_actions, position, seat)
    return None if listed is None else list(listed)


def measures(game: Game) -> tuple[dict[str, int], bool]:
    """Its dimensions, and whether it is refereed."""
    return {str(k): int(v) for k, v in game.dimensions().items()}, bool(game.is_refereed())
