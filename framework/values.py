"""The immutable values that the core passes around."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, TypeVar, cast, dataclass_transform

import msgspec

if TYPE_CHECKING:
    from dataclasses import replace as replace
else:
    from msgspec.structs import replace as replace  # the same for these, and twenty times as quick

T = TypeVar("T")

Json = Any
JsonObject = Mapping[str, Json]


class _Blank:
    """Gives a struct `object.__new__`, by which pydantic makes a dataclass."""

    __slots__ = ()


@dataclass_transform(frozen_default=True)
def frozen(cls: type[T]) -> type[T]:
    """Declare a frozen dataclass, which pydantic can turn to JSON and back.

    A move makes seven of them, so each is a msgspec struct as well, whose constructor is in C.
    The garbage collector does not trace them: a value must never be part of a cycle.
    """
    described: Any = dataclass(frozen=True, init=False, repr=False, eq=False)(cls)
    members = {
        name: member
        for name, member in vars(described).items()
        if name not in ("__dict__", "__weakref__", "__setattr__", "__delattr__")
    }
    for each in fields(described):
        if each.default_factory is not MISSING:
            members[each.name] = msgspec.field(default_factory=each.default_factory)
    bases = _Blank, *(base for base in cls.__bases__ if base is not object), msgspec.Struct
    return cast(type[T], msgspec.StructMeta(cls.__name__, bases, members, frozen=True, gc=False))
