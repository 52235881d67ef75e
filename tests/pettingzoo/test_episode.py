from typing import Annotated, Literal

import pytest
from pydantic import Field

from gameserver import Action, CallFailed, Game, IllegalMove, Question, action
from gameserver.pettingzoo import env
from gameserver.tools.bots.policy import Situation
from tests.support.examples import ConnectFour, RockPaperScissors, Werewolf, Whist
from tests.support.training import allowed, play, seen_by, started


def answer(value):
    return Action("answer", {"value": value})


def rewards(game):
    assert all(game.terminations.values())
    return list(game.rewards.values())


# Secrets


class Dealt(Whist):
    def setup(self, table):
        rest = table.random.sample(["2H", "3H", "4S", "5S", "6D", "7D"], 4)
        self.hands, self.tricks_won = [["AC", "KC"], rest[:2], rest[2:]], [0] * 3


def test_the_cards_of_others_change_nothing_that_a_seat_observes():
    game, own, other = env(Dealt), set(), set()
    for seed in range(5):
        game.reset(seed=seed)
        own.add(repr(seen_by(game, 0)))
        other.add(repr(seen_by(game, 1)))
        assert not any(seen_by(game, 1)["action_mask"])
    assert len(own) == 1 < len(other)


class OpenSigns(RockPaperScissors):
    view = Game.view


@pytest.mark.parametrize("rules", [RockPaperScissors, OpenSigns])
def test_nobody_sees_a_pending_move_of_a_simultaneous_round(rules):
    game, during, after = env(rules), set(), set()
    for sign in range(3):
        game.reset()
        assert play(game, sign) == [0]
        during.add(repr(seen_by(game, 1)))
        assert play(game, 0) == [1]
        after.add(repr(seen_by(game, 1)))
    assert (len(during), len(after)) == (1, 3)


class Sneak(Game):
    """The thief takes secret steps, and the guard may shout at any time."""

    name = "sneak"
    seats = ("thief", "guard")

    shouts: int = 0

    def setup(self, table):
        table.pass_to(0)

    def view(self, seat):
        return self

    @action
    def step(self, turn, is_last: bool):
        turn.pass_to(1, public=True) if is_last else turn.keep()

    @action(off_turn=True, public=True)
    def shout(self, turn):
        if turn.seat == 0:
            raise IllegalMove("Be quiet.")
        self.shouts += 1


STEP, LAST_STEP = (Action("step", {"is_last": each}) for each in (False, True))
SHOUT = Action("shout", {})


def test_a_seat_cannot_count_secret_steps_by_its_chances_to_act():
    game = started(Sneak)
    assert allowed(game) == [SHOUT, None]
    assert play(game, SHOUT, "wait", STEP, STEP, STEP, LAST_STEP) == [1, 1, 0, 0, 0, 0]
    assert (game.agent_selection, allowed(game)) == ("player_1", [SHOUT, STEP, LAST_STEP])


def test_moves_out_of_turn_cannot_hold_up_the_turn_for_ever():
    assert play(started(Sneak), *[SHOUT] * 32, STEP) == [1] * 32 + [0]


# Rewards


class Scores(Game):
    name = "scores"
    seats = range(1, 5)

    scores: list[int] = []

    @action
    def score(self, turn, points: Annotated[int, Field(ge=0, le=3)]):
        self.scores.append(points)
        if len(self.scores) == turn.seat_count:
            turn.finish(self.scores)


class Partners(Scores):
    def team_of(self, seat):
        return seat % 2


class Together(Scores):
    def team_of(self, seat):
        return "all"


@pytest.mark.parametrize(
    ("rules", "scores", "expected"),
    [
        (Scores, [1], [1]),
        (Scores, [1, 2], [-1, 1]),
        (Scores, [2, 2], [0, 0]),
        (Scores, [3, 1, 2], [1, -1, 0]),
        (Scores, [3, 1, 1], [1, -0.5, -0.5]),
        (Partners, [0, 2, 3, 2], [1, -1, 1, -1]),
        (Together, [0, 2, 3], [1, 1, 1]),
    ],
)
def test_rewards_follow_ranks_and_a_team_shares_one(rules, scores, expected):
    game = started(rules, players=len(scores))
    play(game, *scores)
    assert rewards(game) == expected


def test_each_agent_gets_its_reward_from_last():
    game = started(ConnectFour)
    play(game, 0, 1, 0, 1, 0, 1, 0)
    told = {}
    for agent in game.agent_iter():
        told[agent] = game.last()[1:3]
        game.step(None)
    assert told == {"player_0": (1, True), "player_1": (-1, True)}
    assert game.outcome.winner == 0


class Duel(Partners):
    @action
    def score(self, turn, wins: bool):
        turn.win() if wins else turn.lose()


def test_a_seat_that_is_out_is_passed_over_and_still_wins_with_its_team():
    game = started(Duel, players=4)
    assert play(game, 0, 0, 1) == [0, 1, 2]
    assert rewards(game) == [1, -1, 1, -1]


# Time


class Bids(Game):
    """Anyone may raise until the hammer falls."""

    name = "bids"
    seats = ("a", "b")

    leader: int | None = None

    def setup(self, table):
        table.pass_to()
        table.set_timer("hammer", 10)

    @action(off_turn=True)
    def bid(self, turn):
        if self.leader == turn.seat:
            raise IllegalMove("You lead.")
        self.leader = turn.seat

    def on_timer(self, table, name):
        table.award([] if self.leader is None else self.leader)


def test_a_timer_fires_once_everyone_waits_and_a_bid_wakes_those_who_did():
    game, bid = started(Bids), Action("bid", {})
    assert play(game, "wait", bid, bid, bid, "wait") == [0, 1, 0, 1, 0]
    assert rewards(game) == [-1, 1]


class Fuse(Game):
    name = "fuse"
    seats = ("a", "b")

    def setup(self, table):
        table.set_timer("bang", 1)

    @action
    def hand_on(self, turn): ...

    def on_timer(self, table, name):
        table.eliminate(table.on_turn[0])


def test_moves_take_no_time_and_a_seat_on_turn_may_wait_for_a_timer():
    game = started(Fuse)
    assert play(game, 0, 0, 0, "wait") == [0, 1, 0, 1]
    assert rewards(game) == [1, -1]


class Stuck(Scores):
    @action
    def score(self, turn):
        turn.pass_to()


def test_a_match_that_cannot_go_on_is_truncated():
    game = started(Stuck, players=2)
    game.step(0)
    assert game.last()[1:4] == (0, False, True)


class Village(Werewolf):
    @action(off_turn=True)
    def attack(self, turn, target: Literal[0, 1, 2, 3, 4]):
        super().attack(turn, target)

    @action(off_turn=True)
    def look(self, turn, target: Literal[0, 1, 2, 3, 4]):
        super().look(turn, target)

    @action(off_turn=True, public=True)
    def vote(self, turn, target: Literal[0, 1, 2, 3, 4]):
        super().vote(turn, target)


def test_werewolf_with_bounded_targets_ends_with_a_reward_for_each_team():
    game = started(Village)
    while game.outcome is None:
        game.last()
        play(game, allowed(game)[0])
    assert sorted(rewards(game)) in ([-1, -1, -1, -1, 1], [-1, 1, 1, 1, 1])


# Questions


class Quiz(Game):
    name = "quiz"
    seats = ("host", "guest")

    @action
    async def quiz(self, turn, choices: Literal["words", "pairs", "none"]):
        values = {"words": ["no", "yes", "maybe"], "pairs": [(1, 2), (3, 4)], "none": ["no"]}
        given = await turn.ask(1, "Well?", values[choices], default="silence")
        if given == "no":
            raise IllegalMove("Not that.")
        turn.award(1, repr(given))


def test_a_question_goes_to_its_seat_alone_with_its_choices():
    game, observed = env(Quiz), []
    for index in 0, 1:
        game.reset()
        game.step(index)
        observed.append([seen_by(game, seat)["observation"] for seat in (0, 1)])
    assert observed[0][0] == observed[1][0]
    assert observed[0][1] != observed[1][1]
    assert allowed(game) == [answer([1, 2]), answer([3, 4])]
    assert play(game, answer([3, 4])) == [1]
    assert game.outcome.note == "(3, 4)"


def test_a_refused_answer_leaves_the_mask_only_once_it_was_tried():
    game = started(Quiz)
    game.step(0)
    assert allowed(game) == [answer("no"), answer("yes"), answer("maybe")]
    play(game, answer("no"))
    assert allowed(game) == [answer("yes"), answer("maybe")]

    question = Question("Well?", ("no", "yes", "maybe"))
    situation = Situation(1, {}, tuple(allowed(game)), None, (), {}, question, (answer("no"),))
    other = env(Quiz)
    assert {k: v.tolist() for k, v in other.encode(situation).items()} == seen_by(game, 1)
    assert other.action_of(4, situation) == answer("yes")


def test_when_every_answer_is_refused_the_default_is_taken():
    game = started(Quiz)
    play(game, 2, answer("no"))
    assert game.outcome.note == "'silence'"


def test_a_question_with_too_many_choices_says_what_to_give():
    game = started(Quiz, answers=2, observe=lambda view, seat: [seat])
    game.step(0)
    with pytest.raises(ValueError, match="answers=3 or more"):
        game.last()


def test_an_observe_function_may_take_the_question():
    game = started(
        Quiz, observe=lambda view, seat, question: [len(question.text) if question else 0]
    )
    game.step(0)
    assert [seen_by(game, seat)["observation"] for seat in (0, 1)] == [[0], [5]]


class Sealed(Game):
    name = "sealed"
    seats = ("a", "b")

    @action
    async def sell(self, turn):
        bid = Annotated[int, Field(ge=0, le=2)]
        bids = await turn.ask_all(dict.fromkeys(turn.playing, bid), "Your bid?")
        try:
            await turn.call(print)
        except CallFailed:
            turn.finish([bids[0], bids[1]])


def test_answers_to_ask_all_are_unseen_by_the_others_and_a_call_fails():
    game, observed = env(Sealed), set()
    for bid, expected in enumerate([[-1, 1], [0, 0], [1, -1]]):
        game.reset()
        play(game, 0, answer(bid))
        observed.add(repr(seen_by(game, 1)))
        assert play(game, answer(1)) == [1]
        assert rewards(game) == expected
    assert len(observed) == 1
