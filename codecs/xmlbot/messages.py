"""The messages, in both directions."""

from collections.abc import Mapping
from typing import Literal

from gameserver.protocol import frozen

NO_ID = "0"


@frozen
class Hello:
    id: str
    role: Literal["player", "observer"]
    name: str
    game: str | None = None
    room: str | None = None
    token: str | None = None
    resume: str | None = None


@frozen
class Confirmation:
    id: str
    refusal: str | None = None


@frozen
class Params:
    id: str
    map: Mapping[str, int]
    side: int
    begin: bool
    resume: str | None = None
    log_follows: bool = False


@frozen
class Move:
    """A whole turn. Only observers and logs are given its `time`, `name` and `ms`."""

    id: str
    values: tuple[int, ...]
    time: str | None = None
    name: str | None = None
    ms: int | None = None


@frozen
class GameOver:
    id: str
    winner: str | None
    reason: str | None = None


@frozen
class Games:
    id: str
    titles: tuple[str, ...]


@frozen
class Pick:
    """The `game` message, with which an observer chooses."""

    id: str
    title: str


@frozen
class LoggedError:
    name: str
    text: str


@frozen
class Log:
    id: str
    entries: tuple[Move | LoggedError, ...]
    names: tuple[str, ...] = ()
    map: Mapping[str, int] | None = None
    begin: str | None = None
    winner: str | None = None


@frozen
class Bad:
    """Input that is no message, though the stream can be read on after it (XB-13)."""

    id: str
    reason: str
    type: str | None = None


Message = Hello | Confirmation | Params | Move | GameOver | Games | Pick | Log

TYPES: Mapping[type, str] = {
    Hello: "hello",
    Confirmation: "confirmation",
    Params: "params",
    Move: "move",
    GameOver: "game-over",
    Games: "games",
    Pick: "game",
    Log: "log",
}
