"""What all messages share. Their fields keep the wire's names, misspellings included."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer


def _not_a_flag(value: object) -> object:
    if value is True or value is False:
        raise ValueError("it must be a number")
    return value


# Both are written as strings, and read from strings or as themselves (GJ-3, GJ-4).
Number = Annotated[
    int, Field(gt=-(2**63), lt=2**63), BeforeValidator(_not_a_flag), PlainSerializer(str)
]
Flag = Annotated[bool, PlainSerializer(lambda flag: "true" if flag else "false")]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)
