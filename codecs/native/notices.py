"""What the server sends: answers, which have an `id`, and news, which has none."""

from typing import Annotated, Any, Literal

import msgspec
from pydantic import BaseModel, ConfigDict, Field

from gameserver.codecs.native.requests import Id
from gameserver.protocol import (
    Action,
    Clocks,
    Code,
    Drawing,
    Entry,
    Outcome,
    Pace,
    Policy,
    Status,
    TimeControl,
)

AnyEntry = Annotated[Entry, Field(discriminator="kind")]


class Base(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Player(Base):
    id: str
    name: str
    protocol: str
    guest: bool


class Member(Player):
    seat: int | None
    ready: bool
    present: bool


class Match(Base):
    id: str
    players: tuple[Player, ...]
    options: dict[str, Any]
    refereed: bool
    can_undo: bool = Field(default=False, description="False if `undo` is sure to be refused.")


class Room(Base):
    id: int
    name: str
    game: str
    policy: Policy
    listed: bool
    capacity: int
    move_time: float
    time_control: TimeControl
    options: dict[str, Any] = Field(description="Those that its opener chose.")
    reserved_for: tuple[str, ...]
    members: tuple[Member, ...] = Field(description="In order of arrival. The first is the host.")
    match: Match | None


class HeldRoom(Room):
    your_turn: bool
    key: str | None


class Game(Base):
    name: str
    description: str
    how_to_play: str = Field(description="Its rules and keys in a few lines, or nothing.")
    needs_own_client: bool = Field(description="If so, a generic client should only watch it.")
    seats: tuple[str, ...] = Field(description="Their names, if they have any.")
    min_players: int
    max_players: int
    pace: Pace
    has_secrets: bool
    version: int
    actions: dict[str, dict[str, Any]] = Field(description="The JSON Schema of their arguments.")
    waiting_actions: tuple[str, ...] = Field(description="Those that a waiting room takes.")
    off_turn_actions: tuple[str, ...] = Field(description="Those that need no turn.")
    options: dict[str, Any] = Field(description="The JSON Schema of what players may choose.")
    time_control: TimeControl | None = Field(description="Unless a room has its own.")


class Scene(Base):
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
    earlier: int = Field(description="How many more entries a `history` request can give.")
    undo_asker: int | None = Field(default=None, description="The seat that asks for an undo.")


class Answer(Base):
    id: Id


class Ok(Answer):
    type: Literal["ok"] = "ok"


class Refused(Answer):
    type: Literal["refused"] = "refused"
    code: Code
    reason: str
    hint: dict[str, Any] = {}


class Welcome(Answer):
    type: Literal["welcome"] = "welcome"
    player: Player
    secret: str
    token: str | None
    scene: Scene | None
    announcement: str | None


class Games(Answer):
    type: Literal["games"] = "games"
    games: tuple[Game, ...]


class Rooms(Answer):
    type: Literal["rooms"] = "rooms"
    rooms: tuple[HeldRoom | Room, ...]
    more: bool


class SceneShown(Answer):
    type: Literal["scene"] = "scene"
    scene: Scene


class History(Answer):
    type: Literal["history"] = "history"
    history: tuple[AnyEntry, ...]
    earlier: int


class Drawn(Answer):
    type: Literal["drawing"] = "drawing"
    drawing: Drawing | None


class Legal(Answer):
    type: Literal["legal"] = "legal"
    actions: tuple[Action, ...]


class RoomChanged(Base):
    type: Literal["room"] = "room"
    change: Literal["joined", "left", "lost", "kicked", "away", "returned", "ready", "renamed"]
    player: Player
    room: Room


class Countdown(Base):
    type: Literal["countdown"] = "countdown"
    seconds: int


class Started(Base):
    type: Literal["started"] = "started"
    room: Room
    seat: int | None
    view: Any
    on_turn: tuple[int, ...]
    history: tuple[AnyEntry, ...]
    clocks: Clocks | None


class Changed(Base):
    """`updates.py` writes these without the model, since every move has one."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    view: Any = Field(default=None, description="Null if unchanged, or if news of it will follow.")
    patch: Any = Field(default=None, description="In place of `view`. Absent if that is unchanged.")
    clocks: Clocks | None = Field(default=None, description="Null or absent if they run on.")


class Recorded(Changed):
    type: Literal["entry"] = "entry"
    entry: AnyEntry
    player: str | None
    on_turn: tuple[int, ...]


class View(Changed):
    type: Literal["view"] = "view"
    on_turn: tuple[int, ...] | None = Field(default=None, description="Absent if unchanged.")
    at: int | None = Field(default=None, description="For a tick, its time in the match, in ms.")


class Redrawn(Base):
    model_config = Changed.model_config

    type: Literal["redrawn"] = "redrawn"
    patch: Any = Field(description="Against the last drawing, which at a scene or start is null.")


class Undo(Base):
    type: Literal["undo_asked", "undo_declined"]
    player: Player = Field(description="Who asked.")


class Ended(Base):
    type: Literal["ended"] = "ended"
    match: Match
    status: Status
    outcome: Outcome
    room: Room


class Chat(Base):
    type: Literal["chat"] = "chat"
    player: Player
    text: str


class Invited(Base):
    type: Literal["invited"] = "invited"
    player: Player
    room: Room
    key: str | None


class Announcement(Base):
    type: Literal["announcement"] = "announcement"
    text: str


class Farewell(Base):
    """`closed`: the room is gone. `superseded`: another connection is now this player."""

    type: Literal["closed", "superseded"]


Notice = (
    Ok
    | Refused
    | Welcome
    | Games
    | Rooms
    | SceneShown
    | History
    | Drawn
    | Redrawn
    | Legal
    | RoomChanged
    | Countdown
    | Started
    | Recorded
    | View
    | Undo
    | Ended
    | Chat
    | Invited
    | Announcement
    | Farewell
)


class Update(msgspec.Struct, gc=False):
    """An `entry` or a `view`. Nearly every notice is one, so it is written without pydantic."""

    type: str
    view: Any
    patch: Any
    on_turn: Any
    clocks: Any
    at: Any
    entry: Any = msgspec.UNSET
    player: Any = msgspec.UNSET
