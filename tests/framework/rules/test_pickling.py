import pickle
from typing import Generic, TypeVar

import pytest
from pydantic import BaseModel

from gameserver import Game, IllegalMove, Turn, action
from gameserver.testing import Match, check

T = TypeVar("T")


class Pile(BaseModel, Generic[T]):
    cards: list[T] = []


class Piling(Game):
    name = "piling"
    seats = ("a", "b")

    pile: Pile[int] = Pile[int]()
    piles: Pile[Pile[str]] = Pile[Pile[str]](cards=[Pile[str]()])

    @action
    def put(self, turn: Turn, refuse: bool) -> None:
        self.pile.cards.append(turn.seat)
        if refuse:
            raise IllegalMove("No.")
        if len(self.pile.cards) == 3:
            turn.win()


def test_a_generic_model_comes_back_after_a_refusal():
    match = Match(Piling)
    match.play("put", False)
    with pytest.raises(IllegalMove):
        match.play("put", True)
    for game in match.game, pickle.loads(pickle.dumps(match)).game:
        assert (type(game.pile), game.pile.cards) == (Pile[int], [0])
        assert type(game.piles.cards[0]) is Pile[str]


def test_a_game_with_a_generic_model_passes_check():
    check(Piling, matches=2)
