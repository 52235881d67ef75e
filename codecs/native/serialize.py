"""The core's snapshots as clients see them: without keys, and without any `extra`."""

import inspect
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, create_model

from gameserver import Options
from gameserver.codecs.native import notices
from gameserver.protocol import (
    HeldSeat,
    Listener,
    MatchInfo,
    Member,
    Player,
    RoomInfo,
    Scene,
    TimeControl,
)

HISTORY_PAGE = 1000

_member = lru_cache(maxsize=1024)(notices.Member)
"""A room is described anew for each change, which leaves most of its members as they were."""
_last_room: list[tuple[RoomInfo, notices.Room]] = []


def player(it: Player) -> notices.Player:
    return notices.Player(id=it.id, name=it.name, protocol=it.protocol, guest=it.account is None)


def member(it: Member, is_seated: bool) -> notices.Member:
    who, seat = it.player, it.seat if is_seated else None
    return _member(
        id=who.id,
        name=who.name,
        protocol=who.protocol,
        guest=who.account is None,
        seat=seat,
        ready=it.ready,
        present=it.present,
    )


def match(it: MatchInfo, members: tuple[Member, ...] = ()) -> notices.Match:
    """`members` are those who play it now."""
    can_agree = bool(members) and all(each.player.traits.undoes for each in members)
    return notices.Match(
        id=it.id,
        players=tuple(map(player, it.players)),
        options=dict(it.options),
        refereed=it.refereed,
        can_undo=it.allows_undo and can_agree,
    )


def room(it: RoomInfo) -> notices.Room:
    """All of its members are told in a row, so the last one is kept."""
    if not _last_room or _last_room[0][0] is not it:
        _last_room[:] = [(it, _room(it))]
    return _last_room[0][1]


def _room(it: RoomInfo) -> notices.Room:
    return notices.Room(
        id=it.id,
        name=it.name,
        game=it.game,
        policy=it.policy,
        listed=it.listed,
        capacity=it.capacity,
        move_time=it.move_time,
        time_control=it.time_control,
        options=dict(it.choices),
        reserved_for=it.reserved_for,
        members=tuple(member(each, it.match is not None) for each in it.members),
        match=match(it.match, it.members) if it.match else None,
    )


def held_room(it: HeldSeat) -> notices.HeldRoom:
    return notices.HeldRoom(**dict(room(it.room)), your_turn=it.is_on_turn, key=it.key)


def scene(it: Scene, viewer: Player) -> notices.Scene:
    me = it.room.member(viewer.id)
    return notices.Scene(
        room=room(it.room),
        seat=me.seat if me and it.room.match else None,
        view=it.view,
        playing=it.playing,
        on_turn=it.on_turn,
        history=it.history[-HISTORY_PAGE:],
        earlier=max(0, len(it.history) - HISTORY_PAGE),
        clocks=it.clocks,
        lasting=it.lasting,
        time_left=it.time_left,
        key=it.key,
        undo_asker=it.undo_asker,
    )


def games(listener: Listener) -> tuple[notices.Game, ...]:
    """Ask through `listener.shared`, since it takes a while."""
    return tuple(_game(listener, name) for name in listener.plan.options)


def _game(listener: Listener, name: str) -> notices.Game:
    rules, options = listener.core.games[name], listener.plan.options[name]
    declared, actions = rules.game, rules.actions
    usual = TimeControl(per_move=listener.plan.settings.move_time)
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
