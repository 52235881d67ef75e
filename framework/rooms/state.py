"""All that a room is, beside its connections and its match. It is stored in this form alone."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

import msgspec
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from gameserver.framework.names import DELETED
from gameserver.framework.players import Player
from gameserver.framework.rooms.info import ChatLine, Mark, Member, Speaker
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.actions import Action
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.values import frozen, replace


class Phase(StrEnum):
    WAITING = "waiting"
    """A match starts as soon as the policy allows it."""
    HELD = "held"
    """A match has ended, or could not start. None starts until a member is ready, comes or goes."""
    COUNTDOWN = "countdown"
    PLAYING = "playing"
    PAUSED = "paused"
    """The match waits for players whom the server has cut off."""
    UNLOADED = "unloaded"
    """The slow match goes on in the store alone."""
    CLOSED = "closed"


class Away(StrEnum):
    LOST = "lost"
    STEPPED_AWAY = "stepped_away"
    CUT_OFF = "cut_off"
    """By the server, as in a restart."""


@frozen
class Absence:
    player: str
    cause: Away
    since: float
    """A date."""


@frozen
class Choice:
    """An action that lasts, or one that was taken while the room waited."""

    player: str
    action: Action


@frozen
class UndoOffer:
    asker: int
    count: int
    """How many actions it would take back."""
    undecided: tuple[int, ...]


@frozen
class HeardLine:
    line: ChatLine
    arrivals: int
    """The room's count at that time, which tells who had come by then."""
    hearers: tuple[str, ...] | None = None
    """Set if the game chose them."""


@frozen
class Ban:
    """The host has put this player out."""

    player: str
    until: float
    """A date."""


@frozen
class LastAnswer:
    """A player's last move of the last match, which its client may send again."""

    player: str
    decision: int
    actions: tuple[Action, ...]


@frozen
class Missed:
    """Something that happened while this player was away."""

    player: str
    mark: Mark


T = TypeVar("T", Absence, Choice, LastAnswer, Missed)


@frozen
class RoomState:
    terms: RoomTerms
    game: str
    opener: str
    """Stands for the address that the room is charged to."""
    phase: Phase = Phase.WAITING
    is_by_hand: bool = False
    """Whether a player opened it by name, and so may be passing its link around."""
    reservation: Reservation | None = None
    members: tuple[Member, ...] = ()
    """In order of arrival. The first is the host, which may be a screen."""
    arrivals: int = 0
    absences: tuple[Absence, ...] = ()
    bans: tuple[Ban, ...] = ()
    countdown: int = 0
    match: str | None = None
    starter: str | None = None
    """The player who asked for the match to start, if any did."""
    choices: tuple[Choice, ...] = ()
    undo: UndoOffer | None = None
    last_answers: tuple[LastAnswer, ...] = ()
    chat: tuple[HeardLine, ...] = ()
    missed: tuple[Missed, ...] = ()
    code: str | None = None

    @property
    def screen(self) -> Member | None:
        return self.members[0] if self.members and self.members[0].is_screen else None

    @property
    def players(self) -> tuple[Member, ...]:
        return self.members if self.screen is None else self.members[1:]

    @property
    def offered(self) -> tuple[Booking, ...]:
        """The seats of a rematch that are still free."""
        is_open = self.phase is Phase.WAITING
        bookings = self.reservation.bookings if self.reservation and is_open else ()
        return tuple([it for it in bookings if it.offer and not self.member(it.player or "")])

    def member(self, player: str) -> Member | None:
        for member in self.members:
            if member.player.id == player:
                return member
        return None

    def absence(self, player: str) -> Absence | None:
        return next((each for each in self.absences if each.player == player), None)

    def with_member(self, player: str, /, **changes: Any) -> "RoomState":
        members = [replace(it, **changes) if it.player.id == player else it for it in self.members]
        return replace(self, members=tuple(members))

    def with_newcomer(self, player: Player, **fields: Any) -> "RoomState":
        taken = {member.slot for member in self.members}
        slot = -1 if fields.get("is_screen") else min(set(range(len(taken) + 1)) - taken)
        member = Member(player, slot, self.arrivals, **fields)
        return replace(self, members=(*self.members, member), arrivals=self.arrivals + 1)

    def with_absence(self, player: str, absence: Absence | None) -> "RoomState":
        """With None, the player is present."""
        others = tuple([each for each in self.absences if each.player != player])
        missed = tuple([each for each in self.missed if absence or each.player != player])
        state = replace(self, absences=(*others, absence) if absence else others, missed=missed)
        return state.with_member(player, present=absence is None)

    def without_member(self, player: str) -> "RoomState":
        return replace(
            self,
            members=tuple([each for each in self.members if each.player.id != player]),
            absences=tuple([each for each in self.absences if each.player != player]),
            choices=tuple([each for each in self.choices if each.player != player]),
            missed=tuple([each for each in self.missed if each.player != player]),
        )

    def with_successor(self, guest: str, player: Player) -> "RoomState":
        """All that the guest of this id has in the room is now that player's."""

        def moved(items: tuple[T, ...]) -> tuple[T, ...]:
            return tuple(
                replace(it, player=player.id) if it.player == guest else it for it in items
            )

        def moved_line(heard: HeardLine) -> HeardLine:
            line, hearers = heard.line, heard.hearers
            if line.player.id == guest:
                speaker = Speaker(player.id, player.name, line.player.protocol, player.account)
                line = replace(line, player=speaker)
            hearers = hearers and tuple(player.id if each == guest else each for each in hearers)
            return replace(heard, line=line, hearers=hearers)

        member, reserved = self.member(guest), self.reservation
        assert member is not None
        return replace(
            self.with_member(guest, player=player),
            reservation=reserved and reserved.with_successor(member.player, player),
            absences=moved(self.absences),
            starter=player.id if self.starter == guest else self.starter,
            choices=moved(self.choices),
            missed=moved(self.missed),
            last_answers=moved(self.last_answers),
            chat=tuple(map(moved_line, self.chat)),
        )

    def with_new_countdown(self) -> "RoomState":
        """The members have changed, so a match may start, after a whole countdown."""
        is_waiting = self.phase in (Phase.HELD, Phase.COUNTDOWN)
        return replace(self, phase=Phase.WAITING, countdown=0) if is_waiting else self

    def without_accounts(self, is_deleted: Callable[[int], bool]) -> "RoomState":
        """Without their names and their chat. Their seats are still to be given up."""

        def is_gone(account: int | None) -> bool:
            return account is not None and is_deleted(account)

        state = self
        for player in (each.player for each in self.members if is_gone(each.player.account)):
            erased = replace(player, name=DELETED, account=None, key="", subject="")
            state = state.with_member(player.id, player=erased)
        if (reserved := self.reservation) is not None:
            named = (
                replace(b, name=DELETED, offer="unreachable" if b.offer else None)
                if is_gone(b.account)
                else b
                for b in reserved.bookings
            )
            state = replace(state, reservation=replace(reserved, bookings=tuple(named)))
        chat = tuple([each for each in self.chat if not is_gone(each.line.player.account)])
        return replace(state, chat=chat)


_READER = TypeAdapter(RoomState)
_WRITER = msgspec.json.Encoder(enc_hook=to_jsonable_python)


def dump_state(state: RoomState) -> str:
    """A player's `extra` belongs to its connection, and is left out."""
    for player in [each.player for each in state.members if each.player.extra]:
        state = state.with_member(player.id, player=replace(player, extra={}))
    return _WRITER.encode(state).decode()


def load_state(text: str) -> RoomState:
    return _READER.validate_json(text)
