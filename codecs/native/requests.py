"""What a client sends. Each request gets exactly one answer, which repeats its `id`."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue

from gameserver.protocol import MAX_NAME

Id = int | FiniteFloat | Annotated[str, Field(max_length=64)] | None


class Base(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    id: Id = None


class Hello(Base):
    """Be a guest; an account, by `password` or `token`; or, by `secret`, who one was before."""

    type: Literal["hello"] = "hello"
    name: str = Field(default="Guest", min_length=1, max_length=MAX_NAME)
    password: str | None = None
    create: bool = Field(default=False, description="Create the account if there is none.")
    token: str | None = None
    secret: str | None = None


class ListGames(Base):
    type: Literal["list_games"] = "list_games"


class ListRooms(Base):
    type: Literal["list_rooms"] = "list_rooms"
    game: str | None = None
    after: int = Field(default=0, description="The last room of the page before.")


class CreateRoom(Base):
    type: Literal["create_room"] = "create_room"
    game: str
    name: str = ""
    listed: bool = True


class QuickMatch(Base):
    type: Literal["quick_match"] = "quick_match"
    game: str


class Join(Base):
    type: Literal["join"] = "join"
    room: int
    key: str | None = None


class Watch(Base):
    type: Literal["watch"] = "watch"
    room: int
    key: str | None = None


class Plain(Base):
    """The requests that need no arguments."""

    type: Literal["leave", "ready", "start", "stop", "resign", "undo", "look", "draw", "legal"]


class Act(Base):
    type: Literal["act"] = "act"
    action: str
    args: dict[str, JsonValue] = {}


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
    | Join
    | Watch
    | Plain
    | Act
    | AnswerUndo
    | Chat
    | Kick
    | Invite
)
