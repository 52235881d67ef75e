"""Compares two values of a game's state, and shows where they differ."""

import re
import reprlib
from typing import Any

from gameserver.framework.rules import guard, pickling

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_DEEPEST = 30  # objects may hold each other


class _ShortRepr(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        return f"<{type(x).__name__}>" if has_address(x) else super().repr_instance(x, level)


def has_address(value: object) -> bool:
    """Whether it is printed with a place in memory, which tells a reader nothing."""
    return _ADDRESS.search(guard.run(repr, value)) is not None


def is_same(a: object, b: object) -> bool:
    """Neither test will do alone: equal sets can pickle differently, and NaN is not itself."""
    return guard.run(lambda: pickling.dumps(a) == pickling.dumps(b) or (a == b) is True)


def narrow(name: str, a: Any, b: Any) -> tuple[str, str, str]:
    """Follow two unequal values down to the first part in which they differ."""
    for _ in range(_DEEPEST):
        unequal = next((part for part in _parts(name, a, b) if not is_same(*part[1:])), None)
        if unequal is None:
            break
        name, a, b = unequal
    return name, _ShortRepr().repr(a), _ShortRepr().repr(b)


def _parts(name: str, a: Any, b: Any) -> list[tuple[str, Any, Any]]:
    if type(a) is not type(b):
        return []
    if isinstance(a, list) and len(a) == len(b):
        return [(f"{name}[{i}]", a[i], b[i]) for i in range(len(a))]
    if isinstance(a, dict) and a.keys() == b.keys():
        return [(f"{name}[{key!r}]", a[key], b[key]) for key in a]
    if hasattr(a, "__dict__") and (hasattr(a, "__pydantic_fields__") or has_address(a)):
        return [(f"{name}.{key}", x, getattr(b, key, None)) for key, x in vars(a).items()]
    return []
