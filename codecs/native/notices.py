"""What the server sends: answers, which have an `id`, and news, which has none.

Each shape is declared here and nowhere else. The server makes one of these, and `codec` writes it.
"""

import warnings
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, create_model
from pydantic_core import CoreSchema, core_schema

from gameserver.codecs.native.requests import Id
from gameserver.framework.refusals import Code
from gameserver.framework.rooms.info import Clocks, Mark
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import OfferState
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import Faulted, RuleStep, Undone
from gameserver.framework.rules.game import Pace
from gameserver.framework.rules.outcome import Outcome, Status
from gameserver.framework.rules.time_control import TimeControl

Entry = RuleStep | Faulted | Undone
"""The kinds that a client can get. The others are only in a match's record."""

AnyEntry = Annotated[Entry, Field(discriminator="kind")]

ABSENT: Any = msgspec.UNSET
"""A field with this value is not written. Its reader gets the default."""


class Base(msgspec.Struct, frozen=True, gc=False):
    """Making one checks nothing, and so is cheap. pydantic reads it, and gives its JSON Schema."""

    has_every_field: ClassVar[bool] = True
    """Whether the schema promises that no field is `ABSENT`."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        checked = handler.generate_schema(_model_of(cls))
        return core_schema.no_info_after_validator_function(lambda it: cls(**vars(it)), checked)


@cache
def _model_of(shape: type[Base]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for each in msgspec.structs.fields(shape):
        default = (
            each.default if each.default_factory is msgspec.NODEFAULT else each.default_factory()
        )
        fields[each.name] = each.type, ... if each.required else default
    config = ConfigDict(json_schema_serialization_defaults_required=shape.has_every_field)
    with warnings.catch_warnings():  # a field may be called `schema`, as an old method is
        warnings.filterwarnings("ignore", 'Field name "schema"')
        return create_model(shape.__name__, __config__=config, __doc__=shape.__doc__, **fields)


class Player(Base, frozen=True, kw_only=True):
    id: str
    name: str
    protocol: str
    guest: bool


class Member(Player, frozen=True, kw_only=True):
    seat: int | None
    slot: Annotated[
        int, Field(description="The number by which a waiting room's view knows it.")
    ] = 0
    ready: bool
    present: bool
    chosen_seat: Annotated[int | None, Field(description="The one that it asked for.")] = None


class Offer(Base, frozen=True, kw_only=True):
    """A seat in a rematch, which its player has not taken."""

    name: str
    state: OfferState


class Match(Base, frozen=True, kw_only=True):
    id: str
    players: tuple[Player, ...]
    options: dict[str, Any]
    refereed: bool
    can_undo: Annotated[bool, Field(description="False if `undo` is sure to be refused.")] = False
    version: Annotated[int, Field(description="Of its rules. The game's may be newer.")] = 1


class Room(Base, frozen=True, kw_only=True):
    id: int
    name: str
    game: str
    policy: Policy
    listed: bool
    capacity: int
    move_time: float
    time_control: TimeControl
    options: Annotated[dict[str, Any], Field(description="Those that its opener chose.")]
    reserved_for: tuple[str, ...]
    members: Annotated[
        tuple[Member, ...],
        Field(description="In order of arrival. Without a `screen`, the first is the host."),
    ]
    match: Match | None
    screen: Annotated[Member | None, Field(description="A host that holds no seat.")] = None
    offers: tuple[Offer, ...] = ()


class HeldRoom(Room, frozen=True, kw_only=True):
    your_turn: bool
    key: str | None
    suspended: Annotated[str | None, Field(description="Why it cannot be entered for now.")] = None
    marks: Annotated[tuple[Mark, ...], Field(description="What waits for this player.")] = ()


class Result(Base, frozen=True, kw_only=True):
    match: str
    game: str
    players: tuple[Player, ...]
    seat: Annotated[int, Field(description="This player's.")]
    status: Status
    outcome: Outcome
    ended_at: Annotated[float, Field(description="In seconds since 1970.")]


class Game(Base, frozen=True, kw_only=True):
    name: str
    description: str
    how_to_play: Annotated[str, Field(description="Its rules and keys in a few lines, or nothing.")]
    needs_own_client: Annotated[
        bool, Field(description="If so, a generic client should only watch it.")
    ]
    seats: Annotated[tuple[str, ...], Field(description="Their names, if they have any.")]
    min_players: int
    max_players: int
    pace: Pace
    has_secrets: bool
    version: int
    actions: Annotated[
        dict[str, dict[str, Any]], Field(description="The JSON Schema of their arguments.")
    ]
    waiting_actions: Annotated[
        tuple[str, ...], Field(description="Those that a waiting room takes.")
    ]
    off_turn_actions: Annotated[tuple[str, ...], Field(description="Those that need no turn.")]
    transient_actions: Annotated[
        tuple[str, ...], Field(description="Those that may use up no `decision`.")
    ] = ()
    options: Annotated[
        dict[str, Any], Field(description="The JSON Schema of what players may choose.")
    ]
    time_control: Annotated[TimeControl | None, Field(description="Unless a room has its own.")]


class ChatLine(Base, frozen=True, kw_only=True):
    player: Player
    text: str


class Question(Base, frozen=True, kw_only=True):
    """It is answered by the action `answer`, with the argument `value`."""

    has_every_field = False

    text: str
    choices: Annotated[tuple[Any, ...] | None, Field(description="Null if it has a `schema`.")]
    schema: Annotated[dict[str, Any] | None, Field(description="Of the answer.")] = None


class Event(Base, frozen=True, kw_only=True):
    """Something that the game's rules tell of."""

    name: str
    data: Any
    text: str
    at: Annotated[int, Field(description="The time of its step in the match, in ms.")]


UndoSeat = Annotated[int | None, Field(description="The seat that may `undo` with no consent.")]
Decision = Annotated[int | None, Field(description="The number for this client's next `act`.")]


class Scene(Base, frozen=True, kw_only=True):
    room: Room
    seat: int | None
    view: Any
    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    history: tuple[AnyEntry, ...]
    lasting: tuple[Action, ...]
    time_left: float | None
    key: str | None
    clocks: Clocks | None
    earlier: Annotated[
        int, Field(description="How many more entries a `history` request can give.")
    ]
    undo_asker: Annotated[int | None, Field(description="The seat that asks for an undo.")] = None
    decision: Decision = None
    chat: Annotated[tuple[ChatLine, ...], Field(description="The latest lines.")] = ()
    question: Question | None = None
    events: Annotated[tuple[Event, ...], Field(description="The latest ones.")] = ()
    undo_seat: UndoSeat = None
    code: Annotated[str | None, Field(description="What people type to join.")] = None
    missed: Annotated[tuple[Mark, ...], Field(description="While this player was away.")] = ()


class Answer(Base, frozen=True, kw_only=True):
    id: Id


class Ok(Answer, frozen=True, kw_only=True):
    has_every_field = False

    type: Literal["ok"] = "ok"
    decision: Decision = None


class Refused(Answer, frozen=True, kw_only=True):
    type: Literal["refused"] = "refused"
    code: Code
    reason: str
    hint: dict[str, Any] = {}


class Welcome(Answer, frozen=True, kw_only=True):
    type: Literal["welcome"] = "welcome"
    player: Player
    secret: str
    token: str | None
    scene: Scene | None
    announcement: str | None


class Games(Answer, frozen=True, kw_only=True):
    type: Literal["games"] = "games"
    games: tuple[Game, ...]


class Rooms(Answer, frozen=True, kw_only=True):
    type: Literal["rooms"] = "rooms"
    rooms: tuple[HeldRoom | Room, ...]
    more: bool


class Inbox(Answer, frozen=True, kw_only=True):
    type: Literal["inbox"] = "inbox"
    rematches: tuple[HeldRoom, ...]
    results: tuple[Result, ...]


class SceneShown(Answer, frozen=True, kw_only=True):
    type: Literal["scene"] = "scene"
    scene: Scene


class History(Answer, frozen=True, kw_only=True):
    type: Literal["history"] = "history"
    history: tuple[AnyEntry, ...]
    earlier: int


class Drawn(Answer, frozen=True, kw_only=True):
    type: Literal["drawing"] = "drawing"
    drawing: Drawing | None


class Legal(Answer, frozen=True, kw_only=True):
    type: Literal["legal"] = "legal"
    actions: tuple[Action, ...]


class RoomChanged(Base, frozen=True, kw_only=True):
    type: Literal["room"] = "room"
    change: Literal[
        "joined",
        "left",
        "lost",
        "kicked",
        "away",
        "returned",
        "ready",
        "renamed",
        "seat",
        "screen",
        "declined",
    ]
    player: Player
    room: Room


class Countdown(Base, frozen=True, kw_only=True):
    type: Literal["countdown"] = "countdown"
    seconds: int


class Started(Base, frozen=True, kw_only=True):
    type: Literal["started"] = "started"
    room: Room
    seat: int | None
    view: Any
    on_turn: tuple[int, ...]
    history: tuple[AnyEntry, ...]
    clocks: Clocks | None
    decision: Decision = None
    question: Question | None = None
    events: tuple[Event, ...] = ()


class StartRefused(Base, frozen=True, kw_only=True):
    type: Literal["start_refused"] = "start_refused"
    reason: str
    room: Room


class Changed(Base, frozen=True, kw_only=True):
    has_every_field = False

    view: Annotated[Any, Field(description="Null if unchanged, or if news of it will follow.")] = (
        None
    )
    patch: Annotated[Any, Field(description="In place of `view`. Absent if that is unchanged.")] = (
        None
    )
    clocks: Annotated[Clocks | None, Field(description="Null or absent if they run on.")] = None
    decision: Decision = None
    question: Annotated[Question | None, Field(description="Absent if none is open.")] = None
    events: tuple[Event, ...] = ()
    undo_seat: UndoSeat = None
    standing_events: Annotated[
        tuple[Event, ...] | None, Field(description="After an undo, in place of all earlier ones.")
    ] = None


class Recorded(Changed, frozen=True, kw_only=True):
    type: Literal["entry"] = "entry"
    entry: AnyEntry
    player: str | None
    on_turn: tuple[int, ...]


class View(Changed, frozen=True, kw_only=True):
    type: Literal["view"] = "view"
    on_turn: Annotated[tuple[int, ...] | None, Field(description="Absent if unchanged.")] = None
    at: Annotated[int | None, Field(description="For a tick, its time in the match, in ms.")] = None


class Redrawn(Base, frozen=True, kw_only=True):
    has_every_field = False

    type: Literal["redrawn"] = "redrawn"
    patch: Annotated[
        Any, Field(description="Against the last drawing, which at a scene or start is null.")
    ]


class Undo(Base, frozen=True, kw_only=True):
    type: Literal["undo_asked", "undo_declined"]
    player: Annotated[Player, Field(description="Who asked.")]


class Ended(Base, frozen=True, kw_only=True):
    type: Literal["ended"] = "ended"
    match: Match
    status: Status
    outcome: Outcome
    room: Room


class Chat(ChatLine, frozen=True, kw_only=True):
    type: Literal["chat"] = "chat"


class Invited(Base, frozen=True, kw_only=True):
    type: Literal["invited"] = "invited"
    player: Player
    room: Room
    key: str | None


class Announcement(Base, frozen=True, kw_only=True):
    type: Literal["announcement"] = "announcement"
    text: str


class Suspended(Base, frozen=True, kw_only=True):
    """The server cannot run this room for now, and keeps its seats. `text` is for the player."""

    type: Literal["suspended"] = "suspended"
    room: int
    game: str
    match: str | None
    reason: str
    text: str


class Farewell(Base, frozen=True, kw_only=True):
    """`closed`: the room is gone. `superseded`: another connection is now this player."""

    type: Literal["closed", "superseded"]


Notice = (
    Ok
    | Refused
    | Welcome
    | Games
    | Rooms
    | Inbox
    | SceneShown
    | History
    | Drawn
    | Redrawn
    | Legal
    | RoomChanged
    | Countdown
    | Started
    | StartRefused
    | Recorded
    | View
    | Undo
    | Ended
    | Chat
    | Invited
    | Announcement
    | Suspended
    | Farewell
)
