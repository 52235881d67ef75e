"""Decodes Colyseus's schema patches, for the state that peers/arena.js declares."""

from collections.abc import Iterator
from itertools import islice

from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage

_SWITCH_OBJECT, _ADD, _DELETE, _FIELD = 0xFF, 0x80, 0x40, 0x3F
_UINT8, _UINT16, _TEXT_LENGTH = 0xCC, 0xCD, 0x1F
_ROOT = 0
_MAPS = "players", "pellets"
_FIELDS = "x", "y", "dx", "dy", "score"  # a pellet has the first two
_SIGNED_BYTES = "dx", "dy"


class ArenaState:
    def __init__(self) -> None:
        self.view: dict[str, dict[str, Json]] = {name: {} for name in _MAPS}
        """In the shape that our own arena gives."""
        self._maps: dict[int, dict[str, Json]] = {}
        self._things: dict[int, Json] = {}
        self._keys: dict[tuple[int, int], str] = {}

    def apply(self, patch: bytes) -> None:
        target, rest = _ROOT, iter(patch)
        for byte in rest:
            if byte == _SWITCH_OBJECT:
                target = _number(rest)
            elif (thing := self._things.get(target)) is not None:
                name, low = _FIELDS[byte & _FIELD], next(rest)
                thing[name] = (low ^ 128) - 128 if name in _SIGNED_BYTES else low | next(rest) << 8
            elif target in self._maps:
                self._change_map(target, byte, rest)
            elif target == _ROOT:
                self._maps[_number(rest)] = self.view[_MAPS[byte & _FIELD]]
            else:
                raise UnexpectedMessage("a patch is for an object that never came")

    def _change_map(self, target: int, operation: int, rest: Iterator[int]) -> None:
        items, place = self._maps[target], (target, _number(rest))
        if operation & _DELETE:
            items.pop(self._keys.pop(place, ""), None)
        if operation & _ADD:
            self._keys[place] = key = bytes(islice(rest, next(rest) & _TEXT_LENGTH)).decode()
            items[key] = self._things.setdefault(_number(rest), {})


def _number(rest: Iterator[int]) -> int:
    first = next(rest)
    if first == _UINT16:
        return next(rest) | next(rest) << 8
    return next(rest) if first == _UINT8 else first
