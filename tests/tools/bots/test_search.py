from random import Random
from typing import Annotated

from pydantic import Field

from gameserver import Game, IllegalMove, Turn, action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.tools.bots.search import search
from tests.support.examples import ConnectFour


def start(game):
    rules = Rules(game)
    return Referee.start(rules, rules.default_options, "", 2)


def searcher_wins(seed):
    referee, random, searcher = start(ConnectFour), Random(seed), seed % 2
    while referee.position.outcome is None:
        [seat] = referee.position.on_turn
        if seat == searcher:
            move = search(referee, seat, random, playouts=50)
        else:
            move = random.choice(referee.legal_actions(seat))
        referee.play(seat, [move])
    return referee.position.outcome.winner == searcher


def test_tree_search_beats_random_play_in_18_of_20_games_of_connect_four():
    assert sum(map(searcher_wins, range(20))) >= 18


class FollowTheDie(Game):
    """Only the face that shows may be called, so most candidates are refused."""

    name = "die"
    seats = ("a", "b")

    face: int = 1
    calls: int = 0

    @action
    def call(self, turn: Turn, face: Annotated[int, Field(ge=1, le=6)], fold: bool) -> None:
        if face != self.face:
            raise IllegalMove("Another face shows.")
        self.face = turn.random.randint(1, 6)
        self.calls += 1
        if fold and self.calls == 1:
            turn.lose()
        elif self.calls == 8:
            turn.draw()


def test_tree_search_plays_a_game_of_chance_and_leaves_the_position_alone():
    referee = start(FollowTheDie)
    assert search(referee, 0, Random(0), playouts=50).args == {"face": 1, "fold": False}
    assert referee.game.calls == 0
