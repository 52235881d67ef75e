"""Lets a game keep an object of another library in its state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic_core import CoreSchema, core_schema

from gameserver.framework.values import Json

HINT = "To keep another library's object, declare it as Annotated[Its, AsJson(dump, load)]"


@dataclass(frozen=True)
class AsJson:
    """`dump` gives what clients see of the object, and `load` makes one from that."""

    dump: Callable[[Any], Json]
    load: Callable[[Json], Any]

    def __get_pydantic_core_schema__(self, kind: type, _handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda value: value if isinstance(value, kind) else self.load(value),
            json_schema_input_schema=core_schema.any_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda value: self.dump(value)
            ),
        )
