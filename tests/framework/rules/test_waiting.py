"""Rules that await their players and their author's own functions."""

import asyncio
import copy
import pickle
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator

from gameserver import Action, Game, IllegalMove, Question, TimeControl, action
from gameserver.protocol import Rules
from gameserver.testing import Match, Reason, RuleError
from tests.support.raids import CALLS, Raids, load_gold


def test_a_rule_asks_each_seat_in_turn_and_then_passes_the_turn():
    a, b, c = (match := Match(Raids, 3)).seats
    a.raid()
    assert (match.on_turn, a.question) == ((b,), None)
    assert b.question == Question("Discard which card?", (11, 12, 13))
    assert b.legal_actions() == [Action("answer", {"value": n}) for n in (11, 12, 13)]
    b.answer(12)
    c.answer(21)
    assert (match.on_turn, b.question, match.game.raids) == ((b,), None, [0])
    assert [each.name for each in b.events()] == ["raid", "draw"]
    assert [each.text for each in match.events()] == ["A raid!"]


def test_meanwhile_only_a_listed_answer_of_that_seat_is_taken():
    a, b = (match := Match(Raids)).seats
    with pytest.raises(IllegalMove, match="Nobody is asking"):
        a.answer(1)
    a.raid()
    for seat, move, why in (a, "raid", "not your turn"), (b, "sort", "Answer first"):
        with pytest.raises(IllegalMove, match=why):
            match.act(seat, move)
    for wrong in 1, "11", None, [11]:
        with pytest.raises(IllegalMove, match="not one of the choices"):
            b.answer(wrong)


def test_a_refusal_after_an_await_takes_back_only_the_last_answer():
    a, b, c = (match := Match(Raids, 3)).seats
    match.game.hands[1], match.game.hands[2] = [7], [13, 14]
    a.raid()
    b.answer(7)
    hands = copy.deepcopy(match.game.hands)
    with pytest.raises(IllegalMove, match="cursed"):
        c.answer(13)
    assert (match.game.hands, c.question.choices) == (hands, (13, 14))
    c.answer(14)
    assert match.game.raids == [0]


def test_only_the_asked_seats_clock_runs_and_the_owner_goes_on_with_its_time():
    time = TimeControl(bank=100, increment=1)
    a, b = (match := Match(Raids, time_control=time, calls={load_gold: {"gold": 5}})).seats
    match.wait(10)
    a.haggle()
    match.wait(2)
    a.answer(1)
    match.wait(30)
    b.answer(2)
    match.wait(3)
    a.answer(1)
    assert (match.on_turn, a.time_left(), b.time_left(), match.game.gold) == ((a,), 85, 68, 8)
    match.wait(5)
    a.raid()
    b.answer(11)
    assert a.time_left() == 81


def test_a_seat_that_runs_out_of_time_answers_the_default_and_plays_on():
    a, b = (match := Match(Raids, time_control=TimeControl(per_move=20))).seats
    a.raid()
    match.wait(21)
    assert (match.game.hands[1][:2], match.playing, match.on_turn) == ([12, 13], (a, b), (b,))


def test_one_who_leaves_answers_the_default_and_on_leave_comes_after_the_rule():
    a, b, c, d = (match := Match(Raids, 4)).seats
    a.raid()
    match.leave(c)
    match.leave(b)
    assert (match.on_turn, match.playing, match.game.left) == ((d,), (a, d), [])
    d.answer(31)
    assert [hand[:2] for hand in match.game.hands[1:]] == [[12, 13], [22, 23], [32, 33]]
    assert (match.game.left, match.on_turn, match.outcome) == ([2, 1], (d,), None)


@pytest.mark.parametrize("leaver", [0, 1])
def test_a_departure_that_ends_the_match_ends_it_at_once(leaver):
    (match := Match(Raids)).play("raid")
    match.leave(leaver, Reason.RESIGNED)
    assert (match.winner, match.outcome.reason) == (1 - leaver, Reason.RESIGNED)


@pytest.mark.parametrize(("result", "gold"), [({"gold": 7}, 7), (OSError(), -1)])
def test_a_test_supplies_a_calls_result_and_no_real_call_is_made(result, gold):
    CALLS.clear()
    a, b = (match := Match(Raids, identities=["ada"])).seats
    a.haggle()
    a.answer(0), b.answer(0)
    assert (match.call.args, match.on_turn) == (("ada",), ())
    match.finish_call(result)
    assert (match.game.gold, CALLS) == (gold, [])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_match_is_copied_while_it_waits(duplicate):
    (match := Match(Raids, 3)).play("raid")
    match.play("answer", 11)
    (twin := duplicate(match)).play("answer", 22)
    assert (twin.game.raids, match.game.raids) == ([0], [])
    match.play("answer", 22)
    assert twin.game.hands == match.game.hands


def test_steps_that_the_rules_allow_are_taken_back_one_by_one():
    a, b = (match := Match(Raids)).seats
    a.sort(), a.sort()
    with pytest.raises(IllegalMove):
        b.undo()
    a.undo()
    assert (match.game.hands[0], len(a.events())) == ([3, 2, 1], 1)
    a.undo()
    with pytest.raises(IllegalMove):
        a.undo()


def game(**members):
    body = {"name": "g", "seats": range(2, 3), "__module__": __name__, **members}
    return type("G", (Game,), {"go": action(lambda self, turn: None)} | body)


def test_no_step_that_used_chance_or_waited_can_be_taken_back():
    def roll(self, turn):
        turn.random.random(), turn.keep(), turn.allow_undo()

    async def ask(self, turn):
        await turn.ask(0, "Sure?", bool)
        turn.keep(), turn.allow_undo()

    a, _ = Match(game(roll=action(roll), ask=action(ask))).seats
    for step in a.roll, lambda: (a.ask(), a.answer(True)):
        step()
        with pytest.raises(IllegalMove):
            a.undo()


class Suit(Enum):
    HEARTS = "h"
    SPADES = "s"


@pytest.mark.parametrize(
    ("choices", "given", "value", "default"),
    [
        ([(1, 2), (3, 4)], [3, 4], (3, 4), (1, 2)),
        ([0, 1, True], True, True, 0),
        ({"b", "a"}, "b", "b", "a"),
        (Suit, "s", Suit.SPADES, Suit.HEARTS),
        (list(Suit), "s", Suit.SPADES, Suit.HEARTS),
        (Literal["x", "y"], "y", "y", "x"),
        (dict[str, int], {"wool": 2}, {"wool": 2}, {}),
    ],
)
def test_the_rule_gets_its_own_value_for_an_answer(choices, given, value, default):
    got = []

    async def setup(self, table):
        named = {"default": {}} if default == {} else {}
        got.extend([await table.ask(seat, "?", choices, **named) for seat in (0, 1)])

    (match := Match(game(setup=setup))).play("answer", given)
    match.wait(301)
    assert repr(got) == repr([value, default])


def test_timers_and_ticks_wait_with_the_rule():
    async def setup(self, table):
        await table.ask(1, "Ready?", [True])

    def on_tick(self, table):
        table.emit("tick")

    match = Match(game(setup=setup, pace="realtime", tick_time=1, on_tick=on_tick))
    match.wait(5)
    assert match.events() == []
    match.play("answer", True)
    match.tick()
    assert (len(match.events()), match.on_turn) == (1, (0, 1))


def test_a_type_can_refuse_each_seats_own_answer_at_once():
    def even(number):
        if number % 2:
            raise IllegalMove("That is odd.")
        return number

    async def setup(self, table):
        await table.ask_all(dict.fromkeys((0, 1), Annotated[int, AfterValidator(even)]), "?")

    a, b = (match := Match(game(setup=setup))).seats
    with pytest.raises(IllegalMove, match="odd"):
        a.answer(1)
    b.answer(2)
    assert match.on_turn == (a,)


def test_a_timer_stands_still_while_a_rule_waits():
    async def ask(self, turn):
        turn.set_timer("late", 20)
        await turn.ask(1, "?", bool)

    match = Match(game(setup=lambda self, table: table.set_timer("early", 10), ask=action(ask)))
    match.wait(4)
    match.play("ask")
    match.wait(50)
    assert match.timers == {"early": 6}
    match.play("answer", True)
    assert match.timers == {"early": 6, "late": 20}


async def has_no_default(self, turn):
    turn.set_timer("x", await turn.ask(1, "?", int))


async def refuses_the_default(self, turn):
    if await turn.ask(1, "?", [0, 1]) == 0:
        raise IllegalMove("Not that.")


async def asks_on(self, turn):
    while await turn.ask(1, "?", [True, False]):
        pass


@pytest.mark.parametrize("place", ["go", "setup"])
@pytest.mark.parametrize(
    ("rule", "leaves"),
    [
        (has_no_default, False),
        (has_no_default, True),
        (refuses_the_default, False),
        (asks_on, True),
    ],
)
def test_a_seat_that_does_not_answer_loses_and_cannot_abort_the_match(place, rule, leaves):
    match = Match(game(**{place: action(rule) if place == "go" else copy_of(rule)}))
    if place == "go":
        match.play("go")
    match.leave(1) if leaves else match.wait(301)
    assert (match.winner, match.outcome.reason) == (0, Reason.LEFT if leaves else Reason.TIMEOUT)


def copy_of(rule):
    async def setup(self, table):
        await rule(self, table)

    return setup


def test_a_rule_that_asks_idle_players_for_ever_is_abandoned():
    (match := Match(game(go=action(asks_on)))).play("go")
    match.wait(10**6)
    assert match.outcome.reason is Reason.ABANDONED


@pytest.mark.parametrize("seat", [0, 1])
def test_asking_oneself_again_and_again_gains_no_time(seat):
    async def ponder(self, turn):
        await turn.ask(turn.seat, "?", bool)

    match = Match(game(go=action(off_turn=True)(ponder)), time_control=TimeControl(per_move=5))
    for _ in range(3):
        match.act(seat, "go")
        match.wait(1.5)
        match.act(seat, "answer", True)
    assert match.seats[seat].time_left() == 0.5


def test_a_set_that_a_rule_holds_is_still_the_states_after_an_await():
    class Bag(Game):
        name = "bag"
        seats = range(1, 2)
        bag: set[int] = set()

        async def setup(self, table):
            bag = self.bag = {1, 2}
            bag.remove(await table.ask(0, "?", bag))

    (match := Match(Bag)).play("answer", 1)
    assert match.game.bag == {2}


async def sleeps(self, table):
    await asyncio.sleep(1)


async def yields(self, table):
    await asyncio.sleep(0)


async def forgets(self, table):
    table.ask(0, "?", [1])


def is_plain(self, table):
    table.ask(0, "?", [1])


async def has_no_choices(self, table):
    await table.ask(0, "?", [])


async def calls_for_ever(self, table):
    while True:
        await table.call(print)


@pytest.mark.parametrize(
    ("setup", "why"),
    [
        (sleeps, r"test_waiting.py:\d+: .*may await only"),
        (yields, r"test_waiting.py:\d+: .*may await only"),
        (forgets, "must be awaited"),
        (is_plain, "must be awaited"),
        (has_no_choices, "from 1 to"),
        (calls_for_ever, "100 calls at most"),
    ],
)
def test_a_wrong_wait_is_a_clear_error(setup, why):
    with pytest.raises(RuleError, match=why):
        Match(game(setup=setup), calls={print: None})


@pytest.mark.parametrize(
    ("members", "why"),
    [
        ({"view": sleeps}, "view only looks"),
        ({"on_leave": sleeps, "pace": "realtime"}, "only setup may wait"),
        ({"setup": sleeps, "answer": action(lambda self, turn: None)}, "answer is taken"),
    ],
)
def test_a_rule_that_cannot_wait_is_refused_when_it_is_declared(members, why):
    with pytest.raises(TypeError, match=why):
        Rules(game(**members))


def test_a_long_turn_runs_each_part_of_its_rule_once():
    runs = []

    async def quiz(self, turn):
        for number in range(200):
            runs.append(await turn.ask(number % 2, "?", [number]))

    (match := Match(game(quiz=action(quiz)))).play("quiz")
    for number in range(200):
        match.play("answer", match.on_turn[0].legal_actions()[0].args["value"])
        assert len(runs) == number + 1
