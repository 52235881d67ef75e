from enum import Enum
from random import Random
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

from gameserver.tools.authoring.samples import sample, scalars


class Suit(Enum):
    HEARTS = "hearts"
    SPADES = "spades"


class Card(BaseModel):
    suit: Suit
    rank: Annotated[int, Field(ge=2, le=14)]
    joker: Literal[False]


@pytest.mark.parametrize(
    "kind",
    [
        int,
        Annotated[int, Field(le=-500)],
        Annotated[int, Field(ge=10**6, multiple_of=50)],
        Annotated[float, Field(ge=0.25, le=0.5)],
        Annotated[str, Field(min_length=20, max_length=22)],
        Annotated[list[Card], Field(min_length=2, max_length=3)],
        tuple[int, bool] | None,
        dict[str, list[float]],
    ],
    ids=str,
)
def test_samples_fit_their_schema_and_vary(kind):
    adapter, random = TypeAdapter(kind), Random(0)
    texts = {to_json(sample(adapter.json_schema(), random, [])) for _ in range(100)}
    assert len([adapter.validate_json(text, strict=True) for text in texts]) > 10


def test_words_from_the_view_are_tried():
    seen, random = list(scalars({"hand": ["ace of cups", None]})), Random(0)
    assert "ace of cups" in {sample({"type": "string"}, random, seen) for _ in range(50)}
