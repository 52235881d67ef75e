from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from pydantic import BaseModel, Field, create_model
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from gameserver import Game, Grid, action
from gameserver.games.paper_soccer import PaperSoccer
from gameserver.pettingzoo import env
from gameserver.tools.bots.policy import Situation
from tests.support.examples import ConnectFour, Whist
from tests.support.training import allowed, play, started

Suit = Literal["club", "heart"]


class Mood(Enum):
    CALM = 1
    WILD = 2


@dataclass
class Piece:
    suit: Suit
    height: float


class Tree(BaseModel):
    branches: list["Tree"] = []


class Brief(Game):
    name = "brief"
    seats = ("a", "b")

    @action
    def end(self, turn):
        turn.win()


def holding(kind, default):
    return env(create_model("Holder", __base__=Brief, it=(kind, default)))


def encoded(game, value):
    situation = Situation(0, {"it": to_jsonable_python(value)}, (), None, (), {})
    return game.encode(situation)["observation"][game.layout["view.it"]].tolist()


@pytest.mark.parametrize(
    ("kind", "default", "value", "numbers"),
    [
        (int, 0, -7, [-7]),
        (bool, False, True, [1]),
        (Suit, "club", "heart", [0, 1]),
        (Suit | None, None, None, [0, 0, 1]),
        (Mood, Mood.CALM, Mood.WILD, [0, 1]),
        (int | None, None, 0, [1, 0, 0]),
        (int | None, None, None, [0, 0, 1]),
        (tuple[int, Suit], (0, "club"), (3, "heart"), [3, 0, 1]),
        (Piece | None, None, Piece("club", 0.5), [1, 1, 0, 0.5, 0]),
        (set[Suit], set(), {"heart"}, [0, 1]),
        (set[Annotated[int, Field(ge=1, le=3)]], set(), {1, 3}, [1, 0, 1]),
        (
            Annotated[list[Suit], Field(max_length=3)],
            [],
            ["heart", "club", "heart"],
            [1, 2, 1, 0.5, 1],
        ),
        (Annotated[list[int], Field(max_length=3)], [], [5, 0], [2, 5, 0, 0]),
        (dict[Suit, int], {}, {"heart": 0}, [0, 0, 1, 0]),
        (dict[int, bool], {0: True}, {1: True}, [0, 0, 1, 1]),
        (Annotated[str, Field(max_length=2)], "", "\0", [1, 0, 0]),
    ],
)
def test_a_type_has_its_numbers(kind, default, value, numbers):
    assert encoded(holding(kind, default), value) == numbers


@pytest.mark.parametrize(
    ("kind", "default", "values"),
    [
        (str, "", ["", "a", "b", "ab", "ba", "é"]),
        (dict[str, int], {}, [{}, {"a": 0}, {"b": 0}, {"a": 1}, {"a": 0, "b": 0}]),
        (list[Suit], [], [[], ["club"], ["club", "heart"], ["heart", "club"]]),
        (list[list[int]], [], [[], [[]], [[0]], [[], [0]], [[0], []]]),
        (int | str | Piece, 0, [0, "", "0", Piece("club", 0), Piece("heart", 0)]),
        (Grid, Grid(2, 1, [9, None]), [Grid(2, 1, it) for it in ([9, 0], [9, None], [8, 0])]),
    ],
)
def test_different_values_never_look_the_same(kind, default, values):
    game = holding(kind, default)
    assert len({tuple(encoded(game, each)) for each in values}) == len(values)


@pytest.mark.parametrize(
    ("kind", "default", "value", "words"),
    [
        (list[int], [], [0] * 9, "has a length of 9, and room for 8. Declare its limit"),
        (int, 0, 2**24 + 1, "a float32 cannot hold"),
        (int, 0, "5", "does not fit its declared type"),
        (Suit, "club", "spade", "not one of its known values"),
        (Piece, Piece("club", 0), {"suit": "club", "height": 0, "more": 1}, "does not fit"),
        (Grid, Grid.empty(1, 1), Grid(1, 1, [5]), "holds 5, which is not a seat"),
        (Grid, Grid.empty(1, 1), Grid.empty(2, 1), "is no longer 1 by 1"),
    ],
)
def test_a_value_that_does_not_fit_is_named(kind, default, value, words):
    game = holding(kind, default)
    with pytest.raises(ValueError, match=f"view.it .*{words}.* an observe= function"):
        encoded(game, value)


@pytest.mark.parametrize(
    ("kind", "default", "words"),
    [
        (Any, None, "view.it has no declared type"),
        (list, [], r"view.it\[\] has no declared type"),
        (dict, {}, "view.it does not declare the type of its values"),
        (Tree, Tree(), "has a type that holds itself"),
        (Annotated[list[int], Field(max_length=10**7)], [], "would have 10,000,003 numbers"),
    ],
)
def test_a_type_that_cannot_be_encoded_points_to_observe(kind, default, words):
    with pytest.raises(ValueError, match=f"{words}.* an observe= function"):
        holding(kind, default)


def part(game, seat, name):
    return game.observe(f"player_{seat}")["observation"][game.layout[name]]


def test_a_grid_has_the_observers_plane_first():
    game = started(ConnectFour)
    play(game, 3)
    for seat in 0, 1:
        planes = part(game, seat, "view.board").reshape(2, 6, 7)
        assert (planes.sum(), planes[seat, 5, 3]) == (1, 1)
        assert part(game, seat, "seat").tolist() == [seat == 0, seat == 1]


def test_a_hand_of_texts_is_counted_by_the_cards_that_actions_take():
    game = started(Whist)
    own, other, _ = part(game, 0, "view.hands")[1:].reshape(3, -1)
    assert own[:53].nonzero()[0].tolist() == [game.index_of(each) for each in allowed(game)]
    assert other[:53].tolist() == [0] * 52 + [7]


def test_paper_soccer_has_room_for_every_edge_and_point_of_its_pitch():
    game = env(PaperSoccer)
    used = {f"{x},{y}": 255 for x in range(-6, 7) for y in range(-4, 5)}
    view = {"ball": [0, 0], "path": [[0, 1, 1]] * 4 * len(used), "used": used}
    observation = game.encode(Situation(0, view, (), None, (), {}))["observation"]
    assert observation[game.layout["view.path"]][0] == len(view["path"])


class Shown(TypedDict):
    mine: int


class Typed(Brief):
    def view(self, seat) -> Shown:
        return {"mine": 5 + seat}


class Untyped(Brief):
    def view(self, seat):
        return {"mine": 5}


class Hidden(Brief):
    number: int = 3
    suit: Suit = "club"

    def view(self, seat):
        return self.model_copy(update={"number": None, "suit": "?"}) if seat else self


def test_a_view_that_is_a_dict_is_read_by_its_annotation():
    assert part(started(Typed), 1, "view.mine").tolist() == [6]
    with pytest.raises(ValueError, match="view has no declared type"):
        env(Untyped)


def test_a_view_may_hide_a_value_behind_one_that_its_type_lacks():
    game = started(Hidden)
    assert part(game, 0, "view").tolist() == [1, 3, 0, 1, 0, 0]
    assert part(game, 1, "view").tolist() == [0, 0, 1, 0, 0, 1]
