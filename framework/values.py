"""The immutable values that the core passes around."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")

Json = Any
JsonObject = Mapping[str, Json]


@dataclass_transform(frozen_default=True)
def frozen(cls: type[T]) -> type[T]:
    """Declare a frozen dataclass with slots, which pydantic can turn to JSON and back."""
    return dataclass(frozen=True, slots=True)(cls)
