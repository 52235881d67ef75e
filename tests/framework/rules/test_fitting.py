"""A stored position under classes that have been edited."""

import json
import sys
from types import ModuleType

import pytest

from gameserver.framework.rules import old_snapshots, snapshots
from gameserver.framework.rules.exact_reader import Misfit
from gameserver.framework.rules.fitting import fit, plain_state
from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Rules

SOURCE = """
from collections import deque
from dataclasses import dataclass
from enum import Enum
from typing import Generic, NamedTuple, TypeVar
from pydantic import BaseModel
from gameserver import Game, Grid, action

T = TypeVar("T")

class Suit(Enum):
    HEARTS = "h"

class Point(NamedTuple):
    x: int  # point

@dataclass
class Token:
    size: int  # token

class Card(BaseModel):
    rank: int  # card
    _seen: int = 0

class Pile(BaseModel, Generic[T]):
    items: list[T] = []

class Box(Game):
    name = "box"
    seats = range(1, 3)
    cards: list[Card] = []
    top: Card | None = None
    at: dict[tuple[int, int], Point] = {}
    suits: set[Suit] = set()
    token: Token = Token(0)
    pile: Pile[int] = Pile[int]()
    last: deque[int] = deque(maxlen=2)
    board: Grid = Grid.empty(2, 1)
    score: int = 0  # game
    _turns: list[int] = []

    def setup(self, table):
        self.cards = [Card(rank=7)]
        self.top = self.cards[0]
        self.top._seen = 3
        self.at[1, 2] = Point(4)
        self.suits.add(Suit.HEARTS)
        self.token.size = self.score = self.board[1, 0] = 5
        self.pile.items = self._turns
        self._turns.append(6)

    @action
    def wait(self, turn): ...
"""


def rules_of(source, edits=()):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    module = ModuleType(f"box_{len(sys.modules)}")
    sys.modules[module.__name__] = module
    exec(source, vars(module))
    rules = Rules(module.Box)
    rules.fingerprint = str(hash(source))
    return rules


FIRST = rules_of(SOURCE)
REFEREE = Referee.start(FIRST, FIRST.default_options, "seed", 2)
STORED = json.loads(json.dumps(snapshots.capture(FIRST, REFEREE.position)))


def fitted(*edits):
    return fit(rules_of(SOURCE, edits), REFEREE.opening(), STORED)


def test_without_its_classes_a_state_reads_as_pydantic_shows_it():
    assert plain_state(STORED) == REFEREE.state()


@pytest.mark.parametrize(
    ("place", "field", "path"),
    [
        ("# game", "bonus: int = 9", "bonus"),
        ("# game", "_bonus: int = 9", "_bonus"),
        ("# card", "bonus: int = 9", "top.bonus"),
        ("# card", "_bonus: int = 9", "top._bonus"),
        ("# token", "bonus: int = 9", "token.bonus"),
        ("# point", "bonus: int = 9", "at[1, 2].bonus"),
    ],
)
def test_a_new_field_takes_its_default_and_all_else_is_exact(place, field, path):
    result = fitted((place, f"\n    {field}"))
    game = result.position.game
    assert (eval(f"game.{path}"), result.notes) == (9, [])
    assert (game.top._seen, game.last.maxlen, game.board[1, 0]) == (3, 2, 5)
    assert game.top is game.cards[0]
    assert game.pile.items is game._turns


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        (("score: int = 0", ""), "the field score is gone"),
        (("rank: int", "pass"), "the field Card.rank is gone"),
        (("Token", "Chip"), "the field token was made again from its JSON"),
        (
            ("list[Card] = []", "tuple[Card, ...] = ()"),
            "the field cards was made again from its JSON",
        ),
    ],
)
def test_what_does_not_come_back_exactly_is_named(edit, note):
    assert fitted(edit).notes == [note]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("score: int", "points: int"), "lost the field score and gained points"),
        (("rank: int", "value: int = 0"), "lost the field rank and gained value"),
        (("# card", "\n    colour: str"), "the field cards"),
        (("score: int = 0", "score: str = ''"), "the field score"),
        (('"h"', '"hearts"'), "the field suits"),
    ],
)
def test_an_edit_that_would_lose_data_does_not_fit(edit, cause):
    with pytest.raises(Misfit, match=cause):
        fitted(edit)


def test_a_snapshot_and_a_digest_of_store_format_3_are_read():
    position = fit(FIRST, REFEREE.opening(), json.loads(FORMAT_3)).position
    assert snapshots.capture(FIRST, position) == STORED
    assert old_snapshots.digest(position) == DIGEST


DIGEST = "08eed20d03411224"
FORMAT_3 = """
{"seat_count":2, "step":0, "transient_draws":0, "turns":0, "now":0, "turn_began":0, "last_tick":0,
"is_turn_secret":false, "used_chance":false, "playing":[0,1], "dropped":[], "on_turn":[0],
"banks":[], "timers":[], "state":["tuple",["dict", "cards",["list",["Card",
"__pydantic_extra__",null, "__pydantic_private__",["dict", "_seen",3], "rank",7]], "top",["=",2],
"at",["dict",["tuple",1,2],["Point",4]], "suits",["SortedSet",["Suit", "h"]], "token",["Token",
"size",5], "pile",["Pile[int]", "__pydantic_extra__",null, "__pydantic_private__",null,
"items",["list",6]], "last",["deque",2], "board",["Grid", "cells",["list",null,5], "height",1,
"width",2], "score",5],["dict", "_turns",["=",8]]]}
"""
