"""What a connection can ask of the core. `Command[T]` is answered by a T or by a `Refusal`.

No command names its sender. The bus knows its connection, so none can pose as another.
"""

from dataclasses import field
from typing import Any, ClassVar, Generic, TypeVar

from gameserver.framework.players import Player
from gameserver.framework.rooms.info import HeldSeat, RoomInfo, Scene
from gameserver.framework.rooms.reservation import Reservation
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.storage.records import Account, MatchSummary
from gameserver.framework.values import JsonObject, frozen

T = TypeVar("T")

OPERATOR = 0
ANY_DECISION = -1
"""For a `Play` that answers whichever decision is open, and wants to know the next number."""


class Command(Generic[T]):
    __slots__ = ()

    noise: ClassVar[Any] = 0
    """About how many bytes it sends to other players, if no rule of the game holds it back."""


class RoomCommand(Command[T]):
    """One for the room that the player is in."""

    __slots__ = ()


class OperatorCommand(Command[T]):
    """One that no player may send. It comes from the connection `OPERATOR`."""

    __slots__ = ()


class Entrance(Command[Scene]):
    """A way into a room, for a player who is in none."""

    __slots__ = ()


@frozen
class Welcome:
    player: Player
    scene: Scene | None
    """The room in which the player still has a seat."""
    online: int


@frozen
class Connect(Command[Welcome]):
    """Say who this connection is. It takes over from any other connection of the same player."""

    player: Player
    games: frozenset[str]
    """The games that the connection can carry."""
    reclaim: bool = False
    """Become whoever holds the seat with this player's key."""
    source: str = ""
    """The address to which the rooms that it opens are charged."""
    is_tab: bool = False
    """Be one of the player's several connections, which neither takes over nor is taken over."""
    room: int | None = None
    """Enter this room if the player has a seat there. With None, enter one that was just lost."""


@frozen
class Disconnect(Command[None]):
    cause: Reason = Reason.DISCONNECTED


@frozen
class ListRooms(Command[tuple[RoomInfo, ...]]):
    """The listed rooms, oldest first, of the games that the connection can carry."""


@frozen
class MyRooms(Command[tuple[HeldSeat, ...]]):
    """Those that wait for the player come first. The connection is a tab from then on."""


@frozen
class Inbox:
    """What waits for a player outside the rooms in which it has a seat."""

    rematches: tuple[HeldSeat, ...]
    results: tuple[MatchSummary, ...]
    """Of matches that ended while it was away, the latest first."""


@frozen
class ReadInbox(Command[Inbox]):
    pass


@frozen
class SeeResult(Command[None]):
    """Take this match's result out of the player's inbox."""

    noise = 100

    match: str


@frozen
class FindRoom(Command[RoomInfo]):
    room: int


@frozen
class Address:
    """What `Join` needs."""

    room: int
    key: str | None


@frozen
class FindCode(Command[Address]):
    """Give the answer to `Join`, and never to the client: a code is only for taking a seat."""

    code: str


@frozen
class OpenRoom(Entrance):
    venue: str
    name: str = ""
    listed: bool = True
    options: JsonObject = field(default_factory=dict)
    time_control: TimeControl | None = None
    seat: int | None = None
    code: bool = False
    """Whether it gets a short code."""


@frozen
class QuickJoin(Entrance):
    """Take one's reserved seat, or one in the oldest room that waits, or else open a room."""

    venue: str
    options: JsonObject = field(default_factory=dict)
    time_control: TimeControl | None = None
    prefers_running: bool = False
    """Whether a running match that takes latecomers comes before a room that waits."""
    or_venue: str = ""
    """If nobody waits on `venue`, a room of this one will do, in which the player is then ready."""
    rating: float | None = None
    """Of two rated players, the nearest meet first. The answer may then take a few seconds."""
    seat: int | None = None
    """Only a room in which nobody has chosen this seat will do."""


@frozen
class StopSeeking(Command[None]):
    """Have a `QuickJoin` that still waits for an opponent refused now."""


@frozen
class Rematch(Entrance):
    """Play the same people again, on the same terms. The first to ask invites the others."""

    match: str


@frozen
class Join(Entrance):
    """Take a free seat, or take up the one that the player has there."""

    room: int
    key: str | None = None
    seat: int | None = None


@frozen
class Watch(Entrance):
    room: int
    key: str | None = None


@frozen
class Invite(Command[Player]):
    noise = 4000

    player: str


@frozen
class Leave(RoomCommand[None]):
    pass


@frozen
class StepAway(RoomCommand[None]):
    """Leave the room and keep the seat. The connection is a tab from then on."""


@frozen
class Kick(RoomCommand[None]):
    player: str


@frozen
class TakeSeat(RoomCommand[None]):
    """Have this seat in every match of the room. With None, any seat will do."""

    noise = 1000

    seat: int | None


@frozen
class Decline(RoomCommand[None]):
    """For a watcher of a rematch that is offered to it."""


@frozen
class Ready(RoomCommand[None]):
    pass


@frozen
class Start(RoomCommand[None]):
    replaces: bool = False
    """Whether it ends a running match whose starter has left, where anyone may start."""


@frozen
class Stop(RoomCommand[None]):
    pass


@frozen
class Say(RoomCommand[None]):
    text: str
    extra: JsonObject = field(default_factory=dict)

    @property
    def noise(self) -> int:
        return 100 + len(ascii(self.text)) + len(ascii(self.extra)) // 2


@frozen
class Look(RoomCommand[Scene]):
    pass


@frozen
class Draw(RoomCommand[Drawing | None]):
    """The running match, as the game draws it."""


@frozen
class ListActions(RoomCommand[tuple[Action, ...]]):
    """What the player may do now."""


@frozen
class Play(RoomCommand[int | None]):
    """All of these actions or none. With `whole_turn`, they must make exactly one turn.

    With a `decision`, it is refused if it comes late, and not played again if it is repeated.
    It is then answered with the number of the seat's next decision.
    """

    actions: tuple[Action, ...] | list[Action]
    whole_turn: bool = False
    decision: int | None = None


@frozen
class Confirm(RoomCommand[None]):
    """The player has received everything so far, so its clock may start."""


@frozen
class ReportFault(RoomCommand[None]):
    """Put a bad message on the match's record."""

    reason: str


@frozen
class Resign(RoomCommand[None]):
    pass


@frozen
class AskUndo(RoomCommand[None]):
    """Ask to take back one's last turn. If another player has asked, this agrees."""


@frozen
class AnswerUndo(RoomCommand[None]):
    agree: bool


@frozen
class Reserve(OperatorCommand[RoomInfo]):
    """Open a room for named players. The venue's policy must be automatic."""

    venue: str
    reservation: Reservation
    name: str = ""


@frozen
class Forfeit(OperatorCommand[None]):
    """Have a seat of a reserved room lose, even if its player never came."""

    room: int
    seat: int
    cause: Reason
    note: str = ""


@frozen
class CloseRoom(OperatorCommand[None]):
    """Abort the room's match, and put everyone out."""

    room: int
    reason: Reason = Reason.STOPPED


@frozen
class PassSeat(OperatorCommand[None]):
    """The guest with this key has logged in, so its seat in this room goes to the account."""

    room: int
    key: str
    account: Account


@frozen
class Announce(OperatorCommand[None]):
    text: str


@frozen
class Online:
    """One connection of a player."""

    player: str
    name: str
    protocol: str
    address: str
    room: int | None


@frozen
class ListOnline(OperatorCommand[tuple[Online, ...]]):
    """On every node."""


@frozen
class CloseConnections(OperatorCommand[tuple[Online, ...]]):
    """Close all that a player has, on every node. Its seats are kept as for a lost connection."""

    player: str


@frozen
class FindSeats(OperatorCommand[tuple[HeldSeat, ...]]):
    """The part of `MyRooms` that is in one node's memory."""

    player: str


@frozen
class PassInvitation(OperatorCommand[Player]):
    """An `Invite` to a room that may be on another node."""

    player: str
    by: Player
    room: RoomInfo
    key: str | None
