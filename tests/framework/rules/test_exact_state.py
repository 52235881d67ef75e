"""A refusal, an undo or a restart never changes what has happened."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from random import Random
from typing import Annotated, Any, NamedTuple

import pytest
from pydantic import BaseModel, ConfigDict, Field, computed_field, field_serializer
from pydantic_core import to_jsonable_python

from gameserver import Action, AsJson, Game, Grid, IllegalMove, action
from gameserver.framework.rules import queries, snapshots
from gameserver.framework.rules.entries import OPENING
from gameserver.framework.rules.fitting import fit
from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Rules
from gameserver.testing import Match, RuleError, check
from tests.support.games import Adding
from tests.support.needs import ROOT


class Piece(BaseModel):
    x: float = 0.0
    marks: set[str] = set()


class King(Piece):
    has_moved: bool = False


class Suit(Enum):
    HEARTS = "h"


class Point(NamedTuple):
    x: int
    y: int


@dataclass(slots=True)
class Pile:
    cards: list[int]


class Abacus:
    """As another library's class would be."""

    def __init__(self, beads=()):
        self.beads = list(beads)


class Box(Game):
    name = "box"
    seats = ("first", "second")

    bag: set[int] = set()
    words: dict[int, set[str]] = {}
    taken: list[Any] = []
    pieces: list[Piece] = []
    last: deque[int] = deque()
    abacus: Annotated[Abacus, AsJson(lambda it: it.beads, Abacus)] = Abacus()

    def setup(self, table):
        self.bag = set(range(100))
        self.bag -= set(range(100)) - {3, 40, 65, 98}
        self.words = {0: set("abcdefghij")}
        self.last = deque(maxlen=2)
        self.pieces = [King()]

    @action
    def take(self, turn, refuse: bool = False):
        self.taken += [self.bag.pop(), turn.random.choice(list(self.words[0] - {"a"}))]
        self.last.append(len(self.taken))
        self.abacus.beads.append(1)
        if refuse:
            raise IllegalMove("No.")

    @action
    def place(self, turn, piece: Piece):
        self.pieces.append(piece)


def start(game, **terms):
    return Referee.start(Rules(game), game().options, "seed", 2, **terms)


def three_takes():
    referee = start(Box)
    return referee, [referee.play(n % 2, [Action("take", {})]) for n in range(3)]


def test_a_refusal_and_a_replay_leave_sets_and_deques_as_they_were():
    opening = OPENING.validate_json(OPENING.dump_json(start(Box).opening()))
    referee, entries = three_takes()
    before = referee.state()
    with pytest.raises(IllegalMove):
        referee.play(1, [Action("take", {"refuse": True})])
    assert referee.state() == Referee.replay(referee.rules, opening, entries).state() == before
    assert (before["taken"][::2], before["last"], before["abacus"]) == (
        [3, 40, 65],
        [4, 6],
        [1] * 3,
    )


def test_a_set_of_strings_has_the_same_order_in_every_process():
    code = f"from {__name__} import *; print(three_takes()[0].game.taken)"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        ).decode()
        for seed in "12"
    }
    assert printed == {f"{three_takes()[0].game.taken}\n"}


def test_a_view_has_the_fields_of_a_subclass():
    assert Match(Box).view()["pieces"] == [{"x": 0, "marks": [], "has_moved": False}]


def test_infinity_inside_a_model_is_refused():
    with pytest.raises(IllegalMove, match="too large"):
        start(Box).play(0, [Action("place", {"piece": json.loads('{"x": 1e999}')})])


def test_a_snapshot_keeps_types_order_and_shared_lists():
    referee, _ = three_takes()
    shared = [1, 2.0, True, float("inf"), "\ud800", 10**30, 2**9000]
    tallies = [defaultdict(list, {(1, 2): shared}), Counter("ba"), Fraction(1, 3), b"x"]
    referee.game.taken = [shared, Pile(shared), Suit.HEARTS, Point(1, 2), *tallies]
    opening = start(Box).opening()
    stored = json.loads(json.dumps(snapshots.capture(referee.rules, referee.position)))
    twin = fit(referee.rules, opening, stored).position.game
    assert repr(twin.taken) == repr(referee.game.taken)
    assert twin.taken[0] is twin.taken[1].cards is twin.taken[4][1, 2]
    assert (twin.last.maxlen, type(twin.pieces[0]), twin.abacus.beads) == (2, King, [1, 1, 1])


def test_a_state_that_cannot_be_written_exactly_is_named():
    referee = start(Box)
    referee.game.taken = [Random()]
    assert snapshots.inexact_fields(snapshots.capture(referee.rules, referee.position)) == ["taken"]


def test_a_librarys_object_is_refused_with_the_way_to_keep_it():
    with pytest.raises(TypeError, match=r"cannot hold .*Abacus.*AsJson"):

        class Bare(Adding):
            abacus: Abacus = Abacus()

    class Allowed(Adding):
        model_config = ConfigDict(arbitrary_types_allowed=True)

        abacus: Abacus = Abacus()

    with pytest.raises(AssertionError, match=r"abacus cannot be stored.*AsJson"):
        check(Allowed)


def test_a_view_that_cannot_be_drawn_is_reported():
    class Undrawn(Adding):
        def view(self, seat):
            return {}

        def drawing(self, seat):
            return None

    with pytest.raises(RuleError, match="view gives a dict, which has no drawing"):
        Match(Undrawn).drawing()


class Rolling(Adding):
    @action(when="always", lasting=True)
    def roll(self, turn):
        self.added.append(turn.random.randrange(10**9))

    @action(transient=True)
    def wave(self, turn):
        self.added.append(turn.random.randrange(10**9))


@pytest.mark.parametrize(("edition", "different"), [(1, 1), (2, 6)])
def test_every_draw_is_independent_but_in_matches_of_the_first_edition(edition, different):
    referee = start(Rolling, lasting=[(0, Action("roll", {}))] * 3, edition=edition)
    for name in "wave", "wave", "roll":
        referee.play(0, [Action(name, {})])
    assert len(set(referee.game.added)) == different


class Masked(BaseModel):
    pin: int = 1234
    unseen: int = Field(default=0, exclude=True)

    @field_serializer("pin")
    def _mask(self, pin):
        return "****"

    @computed_field
    def digits(self) -> int:
        return 4


@pytest.mark.parametrize(
    "value",
    [Masked(), King(marks={"a"}), Pile([1]), Point(1, 2), Suit.HEARTS, Grid.empty(2, 1), b"x"],
    ids=repr,
)
def test_a_view_is_what_pydantic_would_write(value):
    class Showing(Adding):
        anything: Any = None
        unseen: int = Field(default=0, exclude=True)

    match = Match(Showing)
    match.game.anything = {1: [value], (1, 2): value, Suit.HEARTS: None, None: 1.5}
    assert match.view() == queries.dump(match.game)
    assert match.view()["anything"]["1"] == [to_jsonable_python(value)]
