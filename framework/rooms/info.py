"""Immutable descriptions of a room: all that anything outside it knows of it."""

from dataclasses import field

from gameserver.framework.match.info import MatchInfo
from gameserver.framework.players import Player
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.rules.requests import Question
from gameserver.framework.rules.time_control import DEFAULT_TIME_CONTROL, TimeControl
from gameserver.framework.values import Json, JsonObject, frozen


@frozen
class Member:
    """A player in a room."""

    player: Player
    slot: int
    """The lowest number, from 0, that was free when it came."""
    arrival: int
    """How many came before it."""
    ready: bool
    present: bool = True
    seat: int | None = None
    """Its seat in the match that runs, or else in the last one."""


@frozen
class RoomInfo:
    id: int
    name: str
    game: str
    policy: Policy
    listed: bool
    capacity: int
    move_time: float
    members: tuple[Member, ...]
    """In order of arrival. The first is the host."""
    match: MatchInfo | None
    reserved_for: tuple[str, ...] = ()
    time_control: TimeControl = DEFAULT_TIME_CONTROL
    choices: JsonObject = field(default_factory=dict)
    """The options that its opener chose."""
    rematch_of: str = ""

    def member(self, player: str) -> Member | None:
        for member in self.members:
            if member.player.id == player:
                return member
        return None


@frozen
class HeldSeat:
    """A room in which a player has a seat."""

    room: RoomInfo
    is_on_turn: bool
    key: str | None
    suspended: str | None = None
    """Why the room cannot be entered for now."""


@frozen
class Clocks:
    """In seconds. They run for the seats that are on turn."""

    left: tuple[float, ...]
    """For each seat's present turn, or else for its next. It is empty in a real-time game."""
    banks: tuple[float, ...]
    """For all of each seat's turns. It is empty if the match has no banks."""
    timers: dict[str, float]
    """Those that are public."""


@frozen
class Speaker:
    """A `Player`, as far as a line of chat needs it."""

    id: str
    name: str
    protocol: str
    account: int | None


@frozen
class ChatLine:
    player: Speaker
    text: str


@frozen
class Scene:
    """A room as one player or watcher may see it. The events after it carry on from here."""

    room: RoomInfo
    view: Json
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    history: tuple[Entry, ...]
    """The line of play, or its recent part in a very long match. A real-time game has none."""
    entries: int
    """How many the running match has in the journal."""
    lasting: tuple[Action, ...]
    """The actions that will carry into the next match."""
    time_left: float | None
    key: str | None
    """What opens an unlisted room."""
    clocks: Clocks | None = None
    undo_asker: int | None = None
    """The seat that is asking for an undo. Only players are told."""
    decision: int | None = None
    """The number for the player's next `Play`, while it has a seat in a running match."""
    chat: tuple[ChatLine, ...] = ()
    """The latest lines that the player heard, or would have heard if it had not been away."""
    question: Question | None = None
    """What the player is being asked."""
    events: tuple[Emitted, ...] = ()
    """The latest that the player may know of."""
    undo_seat: int | None = None
    """The seat that may take its last step back by itself, if the player may know."""
