"""What a restricted connection may do: take up its secret's seats, and finish their matches."""

from collections.abc import Iterable

from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.info import HeldSeat, Member

_ALWAYS = (
    commands.Connect,
    commands.Disconnect,
    commands.StopSeeking,
    commands.MyRooms,
    commands.Join,
    commands.Watch,
    commands.Leave,
    commands.StepAway,
    commands.Look,
    commands.Draw,
    commands.ListActions,
    commands.Confirm,
)
_LOG_IN = "A seat's secret only lets you finish that seat's match. Log in to do more."


def check_command(command: object, is_in_match: bool) -> None:
    is_play = isinstance(command, commands.RoomCommand) and not isinstance(command, commands.Start)
    if not (isinstance(command, _ALWAYS) or (is_in_match and is_play)):
        raise Refuse(Code.FORBIDDEN, _LOG_IN)


def check_entrance(player: Player, members: Iterable[Member]) -> None:
    if player.is_restricted and not has_seat(player, members):
        raise Refuse(Code.FORBIDDEN, _LOG_IN)


def has_seat(player: Player, members: Iterable[Member]) -> bool:
    return any(player.may_take(each.player) for each in members)


def own_seats(player: Player, seats: Iterable[HeldSeat]) -> tuple[HeldSeat, ...]:
    """Those of a player's seats that this connection may know of."""
    return tuple(each for each in seats if has_seat(player, each.room.everyone))
