"""One message's text to a request or a notice, and back. It reads JSON5 and writes strict JSON."""

from functools import lru_cache, reduce
from operator import or_
from typing import Annotated, Any, TypeVar

import pyjson5
from pydantic import Field, TypeAdapter, ValidationError

from gameserver.codecs.gomokujson.notices import Dropped, Notice, PlayUser
from gameserver.codecs.gomokujson.requests import Request
from gameserver.codecs.gomokujson.scalars import Shape
from gameserver.protocol import first_problem, frozen

T = TypeVar("T")

_SHORT = 48  # characters: room for a move, and none for a login


def _any_kind_of(base: type[T]) -> TypeAdapter[T]:
    kinds: Any = Annotated[reduce(or_, base.__subclasses__()), Field(discriminator="action")]
    return TypeAdapter(kinds)


_REQUEST, _NOTICE = _any_kind_of(Request), _any_kind_of(Notice)


@frozen
class Malformed:
    reason: str


def decode_request(text: str | bytes, nesting: int = 32) -> Request | Malformed:
    if len(text) <= _SHORT:
        return _decode_short(text, nesting)
    return _decode(_REQUEST, text, nesting)


@lru_cache(maxsize=4096)
def _decode_short(text: str | bytes, nesting: int) -> Request | Malformed:
    """A board has only so many moves, so nearly every short request has been read before."""
    return _decode(_REQUEST, text, nesting)


def decode_notice(text: str | bytes, nesting: int = 32) -> Notice | Malformed:
    return _decode(_NOTICE, text, nesting)


def encode(message: Shape) -> bytes:
    return message.__pydantic_serializer__.to_json(message, exclude_none=True)


@lru_cache(maxsize=1024)
def turn_notice(user: str, user_id: int) -> bytes:
    return encode(PlayUser(user=user, userId=user_id))


@lru_cache(maxsize=1024)
def drop_head(user: str, user_id: int) -> str:
    """One player's `drop` notice, up to its `step`, `x` and `y`. Adding those is far quicker."""
    blank = encode(Dropped(user=user, userId=user_id, step=0, x=0, y=0)).decode()
    return blank[: blank.rindex(',"step"')]


def _decode(shapes: TypeAdapter[T], text: str | bytes, nesting: int) -> T | Malformed:
    if not isinstance(text, str):
        return Malformed("Send text frames, not binary ones.")
    try:
        value = pyjson5.decode(text, maxdepth=nesting)
    except pyjson5.Json5NestingTooDeep:
        return Malformed(f"The message is nested more than {nesting} deep.")
    except pyjson5.Json5DecoderException as error:
        return Malformed(f"The message is not JSON: {error.message}.")
    except (pyjson5.Json5Exception, ValueError):
        return Malformed("The message is not JSON.")
    if not isinstance(value, dict) or not isinstance(action := value.get("action"), str):
        return Malformed("A message is an object with an action.")
    try:
        return shapes.validator.validate_python(value)  # type: ignore[no-any-return]
    except ValidationError as error:
        is_unknown = error.errors()[0]["type"] == "union_tag_invalid"
        return Malformed(
            f"{action[:40]!a} is no action." if is_unknown else f"{first_problem(error)}."
        )
