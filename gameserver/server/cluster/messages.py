"""Commands, answers and events as text, for the way between nodes. It is JSON, never pickle."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, get_args

from pydantic import TypeAdapter

from gameserver.framework.refusals import Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Event
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.values import frozen


@frozen
class Regrouped(Event):
    """The room is about to close, because another node collects its game's players."""


_KINDS: dict[str, type] = {"Regrouped": Regrouped} | {
    name: kind
    for module, base in ((commands, Command), (events, Event))
    for name, kind in vars(module).items()
    if isinstance(kind, type) and issubclass(kind, base)
}
_REFUSED = "!"

COMMAND, ANSWER, EVENT = "c", "a", "e"


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _dump(kind: Any, value: object) -> str:
    return _adapter(kind).dump_json(value).decode()


def dump(value: Command[Any] | Event) -> str:
    return f"{type(value).__name__} {_dump(type(value), value)}"


@lru_cache(maxsize=1)  # an event's audience then shares one object, and so one encoding
def load(text: str) -> Any:
    name, _, fields = text.partition(" ")
    return _adapter(_KINDS[name]).validate_json(fields)


def dump_room(room: RoomInfo) -> str:
    return _dump(RoomInfo, room)


def load_room(text: str) -> RoomInfo:
    room: RoomInfo = _adapter(RoomInfo).validate_json(text)
    return room


def dump_answer(command: Command[Any], answer: object) -> str:
    if isinstance(answer, Refusal):
        return _REFUSED + _dump(Refusal, answer)
    return "" if answer is None else _dump(_answer_type(type(command)), answer)


def load_answer(command: Command[Any], text: str) -> Any:
    if text.startswith(_REFUSED):
        return _adapter(Refusal).validate_json(text[1:])
    return _adapter(_answer_type(type(command))).validate_json(text) if text else None


def _answer_type(command: Any) -> Any:
    return get_args(command.__orig_bases__[0])[0]
