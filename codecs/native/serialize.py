"""The core's snapshots as clients see them: without keys, and without any `extra`."""

import inspect

from gameserver.codecs.native import notices
from gameserver.protocol import MatchInfo, Member, Player, RoomInfo, Rules, Scene


def player(it: Player) -> notices.Player:
    return notices.Player(id=it.id, name=it.name, protocol=it.protocol, guest=it.account is None)


def member(it: Member, is_seated: bool) -> notices.Member:
    seat = it.seat if is_seated else None
    return notices.Member(**dict(player(it.player)), seat=seat, ready=it.ready, present=it.present)


def match(it: MatchInfo) -> notices.Match:
    players = tuple(map(player, it.players))
    return notices.Match(id=it.id, players=players, options=dict(it.options), refereed=it.refereed)


def room(it: RoomInfo) -> notices.Room:
    return notices.Room(
        id=it.id,
        name=it.name,
        game=it.game,
        policy=it.policy,
        listed=it.listed,
        capacity=it.capacity,
        move_time=it.move_time,
        reserved_for=it.reserved_for,
        members=tuple(member(each, it.match is not None) for each in it.members),
        match=match(it.match) if it.match else None,
    )


def scene(it: Scene, viewer: Player) -> notices.Scene:
    me = it.room.member(viewer.id)
    return notices.Scene(
        room=room(it.room),
        seat=me.seat if me and it.room.match else None,
        view=it.view,
        playing=it.playing,
        on_turn=it.on_turn,
        history=it.history,
        lasting=it.lasting,
        time_left=it.time_left,
        key=it.key,
    )


def game(rules: Rules) -> notices.Game:
    declared, actions = rules.game, rules.actions
    return notices.Game(
        name=rules.name,
        description=inspect.cleandoc(declared.__doc__ or ""),
        seats=() if isinstance(declared.seats, range) else tuple(declared.seats),
        min_players=rules.players[0],
        max_players=rules.players[-1],
        pace=declared.pace,
        has_secrets=rules.has_secrets,
        version=declared.version,
        actions={name: spec.schema for name, spec in actions.items()},
        waiting_actions=tuple(n for n, spec in actions.items() if spec.is_for_waiting),
    )
