"""What goes into the journal, and what comes back out of the store."""

from dataclasses import field
from datetime import UTC, datetime
from enum import StrEnum

from pydantic import TypeAdapter

from gameserver.framework.rules.entries import Entry, Opening
from gameserver.framework.rules.outcome import Outcome, Status
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import JsonObject, frozen


@frozen
class RoomTerms:
    """Enough of a room to open it again after a restart."""

    id: int
    name: str
    key: str | None
    venue: str
    policy: str
    reserved: bool = False
    choices: JsonObject = field(default_factory=dict)
    """The options that its players chose."""
    time_control: TimeControl | None = None
    chosen_seats: tuple[int, ...] = ()
    """Of a match: those that their players had asked for."""


ROOM_TERMS = TypeAdapter(RoomTerms)

# Records hold JSON as text. It is encoded as they are made, so that a value that cannot be stored
# fails in its own room, and never in a commit that all rooms share.


@frozen
class MatchOpened:
    match: str
    game: str
    rules_version: int
    refereed: bool
    listed: bool
    room: str
    opening: str
    started_at: float
    room_id: int | None = None


@frozen
class SeatTaken:
    match: str
    seat: int
    player: str
    name: str
    account: int | None
    protocol: str
    key: str
    generation: int = 0
    was_guest: int = 0
    """1 if a guest took the seat, and logged in during the match."""


@frozen
class SeatPassed:
    """The guest of this id has logged in, and its seat is now that account's."""

    match: str
    guest: str
    player: str
    name: str
    account: int


@frozen
class SeatVacated:
    """A latecomer is about to get this seat, by the entry of this number."""

    match: str
    seat: int
    number: int


@frozen
class Progress:
    """What a restart needs of a running match, beside its entries."""

    match: str
    began: float | None
    """The game time at which its own time was 0. None while it is paused."""
    at: int
    """Its own time, in milliseconds. When it is read back, it is the last that is known."""
    fingerprint: str
    checked: int | None = None
    """How many entries it had when `digest` was taken. Only store format 3 wrote these two."""
    digest: str | None = None


@frozen
class RulesUpgraded:
    match: str
    version: int


@frozen
class Snapshot:
    match: str
    entries: int
    position: str


@frozen
class TimeMarked:
    """The server's game time has come this far."""

    time: float


@frozen
class TurnBegan:
    """In a slow match, whose players may want to be told."""

    match: str
    seat: int


@frozen
class MemberRow:
    """What finds a player's rooms."""

    player: str
    key: str
    is_on_turn: bool = False
    is_asked: bool = False
    """These two are kept only while the room is idle."""


@frozen
class IdleTimes:
    """Of a slow match that has left memory. They are on the clock that all nodes share."""

    began: float
    due: float


@frozen
class RoomSaved:
    room: int
    state: str
    match_id: str | None = None
    opener: str = ""
    members: tuple[MemberRow, ...] | None = None
    """With None, the stored ones stay."""
    idle: IdleTimes | None = None
    rules: str = ""
    """The `mark` of those that are known to run it."""
    code: str | None = None
    """Given with its first state alone."""
    offered: tuple[str, ...] | None = None
    """If it is a rematch, the players who have yet to answer."""


@frozen
class RoomSuspended:
    """Its match waits in the store for rules that can run it."""

    room: int
    game: str
    reason: str
    now: float
    """On the clock that all nodes share."""


@frozen
class RoomDeleted:
    room: int


@frozen
class RoomsNumbered:
    """No room has, or will soon get, a higher number."""

    highest: int


RoomRecord = RoomSaved | RoomSuspended | RoomDeleted | RoomsNumbered


@frozen
class EntryAdded:
    match: str
    number: int
    entry: str
    """If a position is stored beside it, that follows a tab."""


@frozen
class MatchClosed:
    match: str
    outcome: Outcome
    ended_at: float
    answered: tuple[int | None, ...] = ()


@frozen
class ResultsMarked:
    match_id: str
    players: tuple[str, ...]
    is_seen: bool


@frozen
class AnnouncementSet:
    text: str


Record = (
    RoomRecord
    | TurnBegan
    | ResultsMarked
    | SeatVacated
    | Progress
    | RulesUpgraded
    | Snapshot
    | TimeMarked
    | MatchOpened
    | SeatTaken
    | SeatPassed
    | EntryAdded
    | MatchClosed
    | AnnouncementSet
)


@frozen
class MatchSummary:
    id: str
    game: str
    rules_version: int
    refereed: bool
    seats: tuple[SeatTaken, ...]
    outcome: Outcome | None
    started_at: float
    ended_at: float | None
    answered: tuple[int | None, ...] = ()
    """Once it is over: by seat, the last decision that was answered with a move."""
    suspended: str | None = None
    """Why no rules that are loaded can run it."""

    @property
    def status(self) -> Status:
        return "running" if self.outcome is None else self.outcome.status


@frozen
class Milestone:
    """A point in the journal that observers may act on."""

    position: int
    """It grows from each to the next, and is never used again."""
    kind: str
    """Either "ended" or "turn"."""
    match: MatchSummary
    """As it is now."""
    seat: int | None = None
    """For a "turn", whose it is. In a game with secrets, only that player may be told."""


@frozen
class StoredMatch:
    summary: MatchSummary
    room: RoomTerms
    opening: Opening
    entries: tuple[Entry, ...]
    first: int = 0
    """The number of the first of those entries."""
    snapshot: Snapshot | None = None
    """The position before it, if the match was loaded to be resumed."""
    progress: Progress | None = None
    positions: tuple[str, ...] = ()
    """For each entry, the patch that is stored beside it. It may be empty."""


@frozen
class StoredRoom:
    id: int
    state: str
    match: StoredMatch | None
    """The one that runs in it, with all that it takes to resume it."""


@frozen
class Account:
    id: int
    name: str
    generation: int = 0
    """How many times its sessions have been ended."""
    login: str = ""
    """The id of the token or JWT that has just proved it, if one has."""
    subject: str = ""
    """That of its JWTs. It is filled in by a login."""


@frozen
class AccountChange:
    position: int
    account: int
    name_key: str | None
    """None if the account has been deleted."""
    generation: int
    name: str = ""
    ended_logins: frozenset[str] = frozenset()


class SanctionKind(StrEnum):
    BAN = "ban"
    MUTE = "mute"


@frozen
class Sanction:
    kind: SanctionKind
    target: str
    """An account's player id, or the address of guests."""
    ends_at: float | None
    reason: str

    @property
    def duration_text(self) -> str:
        if self.ends_at is None:
            return "permanently"
        return f"until {datetime.fromtimestamp(self.ends_at, UTC):%Y-%m-%d %H:%M:%S} UTC"

    @property
    def text(self) -> str:
        """For the player."""
        who = "Guests from your address are" if self.is_on_address else "This account is"
        what = "banned" if self.kind is SanctionKind.BAN else "muted"
        return f"{who} {what} {self.duration_text}." + (self.reason and f" Reason: {self.reason}")

    @property
    def is_on_address(self) -> bool:
        return not self.target.startswith("account-")


@frozen
class SanctionList:
    version: int
    sanctions: tuple[Sanction, ...]


@frozen
class Tally:
    """An account's finished matches of one game. An escape is one lost by going away."""

    account: Account
    played: int
    wins: int
    escapes: int
