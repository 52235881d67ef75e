"""Carries out the operator's commands."""

from functools import partial
from typing import Any

from gameserver.framework.lobby.loader import Loader
from gameserver.framework.lobby.lobby import NO_SUCH_ROOM, Lobby
from gameserver.framework.refusals import Code, Refusal, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Job, Reply
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Announced
from gameserver.framework.rooms.room import Room
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.records import AnnouncementSet
from gameserver.framework.text import storable


def handle(lobby: Lobby, loader: Loader, command: Command[Any], reply: Reply) -> None:
    match command:
        case commands.Reserve():
            room = _open_reserved(lobby, command)
            room.transact(partial(room.reserve, command.reservation), reply)
        case commands.Forfeit(number, seat, cause, note):
            if number not in lobby.rooms:
                raise Refuse(Code.NOT_FOUND, NO_SUCH_ROOM)
            room = lobby.rooms[number]
            room.transact(partial(room.forfeit, seat, cause, note), reply)
        case commands.CloseRoom(number):
            loader.bring_back(number, partial(_close, lobby, number, reply))
        case commands.FindSeats(player):
            reply(lobby.held_seats(player))
        case commands.PassInvitation():
            reply(lobby.invite(command))
        case commands.Announce(text):
            _announce(lobby, text, reply)
        case _:
            raise Refuse(Code.INVALID, f"{type(command).__name__} is not the operator's to send.")


def _open_reserved(lobby: Lobby, command: commands.Reserve) -> Room:
    venue, bookings = lobby.venues.get(command.venue), command.reservation.bookings
    if venue is None or not venue.behaviour.pairs_players:
        raise Refuse(Code.NOT_FOUND, "That game cannot be played there.")
    if len(bookings) not in venue.rules.players:
        raise Refuse(Code.INVALID, f"{venue.rules.name} is not for {len(bookings)} players.")
    if len({each.name for each in bookings}) < len(bookings):
        raise Refuse(Code.INVALID, "The players' names must differ.")
    return lobby.open_room(venue.choosing({}, command.reservation.time_control), command.name, None)


def _close(lobby: Lobby, number: int, reply: Reply) -> None:
    if room := lobby.rooms.get(number):
        room.transact(partial(room.close, Reason.STOPPED), reply)
    else:
        reply(Refusal(Code.NOT_FOUND, NO_SUCH_ROOM))


def _announce(lobby: Lobby, text: str, reply: Reply) -> None:
    services = lobby.services
    if len(text) > (limit := services.limits.chat_length):
        raise Refuse(Code.INVALID, f"An announcement has {limit:,} characters at most.")
    text = storable(text, limit)
    services.journal.append(AnnouncementSet(text))
    jobs: list[Job] = [(lobby.presence.announce, (Announced(text),)), (reply, (None,))]
    services.journal.when_stored(partial(services.bus.run, jobs))
