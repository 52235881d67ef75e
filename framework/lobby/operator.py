"""Carries out the operator's commands."""

from functools import partial
from typing import Any

from twisted.internet.defer import Deferred

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.rooms import LOAD_ERRORS
from gameserver.framework.players import Player, Traits
from gameserver.framework.refusals import NO_STORE, NO_SUCH_ROOM, Code, Refusal, Refuse
from gameserver.framework.rooms import commands, ending, starting
from gameserver.framework.rooms.bus import Job, Reply
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Announced, Reserved
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.rooms.room import Room
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.records import AnnouncementSet
from gameserver.framework.text import storable


def handle(lobby: Lobby, command: Command[Any], reply: Reply) -> None:
    match command:
        case commands.Reserve():
            room = _open_reserved(lobby, command)
            room.transact(partial(_announce_reserved, room), reply)
        case commands.Forfeit() | commands.CloseRoom():
            if command.room in lobby.rooms:
                _in_room(lobby.rooms[command.room], command, reply)
            else:
                Deferred.fromCoroutine(_in_stored_room(lobby, command, reply))
        case commands.PassSeat():
            Deferred.fromCoroutine(_pass_seat(lobby, command, reply))
        case commands.FindSeats(player):
            reply(lobby.my_rooms.in_memory(player))
        case commands.ListOnline():
            reply(tuple(map(_describe, lobby.presence.by_connection.values())))
        case commands.CloseConnections(player):
            closed = tuple(map(_describe, lobby.presence.of(player)))
            for session in lobby.presence.of(player):
                lobby.sessions.close(session, Reason.DISCONNECTED)
            reply(closed)
        case commands.PassInvitation():
            reply(lobby.presence.invite(command))
        case commands.Announce(text):
            _announce(lobby, text, reply)
        case _:
            raise Refuse(Code.INVALID, f"{type(command).__name__} is not the operator's to send.")


def _describe(session: Session) -> commands.Online:
    player, room = session.player, session.room.id if session.room else None
    return commands.Online(player.id, player.name, player.protocol, session.source, room)


def _open_reserved(lobby: Lobby, command: commands.Reserve) -> Room:
    venue, reservation = lobby.venues.by_name.get(command.venue), command.reservation
    bookings = reservation.bookings
    if venue is None or not venue.behaviour.pairs_players:
        raise Refuse(Code.NOT_FOUND, "That game cannot be played there.")
    if len(bookings) not in venue.rules.players:
        raise Refuse(Code.INVALID, f"{venue.rules.name} is not for {len(bookings)} players.")
    if len({each.name for each in bookings}) < len(bookings):
        raise Refuse(Code.INVALID, "The players' names must differ.")
    venue = venue.choosing({}, reservation.time_control)
    return lobby.opener.open_reserved(venue, command.name, reservation)


def _announce_reserved(room: Room) -> RoomInfo:
    room.broadcaster.tell(room.info, Reserved())
    return room.info


def _in_room(room: Room, command: commands.Forfeit | commands.CloseRoom, reply: Reply) -> None:
    if isinstance(command, commands.Forfeit):
        room.transact(partial(_forfeit, room, command), reply)
    else:
        room.transact(partial(ending.close, room, command.reason), reply)


async def _in_stored_room(
    lobby: Lobby, command: commands.Forfeit | commands.CloseRoom, reply: Reply
) -> None:
    job: Job
    try:
        is_number = 0 < command.room < 2**63
        room = await lobby.loader.get(command.room) if is_number else None
        has_closed = False
        if room is None and is_number and isinstance(command, commands.CloseRoom):
            has_closed = await lobby.suspended.close(command.room, command.reason)
    except LOAD_ERRORS:
        job = reply, (NO_STORE,)
    else:
        if room is None:
            job = reply, (None if has_closed else Refusal(Code.NOT_FOUND, NO_SUCH_ROOM),)
        else:
            job = _in_room, (room, command, reply)
    lobby.services.bus.run([job])


async def _pass_seat(lobby: Lobby, command: commands.PassSeat, reply: Reply) -> None:
    job: Job
    try:
        job = lobby.sessions.pass_seat, (await lobby.loader.get(command.room), command, reply)
    except LOAD_ERRORS:
        job = reply, (NO_STORE,)
    lobby.services.bus.run([job])


def _forfeit(room: Room, command: commands.Forfeit) -> None:
    state, reservation = room.state, room.state.reservation
    if room.is_gone or reservation is None or not 0 <= command.seat < len(reservation.bookings):
        raise Refuse(Code.NOT_FOUND, "That room has no such reserved seat.")
    if room.match is None:
        for booking in reservation.bookings:
            if not any(booking.is_for(each.player) for each in state.members):
                absentee = Player.create(booking.name, "", Traits(), account=booking.account)
                state = state.with_newcomer(absentee, ready=True, present=False)
        room.change(state)
        starting.start(room, None)
    assert room.match is not None
    room.match.depart(command.seat, command.cause, command.note)


def _announce(lobby: Lobby, text: str, reply: Reply) -> None:
    services = lobby.services
    if len(text) > (limit := services.limits.chat_length):
        raise Refuse(Code.INVALID, f"An announcement has {limit:,} characters at most.")
    text = storable(text, limit)
    services.journal.append(AnnouncementSet(text))
    jobs: list[Job] = [(lobby.presence.announce, (Announced(text),)), (reply, (None,))]
    services.journal.when_stored(partial(services.bus.run, jobs))
