"""Actions: how a game declares them, and how it refuses one."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeVar, overload

from pydantic_core import to_jsonable_python

from gameserver.framework.values import Json, JsonObject, frozen

Rule = TypeVar("Rule", bound=Callable[..., Awaitable[None] | None])
When = Literal["playing", "waiting", "always"]


@frozen
class Action:
    """One call of a game's action, with its arguments as JSON values."""

    name: str
    args: JsonObject


class IllegalMove(Exception):
    """Refuses an action. The player is told the reason, and any keywords, as a hint."""

    step = 0  # which action of a turn it was; the referee sets this

    def __init__(self, reason: str, **hint: Json) -> None:
        super().__init__(reason)
        self.reason = str(reason)
        self.hint: JsonObject = to_jsonable_python(hint) if hint else hint


@frozen
class ActionFlags:
    """The keywords of `@action`, which `docs/reference.md` explains."""

    when: When = "playing"
    host_only: bool = False
    lasting: bool = False
    public: bool = False
    transient: bool | Callable[[Any], object] = False
    thin_by: tuple[str, ...] | None = None
    checks_first: bool = False
    off_turn: bool = False


@overload
def action(method: Rule, /) -> Rule: ...
@overload
def action(
    *,
    when: When = ...,
    host_only: bool = ...,
    lasting: bool = ...,
    public: bool = ...,
    transient: bool | Callable[[Any], object] = ...,
    thin_by: tuple[str, ...] | None = ...,
    checks_first: bool = ...,
    off_turn: bool = ...,
) -> Callable[[Rule], Rule]: ...
def action(method: Any = None, /, **flags: Any) -> Any:
    """Mark a method `(self, turn, ...)` as something that a player may do."""

    def mark(method: Any) -> Any:
        method.action_flags = ActionFlags(
            **{name: _as_declared(name, it) for name, it in flags.items()}
        )
        return method

    return mark if method is None else mark(method)


def _as_declared(keyword: str, value: Any) -> Any:
    """Authors write 1 for True and a list for a tuple, which compiled code would not take."""
    if keyword == "thin_by":
        return None if value is None else tuple(value)
    return (
        value if keyword == "when" or (keyword == "transient" and callable(value)) else bool(value)
    )
