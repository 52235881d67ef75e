from random import Random

from gameserver import Game, IllegalMove, action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.tools.authoring import moves


class Quiet(Game):
    name = "quiet"
    seats = ("one", "other")

    def setup(self, table):
        table.pass_to()
        table.set_timer("end", 1)

    @action(off_turn=True)
    def shout(self, turn, word: str):
        raise IllegalMove("Not now.")

    def on_timer(self, table, name):
        table.draw()


def test_few_guesses_are_spent_on_a_seat_that_need_not_act():
    rules, tried = Rules(Quiet), []
    referee = Referee.start(rules, rules.default_options, "", 2)
    assert moves.Players(Random(0)).advance(
        referee, lambda it: (tried.append(it), moves.take(referee, it))
    )
    assert 1 < len(tried) < 100
    assert referee.position.outcome.reason == "draw"
