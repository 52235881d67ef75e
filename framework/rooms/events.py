"""What the core tells connections and observers, once it is safely stored."""

from enum import StrEnum

from gameserver.framework.match.info import MatchInfo
from gameserver.framework.players import Player
from gameserver.framework.refusals import suspension_text
from gameserver.framework.rooms.info import Clocks, Member, RoomInfo
from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.requests import Question
from gameserver.framework.values import Json, JsonObject, frozen

Numbers = tuple[int | None, ...]
"""By seat, the number of its next decision, where the recipient may know that."""


class Event:
    __slots__ = ()


@frozen
class Envelope:
    event: Event
    room: RoomInfo | None
    """The room just after the event, or None for an event of the lobby."""
    sequence: int
    """Counts the room's public events."""
    audience: tuple[int, ...]
    """Connections."""
    public: bool
    """Whether observers get it too."""
    entries: int = 0
    """How many entries the recipient has now caught up with, if it is a connection."""


class Exit(StrEnum):
    LEFT = "left"
    LOST = "lost"
    KICKED = "kicked"


@frozen
class Reserved(Event):
    """The operator has opened the room for named players."""


@frozen
class Joined(Event):
    member: Member


@frozen
class Left(Event):
    member: Member
    how: Exit


@frozen
class WentAway(Event):
    """A member lost its connection, and its seat is kept for a while."""

    member: Member


@frozen
class Returned(Event):
    member: Member


@frozen
class Readied(Event):
    member: Member


@frozen
class Renamed(Event):
    """A guest has got its mark, because an account now has its name. Or it has logged in."""

    member: Member


@frozen
class SeatChosen(Event):
    """A member has asked for a seat, or has given up its choice."""

    member: Member


@frozen
class ScreenChanged(Event):
    """The room's shared screen has come, gone away, returned or been renamed."""

    screen: Member


@frozen
class Declined(Event):
    """This player does not want the rematch that the room is for."""

    player: Player


@frozen
class CountedDown(Event):
    seconds: int


@frozen
class StartRefused(Event):
    """The rules have refused to start the match, and the members must be ready again."""

    reason: str


@frozen
class Said(Event):
    member: Member
    text: str
    extra: JsonObject


@frozen
class Started(Event):
    match: MatchInfo
    by: Member | None
    on_turn: tuple[int, ...]
    view: Json
    history: tuple[Entry, ...]
    """Any opening that was played for the players."""
    clocks: Clocks | None = None
    decisions: Numbers = ()
    question: Question | None = None
    events: tuple[Emitted, ...] = ()


@frozen
class Recorded(Event):
    """The match's history grew, or a waiting room took an action.

    `view` is the recipient's own. It is None after a refusal, and if no one in the
    room needs it by `sees_state`. It is None too after a transient action, for which a `Shown`
    follows, and after an input that waits for the next tick.
    """

    entry: Entry
    member: Member | None
    on_turn: tuple[int, ...]
    is_last: bool
    view: Json
    number: int | None
    """Its place in the journal. It is None for a transient entry, and in a game with secrets."""
    clocks: Clocks | None = None
    decisions: Numbers = ()
    """Only if the entry has made a decision lapse."""
    question: Question | None = None
    """What the recipient is being asked."""
    events: tuple[Emitted, ...] = ()
    undo_seat: int | None = None
    """The seat that may take its last step back by itself, if the recipient may know."""
    standing_events: tuple[Emitted, ...] | None = None
    """The latest ones, if an undo has taken back some that the recipient was given."""


@frozen
class Shown(Event):
    """The match has changed, by transient actions or by an entry that is hidden."""

    view: Json
    on_turn: tuple[int, ...] = ()
    clocks: Clocks | None = None
    decisions: Numbers = ()
    question: Question | None = None
    events: tuple[Emitted, ...] = ()
    undo_seat: int | None = None
    standing_events: tuple[Emitted, ...] | None = None


@frozen
class UndoAsked(Event):
    member: Member


@frozen
class UndoDeclined(Event):
    member: Member
    """Who had asked."""


@frozen
class Ended(Event):
    match: MatchInfo
    outcome: Outcome


@frozen
class Closed(Event):
    """The room is gone, and everyone is out of it."""


@frozen
class Loaded(Event):
    """The room has come from the store into memory, as after a restart."""


@frozen
class Unloaded(Event):
    """The room has left memory. Its slow match goes on, and brings it back when that is needed."""


@frozen
class Suspended(Event):
    """No rules that the server has can run this match, so it waits, with its clocks still.

    Those in its room get `Closed` next. A player who connects later gets this outside any room.
    """

    room: int
    game: str
    match: str | None
    reason: str

    @property
    def text(self) -> str:
        return suspension_text(self.reason)


@frozen
class Superseded(Event):
    """Another connection has become this player, or a logout or the operator has ended this one."""


@frozen
class Invited(Event):
    by: Player
    room: RoomInfo
    key: str | None


@frozen
class Announced(Event):
    text: str


@frozen
class OnlineChanged(Event):
    count: int


ROOM_CHANGES = (
    Reserved,
    Joined,
    Left,
    WentAway,
    Returned,
    Readied,
    Renamed,
    SeatChosen,
    ScreenChanged,
    Declined,
    StartRefused,
    Started,
    Ended,
    Closed,
    Loaded,
    Unloaded,
)
"""The events after which a room's snapshot may differ."""
