"""A listener's games, as clients see them."""

import inspect
from typing import Annotated, Any

from pydantic import BaseModel, create_model

from gameserver import Options
from gameserver.codecs.native import notices
from gameserver.protocol import Listener, TimeControl


def games(listener: Listener) -> tuple[notices.Game, ...]:
    """Ask through `listener.shared`, since it takes a while."""
    return tuple(_game(listener, name) for name in listener.plan.options)


def _game(listener: Listener, name: str) -> notices.Game:
    rules, options = listener.core.games[name], listener.plan.options[name]
    declared, actions = rules.game, rules.actions
    is_timed = any(spec.is_for_play and not spec.is_off_turn for spec in actions.values())
    usual = TimeControl(per_move=listener.plan.settings.move_time) if is_timed else None
    return notices.Game(
        name=rules.name,
        description=inspect.cleandoc(declared.__doc__ or ""),
        how_to_play=inspect.cleandoc(declared.how_to_play),
        needs_own_client=declared.needs_own_client,
        seats=() if isinstance(declared.seats, range) else tuple(declared.seats),
        min_players=rules.players[0],
        max_players=rules.players[-1],
        pace=declared.pace,
        has_secrets=rules.has_secrets,
        version=declared.version,
        actions={name: spec.schema for name, spec in actions.items()},
        waiting_actions=tuple(n for n, spec in actions.items() if spec.is_for_waiting),
        off_turn_actions=tuple(sorted(rules.off_turn_actions)),
        transient_actions=tuple(
            n for n, it in actions.items() if it.is_transient or it.transient_if
        ),
        options=_choices(options),
        time_control=None if rules.is_realtime else declared.time_control or usual,
    )


def _choices(options: Options) -> dict[str, Any]:
    """Each has the listener's value as its default."""
    declared = type(options).model_fields
    fields: dict[str, Any] = {
        name: (Annotated[declared[name].annotation, declared[name]], getattr(options, name))
        for name in options.open_to_players
    }
    model: type[BaseModel] = create_model("options", **fields)
    schema = model.model_json_schema()
    for name in fields:
        if values := options.values_of(name):
            schema["properties"][name]["enum"] = list(values)
    return schema
