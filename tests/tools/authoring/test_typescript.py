"""The declared type of a view is that of what the server sends."""

import re
from enum import Flag
from typing import Annotated

import pytest
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from gameserver.protocol import Rules
from gameserver.testing import Match
from gameserver.tools.authoring.typescript import declarations
from tests.support.games import Adding


class Rights(Flag):
    SHORT = 1
    LONG = 2


class Move(BaseModel):
    from_cell: int = Field(default=0, serialization_alias="fromCell")


class Castling(Adding):
    last_move: Move = Field(default=Move(), serialization_alias="lastMove")
    rights: Rights = Rights.SHORT | Rights.LONG
    board: Annotated[int, PlainSerializer(str, str)] = 0


class ByAlias(Castling):
    model_config = ConfigDict(serialize_by_alias=True)


class OwnView(Castling):
    def view(self, seat) -> Move:
        return self.last_move


def keys(view):
    return {each for key, it in view.items() for each in (key, *(it if type(it) is dict else ()))}


@pytest.mark.parametrize(
    ("game", "key"), [(Castling, "last_move"), (ByAlias, "lastMove"), (OwnView, "fromCell")]
)
def test_fields_have_the_names_that_are_sent(game, key):
    sent = keys(Match(game).view())
    declared = set(re.findall(r"^ +(\w+): ", declarations([Rules(game)]), re.MULTILINE))
    assert key in sent
    assert declared - {"add", "number"} == sent


def test_a_flag_is_any_number_and_a_number_that_is_sent_as_text_is_a_string():
    declared = declarations([Rules(Castling)])
    assert Match(Castling).view()["rights"] == 3
    assert "export type Rights = number;" in declared
    assert "board: string;" in declared
