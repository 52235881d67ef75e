"""What a client sends. Each request gets exactly one answer, which repeats its `id`."""

from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue, model_validator

from gameserver.framework.limits import MAX_NAME
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import frozen

MAX_CHOSEN_TIME = 30 * 24 * 3600

Id: TypeAlias = int | FiniteFloat | Annotated[str, Field(max_length=64)] | None


def _option(default: Any, description: str) -> Any:
    """It is sent only when it is used, so that a server without it takes the rest."""
    return Field(default=default, description=description, exclude_if=lambda it: it is default)


class Base(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    id: Id = None


class Hello(Base):
    """Be a guest; an account, by `password`, `token` or `jwt`; or, by `secret`, who one was."""

    type: Literal["hello"] = "hello"
    name: str = Field(default="Guest", min_length=1, max_length=MAX_NAME)
    password: str | None = None
    create: bool = Field(default=False, description="Create the account if there is none.")
    token: str | None = None
    jwt: str | None = None
    secret: str | None = None
    tabs: bool = Field(default=False, description="Be one of several connections (NP-23).")
    patches: bool = Field(default=False, description="Get each view as a patch (NP-18).")
    msgpack: bool = Field(default=False, description="Get a match's news as MessagePack (NP-19).")
    drawings: bool = Field(default=False, description="Get the drawing with each change (NP-21).")


class ListGames(Base):
    type: Literal["list_games"] = "list_games"


class ListRooms(Base):
    type: Literal["list_rooms"] = "list_rooms"
    game: str | None = None
    after: int = Field(default=0, description="The last room of the page before.")


class Times(BaseModel):
    """In seconds."""

    model_config = Base.model_config

    bank: float | None = Field(default=None, ge=1, le=MAX_CHOSEN_TIME)
    increment: float = Field(default=0, ge=0, le=MAX_CHOSEN_TIME)
    per_move: float | None = Field(default=None, ge=1, le=MAX_CHOSEN_TIME)

    @model_validator(mode="after")
    def _check(self) -> Self:
        TimeControl(**dict(self))
        return self


class Choosing(Base):
    game: str
    options: dict[str, JsonValue] = Field(default={}, description="Of those that the game opens.")
    time_control: Times | None = None
    seat: int | None = _option(None, "Ask for this one (NP-31).")


class CreateRoom(Choosing):
    type: Literal["create_room"] = "create_room"
    name: str = ""
    listed: bool = True
    code: bool = _option(False, "Give it a short code (NP-32).")
    play: bool = _option(True, "With false, be its shared screen (NP-33).")


class QuickMatch(Choosing):
    type: Literal["quick_match"] = "quick_match"


class Rematch(Base):
    type: Literal["rematch"] = "rematch"
    match: str


class Join(Base):
    type: Literal["join"] = "join"
    room: int | None = None
    key: str | None = None
    code: str | None = _option(None, "In place of `room` and `key` (NP-32).")
    seat: int | None = _option(None, "Ask for this one (NP-31).")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.room is None) == (self.code is None):
            raise ValueError("give either a room or a code")
        return self


class TakeSeat(Base):
    type: Literal["take_seat"] = "take_seat"
    seat: Annotated[int | None, Field(description="With null, any seat will do.")]


class Seen(Base):
    type: Literal["seen"] = "seen"
    match: str


class Watch(Base):
    type: Literal["watch"] = "watch"
    room: int
    key: str | None = None


class Plain(Base):
    """The requests that need no arguments."""

    type: Literal[
        "leave",
        "ready",
        "start",
        "stop",
        "resign",
        "undo",
        "decline",
        "my_rooms",
        "inbox",
        "step_away",
        "look",
        "draw",
        "legal",
        "ping",
    ]


class ReadHistory(Base):
    type: Literal["history"] = "history"
    skip: int = Field(ge=0, description="How many of the newest entries to leave out.")


class Act(Base):
    type: Literal["act"] = "act"
    action: str
    args: dict[str, JsonValue] = {}
    decision: Annotated[int, Field(ge=0)] | None = _option(None, "The one that it answers (NP-26).")


class AnswerUndo(Base):
    type: Literal["answer_undo"] = "answer_undo"
    agree: bool


class Chat(Base):
    type: Literal["chat"] = "chat"
    text: str


class Kick(Base):
    type: Literal["kick"] = "kick"
    player: str


class Invite(Base):
    type: Literal["invite"] = "invite"
    player: str


Request = (
    Hello
    | ListGames
    | ListRooms
    | CreateRoom
    | QuickMatch
    | Rematch
    | Join
    | TakeSeat
    | Seen
    | Watch
    | Plain
    | ReadHistory
    | Act
    | AnswerUndo
    | Chat
    | Kick
    | Invite
)


@frozen
class Malformed:
    reason: str
    id: Id = None


class Move(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """An `act` request. Nearly every message is one, so it is read without pydantic."""

    type: Literal["act"]
    action: str
    args: dict[str, Any] = {}
    id: Any = None
    decision: Annotated[int, msgspec.Meta(ge=0)] | None = None
