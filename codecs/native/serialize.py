"""The core's snapshots as clients see them: without keys, and without any `extra`."""

from typing import cast

from msgspec.structs import asdict

from gameserver.codecs.native import notices
from gameserver.protocol import (
    Emitted,
    Entry,
    HeldSeat,
    MatchInfo,
    MatchSummary,
    Member,
    Player,
    RoomInfo,
    RuleQuestion,
    Scene,
    Speaker,
    events,
)

HISTORY_PAGE = 1000


def player(it: Player | Speaker) -> notices.Player:
    return notices.Player(id=it.id, name=it.name, protocol=it.protocol, guest=it.account is None)


def _member(it: Member, is_seated: bool) -> notices.Member:
    who = it.player
    return notices.Member(
        id=who.id,
        name=who.name,
        protocol=who.protocol,
        guest=who.account is None,
        seat=it.seat if is_seated else None,
        slot=it.slot,
        ready=it.ready,
        present=it.present,
        chosen_seat=it.chosen_seat,
    )


def match(it: MatchInfo, members: tuple[Member, ...] = ()) -> notices.Match:
    """`members` are those who play it now."""
    can_agree = bool(members) and all(each.player.traits.undoes for each in members)
    return notices.Match(
        id=it.id,
        players=tuple([player(each) for each in it.players]),
        options=dict(it.options),
        refereed=it.refereed,
        can_undo=it.allows_undo and can_agree,
        version=it.version,
    )


def room(it: RoomInfo) -> notices.Room:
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
        members=tuple([_member(each, it.match is not None) for each in it.members]),
        match=match(it.match, it.members) if it.match else None,
        screen=_member(it.screen, False) if it.screen else None,
        offers=tuple([notices.Offer(name=each.name, state=each.state) for each in it.offers]),
    )


def history(it: tuple[Entry, ...]) -> tuple[notices.Entry, ...]:
    """The core has left out the kinds that are only for the record."""
    return cast("tuple[notices.Entry, ...]", it)


def question(it: RuleQuestion | None) -> notices.Question | None:
    if it is None:
        return None
    schema = notices.ABSENT if it.schema is None else dict(it.schema)
    return notices.Question(text=it.text, choices=it.choices, schema=schema)


def emitted(told: tuple[Emitted, ...]) -> tuple[notices.Event, ...]:
    return tuple([notices.Event(name=e.name, data=e.data, text=e.text, at=e.at) for e in told])


def started(it: events.Started, where: RoomInfo, viewer: Member | None) -> notices.Started:
    seat = viewer.seat if viewer else None
    return notices.Started(
        room=room(where),
        seat=seat,
        decision=None if seat is None else it.decisions[seat],
        view=it.view,
        on_turn=it.on_turn,
        history=history(it.history),
        clocks=it.clocks,
        question=question(it.question),
        events=emitted(it.events),
    )


def held_room(it: HeldSeat) -> notices.HeldRoom:
    return notices.HeldRoom(
        **asdict(room(it.room)),
        your_turn=it.is_on_turn,
        key=it.key,
        suspended=it.suspended,
        marks=it.marks,
    )


def result(it: MatchSummary, viewer: Player) -> notices.Result:
    assert it.outcome is not None
    players = [
        notices.Player(id=s.player, name=s.name, protocol=s.protocol, guest=s.account is None)
        for s in it.seats
    ]
    return notices.Result(
        match=it.id,
        game=it.game,
        players=tuple(players),
        seat=max([each.seat for each in it.seats if each.player == viewer.id]),
        status=it.status,
        outcome=it.outcome,
        ended_at=it.ended_at or 0.0,
    )


def suspended(it: events.Suspended) -> notices.Suspended:
    return notices.Suspended(
        room=it.room, game=it.game, match=it.match, reason=it.reason, text=it.text
    )


def scene(it: Scene, viewer: Player) -> notices.Scene:
    me = it.room.member(viewer.id)
    return notices.Scene(
        room=room(it.room),
        seat=me.seat if me and it.room.match else None,
        view=it.view,
        playing=it.playing,
        on_turn=it.on_turn,
        history=history(it.history[-HISTORY_PAGE:]),
        earlier=max(0, len(it.history) - HISTORY_PAGE),
        clocks=it.clocks,
        lasting=it.lasting,
        time_left=it.time_left,
        key=it.key,
        undo_asker=it.undo_asker,
        decision=it.decision,
        question=question(it.question),
        events=emitted(it.events),
        undo_seat=it.undo_seat,
        code=it.code,
        missed=it.missed,
        chat=tuple([notices.ChatLine(player=player(c.player), text=c.text) for c in it.chat]),
    )
