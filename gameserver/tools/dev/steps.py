"""What has been done on the page. Each step is one call of `gameserver.testing`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from gameserver.framework.values import Json, JsonObject
from gameserver.tools.authoring.match import Match, Seat


class Setup(BaseModel):
    game: str | None = None
    """With None, the file's first."""
    players: int | None = None
    seed: int = 0
    options: JsonObject = {}
    identities: list[str | None] = []
    """By seat. The others are guests."""


class Act(BaseModel):
    kind: Literal["act"] = "act"
    seat: int
    name: str
    args: JsonObject = {}


class Wait(BaseModel):
    kind: Literal["wait"] = "wait"
    seconds: float = Field(ge=0, le=1e9)
    merges: bool = False
    """While the page lets time run, its many short waits become one."""


class Tick(BaseModel):
    kind: Literal["tick"] = "tick"


class Join(BaseModel):
    kind: Literal["join"] = "join"


class Leave(BaseModel):
    kind: Literal["leave"] = "leave"
    seat: int


class Undo(BaseModel):
    kind: Literal["undo"] = "undo"
    seat: int = Field(ge=0)


class FinishCall(BaseModel):
    """The result is kept, so that no replay of the steps makes the call again."""

    kind: Literal["finish_call"] = "finish_call"
    result: Json = None
    fails: bool = False


Step = Act | Wait | Tick | Join | Leave | Undo | FinishCall


def take(match: Match[Any], step: Step) -> None:
    match step:
        case Act():
            match.act(step.seat, step.name, **step.args)
        case Wait():
            match.wait(step.seconds)
        case Tick():
            match.tick()
        case Join():
            match.join()
        case Leave():
            match.leave(step.seat)
        case Undo():
            Seat(step.seat, match).undo()
        case FinishCall():
            match.finish_call(Exception() if step.fails else step.result)
