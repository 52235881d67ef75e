"""What each command of a member or a watcher does in its room."""

from typing import Any

from gameserver.framework.match.match import Match
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import (
    chat,
    commands,
    ending,
    events,
    membership,
    moves,
    offers,
    seating,
    starting,
    undo,
)
from gameserver.framework.rooms.commands import Command, Play
from gameserver.framework.rooms.events import Exit
from gameserver.framework.rooms.info import ChatLine, Member, Speaker
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.questions import Questions
from gameserver.framework.rooms.scenes import scene
from gameserver.framework.rooms.state import Ban
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.text import storable
from gameserver.framework.values import replace

MAX_BANS = 100

_FOR_A_SCREEN = commands.Start, commands.Stop, commands.Kick, commands.Leave, commands.StepAway


def handle(room: LiveRoom, player: Player, command: Command[Any]) -> object:
    """For `Room.serve`. Gives the answer, or raises `Refuse`."""
    member = room.roster.by_id.get(player.id)
    if member is None:
        return _serve_watcher(room, player, command)
    if member.is_screen and not isinstance(command, _FOR_A_SCREEN):
        return _show(room, player, None, command)
    match command:
        case Play():
            host_actions = room.venue.rules.host_actions
            if host_actions and any(each.name in host_actions for each in command.actions):
                _require(member is room.state.players[0])
            return moves.play(room, member, command)
        case commands.Confirm():
            if room.match is not None:
                room.match.clock.confirm(moves.seat_of(member))
        case commands.ReportFault(reason):
            _running(room).fault(moves.seat_of(member), reason)
        case commands.Resign():
            if not _running(room).is_playing(member.seat):
                raise Refuse(Code.CONFLICT, "You are out of this match already.")
            _running(room).depart(member.seat, Reason.RESIGNED)
        case commands.AskUndo():
            undo.ask(room, _running(room), member, moves.seat_of(member))
        case commands.AnswerUndo(agree):
            undo.answer(room, _running(room), moves.seat_of(member), agree)
        case commands.Say():
            _say(room, member, command)
        case commands.TakeSeat(seat):
            membership.take_seat(room, member, seat)
        case commands.Decline():
            offers.decline(room, player)
        case commands.Ready():
            _ready(room, member)
        case commands.Start(replaces):
            _start(room, member, replaces)
        case commands.Stop():
            _require_host(room, member, room.venue.behaviour.host_may_stop)
            _running(room).end(Outcome(Reason.STOPPED))
        case commands.Kick(target):
            _kick(room, member, target)
        case commands.Leave():
            membership.remove(room, member, Exit.LEFT, Reason.LEFT)
        case commands.StepAway():
            membership.step_away(room, member)
        case _:
            return _show(room, player, member.seat if room.match else member.slot, command)
    return None


def _serve_watcher(room: LiveRoom, player: Player, command: Command[Any]) -> object:
    if isinstance(command, (commands.Leave, commands.StepAway)):
        room.release(player)
    elif isinstance(command, commands.Decline):
        offers.decline(room, player)
    else:
        return _show(room, player, None, command)
    return None


def _show(room: LiveRoom, player: Player, seat: int | None, command: Command[Any]) -> object:
    match = room.match
    if isinstance(command, commands.Look):
        return scene(room, player)
    if isinstance(command, commands.Draw):
        return _questions(room, match).drawing(seat) if match else _waiting_drawing(room, seat)
    if isinstance(command, commands.ListActions):
        return _questions(room, match).legal_actions(seat) if match and seat is not None else ()
    raise Refuse(Code.FORBIDDEN, "A watcher can only watch.")


def _waiting_drawing(room: LiveRoom, slot: int | None) -> Drawing | None:
    """None if, before `setup`, the state is in no shape for the game's own `drawing`."""
    try:
        return room.waiting_referee().drawing(slot) if room.venue.rules.has_waiting_view else None
    except guard.RuleError:
        return None


def _questions(room: LiveRoom, match: Match) -> Questions:
    room.questions = room.questions or Questions(match.referee)
    return room.questions


def _say(room: LiveRoom, member: Member, command: commands.Say) -> None:
    limit, player = room.services.limits.chat_length, member.player
    if len(command.text) > limit:
        raise Refuse(Code.INVALID, f"A chat message has {limit:,} characters at most.")
    hearers: tuple[str, ...] | None = None
    if room.match is not None and room.venue.rules.steers_chat:
        seats = guard.run(queries.hearers, room.match.referee.game, moves.seat_of(member))
        if not seats:
            raise Refuse(Code.FORBIDDEN, "Nobody can hear you now.")
        hearers = tuple([m.player.id for m in room.state.players if m is member or m.seat in seats])
    text = storable(command.text, limit)
    line = ChatLine(Speaker(player.id, player.name, player.protocol, player.account), text)
    room.change(chat.with_line(room.state, line, hearers))
    room.broadcaster.said(room.info, events.Said(member, text, command.extra), hearers)


def _ready(room: LiveRoom, member: Member) -> None:
    if not member.ready and room.match is None:
        state = room.state.with_member(member.player.id, ready=True).with_new_countdown()
        room.change(state, events.Readied(replace(member, ready=True)))


def _start(room: LiveRoom, member: Member, replaces: bool) -> None:
    started_by, starter = room.venue.behaviour.started_by, room.state.starter
    if started_by != "anyone":
        _require_host(room, member, started_by == "host")
    elif room.match is not None and starter is None:
        return  # it started by itself, when all were ready
    elif room.match is not None and replaces and starter not in room.roster.by_id:
        room.match.time_up()
        ending.follow_match(room)
    if room.match is not None:
        raise Refuse(Code.CONFLICT, "A match is running already.")
    if len(room.state.players) < (needed := room.venue.rules.players[0]):
        raise Refuse(Code.CONFLICT, f"The game needs {needed} players.")
    starting.start(room, member)


def _kick(room: LiveRoom, host: Member, target: str) -> None:
    _require_host(room, host, room.venue.behaviour.host_may_kick)
    member = room.roster.by_id.get(target)
    if member is None:
        raise Refuse(Code.NOT_FOUND, "That player is not in this room.")
    if member is host or room.match is not None:
        raise Refuse(Code.CONFLICT, "You can only put out another player, between matches.")
    ban = Ban(target, room.services.time.wall() + seating.BAN_TIME)
    room.change(replace(room.state, bans=(*room.state.bans, ban)[-MAX_BANS:]))
    membership.remove(room, member, Exit.KICKED, Reason.LEFT)


def _running(room: LiveRoom) -> Match:
    if room.match is None:
        raise Refuse(Code.CONFLICT, "No match is running.")
    return room.match


def _require_host(room: LiveRoom, member: Member, is_allowed: bool = True) -> None:
    if not is_allowed:
        raise Refuse(Code.FORBIDDEN, "Nobody can do that in this kind of room.")
    _require(member is room.state.members[0])


def _require(is_host: bool) -> None:
    if not is_host:
        raise Refuse(Code.FORBIDDEN, "Only the room's host can do that.")
