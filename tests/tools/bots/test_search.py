from random import Random
from typing import Annotated

import pytest
from pydantic import Field

from gameserver import Action, Game, IllegalMove, Turn, action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.games.gomoku import Gomoku
from gameserver.games.paper_soccer import PaperSoccer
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


def gomoku(*points):
    referee = start(Gomoku)
    for x, y in points:
        referee.play(referee.position.on_turn[0], [Action("place", {"x": x, "y": y})])
    return referee


def chosen(referee, playouts, seed=0, **times):
    action = search(referee, referee.position.on_turn[0], Random(seed), playouts, **times)
    return tuple(action.args.values())


FOUR_EACH = (0, 0), (3, 9), (1, 0), (4, 9), (2, 0), (5, 9), (3, 0), (6, 9)


@pytest.mark.parametrize("times", [{}, {"seconds": 0}])
def test_it_takes_a_win_and_blocks_a_four_with_no_playouts_to_speak_of(times):
    assert chosen(gomoku(*FOUR_EACH), 1, **times) == (4, 0)
    assert chosen(gomoku(*FOUR_EACH[:-1]), 1, **times) == (4, 0)


def test_it_stops_an_open_three_and_makes_its_own_into_an_open_four():
    three = (6, 7), (0, 0), (7, 7), (0, 14), (8, 7)
    assert chosen(gomoku(*three), 200) in [(5, 7), (9, 7)]
    assert chosen(gomoku(*three, (14, 0)), 200) in [(5, 7), (9, 7)]


def can_score(referee, seat, steps=3):
    """By trying every path of so many steps."""
    if seat not in referee.position.on_turn or not steps:
        return referee.position.outcome is not None and referee.position.outcome.winner == seat
    for step in referee.legal_actions(seat):
        (twin := referee.copy()).play(seat, [step])
        if can_score(twin, seat, steps - 1):
            return True
    return False


def test_it_finds_a_win_that_takes_several_steps_of_one_turn():
    long_wins = 0
    for seed in range(8):
        referee, random = start(PaperSoccer), Random(seed)
        while referee.position.on_turn and not can_score(
            referee, seat := referee.position.on_turn[0]
        ):
            referee.play(seat, [random.choice(referee.legal_actions(seat))])
        if before := referee.position.on_turn and len(referee.game.path):
            while seat in referee.position.on_turn:
                referee.play(seat, [search(referee, seat, random, playouts=1)])
            assert referee.position.outcome.winner == seat
            long_wins += len(referee.game.path) > before + 1
    assert long_wins >= 2


class Greed(Game):
    """It never ends, so only its hint tells good moves from bad."""

    name = "greed"
    seats = ("a", "b")
    lead: int = 0

    @action
    def take(self, turn: Turn, coins: Annotated[int, Field(ge=1, le=5)]) -> None:
        self.lead += -coins if turn.seat else coins

    @action(off_turn=True)
    def complain(self, turn: Turn) -> None:
        pass

    def estimate(self, seat: int) -> float:
        return 1 / (1 + 2 ** (self.lead if seat else -self.lead))


def test_it_follows_a_hint_and_leaves_actions_out_of_turn_alone():
    assert {chosen(start(Greed), 150, seed) for seed in range(3)} == {(5,)}


def test_the_same_seed_and_playouts_give_the_same_move():
    assert len({chosen(gomoku((7, 7)), 20, seed=4) for _ in range(2)}) == 1
