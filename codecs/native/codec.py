"""One message's text to a request or a notice, and back. It is strict JSON both ways."""

from typing import Annotated, Final

import msgspec
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json, to_jsonable_python

from gameserver.codecs.native.notices import ABSENT, Notice, View
from gameserver.codecs.native.requests import Act, Id, Malformed, Move, Request
from gameserver.framework.text import first_problem
from gameserver.framework.values import Json, JsonObject
from gameserver.framework.wire.codec import ProtocolError

PATH: Final = "/ws"

_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="type")])
_NOTICE: TypeAdapter[Notice] = TypeAdapter(Annotated[Notice, Field(discriminator="type")])
_ID: TypeAdapter[Id] = TypeAdapter(Id)


_MOVE: Final = msgspec.json.Decoder(Move).decode
_JSON: Final = msgspec.json.Encoder(enc_hook=to_jsonable_python).encode
_MSGPACK: Final = msgspec.msgpack.Encoder().encode


def decode_move(text: str | bytes, nesting: int) -> Move | Request | Malformed:
    """As `decode_request`, but that an `act` comes as a `Move`."""
    if isinstance(text, str) and '"act"' in text and text.count("{") + text.count("[") <= nesting:
        try:
            move: Move = _MOVE(text)
        except ValueError:  # the model says what is wrong with it
            pass
        else:
            if move.id is None or type(move.id) is int:
                return move
    request = decode_request(text, nesting)
    return (
        Move("act", request.action, request.args, request.id, request.decision)
        if isinstance(request, Act)
        else request
    )


def decode_request(text: str | bytes, nesting: int = 32) -> Request | Malformed:
    if not isinstance(text, str):
        return Malformed("Send text frames, not binary ones.")
    try:
        value = from_json(text.encode(errors="replace"), allow_inf_nan=False)
    except ValueError as error:
        return Malformed(f"The message is not JSON, or is nested too deeply: {error}.")
    if not isinstance(value, dict):
        return Malformed("A message is an object with a type.")
    if text.count("{") + text.count("[") > nesting and _is_deeper(value, nesting):
        return Malformed(f"The message is nested more than {nesting} deep.", _id_in(value))
    try:
        return _REQUEST.validate_python(value)
    except ValidationError as error:
        if error.errors()[0]["type"].startswith("union_tag"):
            return Malformed("The message's type is missing or unknown.", _id_in(value))
        return Malformed(f"{first_problem(error)}.", _id_in(value))


def _id_in(request: JsonObject) -> Id:
    try:
        return _ID.validate_python(request.get("id"), strict=True)
    except ValidationError:
        return None


def decode_notice(text: str | bytes | bytearray) -> Notice:
    try:
        if not isinstance(text, str) and not text.startswith(b"{"):
            text = _JSON(unpack(text))
        return _NOTICE.validate_json(text)
    except ValidationError as error:
        raise ProtocolError(f"The server sent a bad notice: {first_problem(error)}.") from None
    except msgspec.DecodeError as error:
        raise ProtocolError(f"The server sent bad MessagePack: {error}.") from None


def unpack(data: bytes | bytearray) -> Json:
    """Read MessagePack, in which a `view` has no type, since most are (NP-19)."""
    notice = msgspec.msgpack.decode(data)
    return {"type": "view", **notice} if isinstance(notice, dict) else notice


def encode(message: Request | Notice) -> bytes:
    return _JSON(message)


def pack(notice: Notice) -> bytes:
    """The reverse of `unpack`. It raises `OverflowError` for a number of over 64 bits."""
    return _MSGPACK(
        msgspec.structs.replace(notice, type=ABSENT) if type(notice) is View else notice
    )


def schema() -> JsonObject:
    """The JSON Schema of what each side sends."""
    return {
        "requests": _REQUEST.json_schema(),
        "notices": _NOTICE.json_schema(mode="serialization"),
    }


def _is_deeper(value: Json, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)
