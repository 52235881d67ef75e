"""Where a room takes the commands of its members and watchers."""

from typing import Any

from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.commands import Code, Command, Play, Refuse
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.match import Match
from gameserver.framework.rooms.players import Member, Player
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.venue import Policy
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.text import storable


def handle(room: Room, player: Player, command: Command[Any]) -> object:
    member = room.stage.roster.by_id.get(player.id)
    if member is None:
        return _serve_watcher(room, player, command)
    match command:
        case Play():
            _play(room, member, command)
        case commands.Confirm():
            if room.match is not None and member.seat is not None:
                room.match.clock.confirm(member.seat)
        case commands.ReportFault(reason):
            _running(room).fault(member, reason)
        case commands.Resign():
            if not _running(room).is_playing(member):
                raise Refuse(Code.CONFLICT, "You are out of this match already.")
            _running(room).depart(member, Reason.RESIGNED)
        case commands.AskUndo():
            _running(room).ask_undo(member)
        case commands.AnswerUndo(agree):
            _running(room).answer_undo(member, agree)
        case commands.Say():
            _say(room, member, command)
        case commands.Ready():
            room.kickoff.ready(member)
        case commands.Start():
            room.kickoff.request(member)
        case commands.Stop():
            room.stage.require_host(member, Policy.HOSTED)
            _running(room).verdict = Outcome(Reason.STOPPED)
        case commands.Kick(target):
            _kick(room, member, target)
        case commands.Leave():
            room.remove(member, Exit.LEFT, Reason.LEFT)
        case _:
            return _show(room, player, command)
    return None


def _play(room: Room, member: Member, command: Play) -> None:
    is_lasting = False
    for action in command.actions:
        if (spec := room.stage.specs.get(action.name)) is not None:
            is_lasting = is_lasting or spec.is_lasting
            if spec.is_host_only:
                room.stage.require_host(member, *Policy)
    entry = (room.match or room.interval).play(member, command)
    if is_lasting:
        room.interval.remember(member, entry.actions)


def _say(room: Room, member: Member, command: commands.Say) -> None:
    limit = room.stage.services.limits.chat_length
    if len(command.text) > limit:
        raise Refuse(Code.INVALID, f"A chat message has {limit:,} characters at most.")
    room.stage.tell_players(events.Said(member, storable(command.text, limit), command.extra))


def _kick(room: Room, host: Member, target: str) -> None:
    room.stage.require_host(host, Policy.HOSTED, Policy.READY_UP)
    member = room.stage.roster.by_id.get(target)
    if member is None:
        raise Refuse(Code.NOT_FOUND, "That player is not in this room.")
    if member is host or room.match is not None:
        raise Refuse(Code.CONFLICT, "You can only put out another player, between matches.")
    room.remove(member, Exit.KICKED, Reason.LEFT)


def _serve_watcher(room: Room, player: Player, command: Command[Any]) -> object:
    if player.id not in room.stage.roster.watchers:
        raise Refuse(Code.CONFLICT, "You are in no room.")
    if isinstance(command, commands.Leave):
        room.dismiss_watcher(player)
        return None
    return _show(room, player, command)


def _show(room: Room, player: Player, command: Command[Any]) -> object:
    match command:
        case commands.Look():
            return room.outlook(player).scene()
        case commands.Draw():
            return room.outlook(player).drawing()
        case commands.ListActions():
            return room.outlook(player).legal_actions()
    raise Refuse(Code.FORBIDDEN, "A watcher can only watch.")


def _running(room: Room) -> Match:
    if room.match is None:
        raise Refuse(Code.CONFLICT, "No match is running.")
    return room.match
