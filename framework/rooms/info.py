"""Immutable descriptions of a room: all that anything outside it knows of it."""

from dataclasses import field
from enum import StrEnum

from gameserver.framework.match.info import MatchInfo
from gameserver.framework.players import Player
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import OfferState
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
    chosen_seat: int | None = None
    """The one that it has asked for, and gets in every match."""
    is_screen: bool = False
    """It is the host of a `SCREEN` room, and does not play. Its `slot` is -1."""


@frozen
class Offer:
    """A seat in a rematch, which its player has not taken."""

    player: str
    """The id."""
    name: str
    account: int | None
    state: OfferState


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
    """Those who play, in order of arrival. The first is the host, unless there is a `screen`."""
    match: MatchInfo | None
    reserved_for: tuple[str, ...] = ()
    time_control: TimeControl = DEFAULT_TIME_CONTROL
    choices: JsonObject = field(default_factory=dict)
    """The options that its opener chose."""
    rematch_of: str = ""
    screen: Member | None = None
    offers: tuple[Offer, ...] = ()

    @property
    def everyone(self) -> tuple[Member, ...]:
        """The members and the screen. The first is the host."""
        return self.members if self.screen is None else (self.screen, *self.members)

    def is_chosen(self, seat: int | None) -> bool:
        return seat is not None and any(each.chosen_seat == seat for each in self.members)

    def member(self, player: str) -> Member | None:
        for member in self.members:
            if member.player.id == player:
                return member
        return None


class Mark(StrEnum):
    """Something in a room that waits for a player."""

    QUESTION = "question"
    TURN = "turn"
    UNDO = "undo"
    """Another player asks for one."""
    READY = "ready"
    """Another player is ready for the room's first match."""
    REMATCH = "rematch"
    REMATCH_DECLINED = "rematch_declined"
    UNDO_AGREED = "undo_agreed"
    UNDO_DECLINED = "undo_declined"
    CHAT = "chat"


@frozen
class HeldSeat:
    """A room in which a player has a seat."""

    room: RoomInfo
    is_on_turn: bool
    key: str | None
    suspended: str | None = None
    """Why the room cannot be entered for now."""
    marks: tuple[Mark, ...] = ()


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
    code: str | None = None
    """What people type to join the room."""
    missed: tuple[Mark, ...] = ()
    """What happened while the player was away, if this scene is of its return."""
