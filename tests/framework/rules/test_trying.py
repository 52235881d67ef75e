"""Legal actions are found by trying each in place, which must leave no trace."""

import sys
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Any

import pytest
from pydantic import AfterValidator, Field

from gameserver import Action, Game, IllegalMove, action
from gameserver.framework.rules import queries
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.protocol import Rules
from tests.support.scrambling import Scrambling

Bit = Annotated[int, Field(ge=0, le=1)]


def start(game, seed="seed"):
    return Referee.start(Rules(game), game().options, seed, 2)


def ways(referee, seat=0):
    return [each.args["way"] for each in referee.legal_actions(seat)]


@pytest.mark.parametrize("seed", range(10))
def test_trying_leaves_every_value_order_and_shared_list_as_it_was(seed):
    referee = start(Scrambling, str(seed))
    referee.game.has_foreign = True
    for _ in range(60):
        (seat,), game = referee.position.on_turn, referee.game
        before = repr(queries.exact_state(game)), set(game.model_fields_set), referee.position.step
        assert ways(referee, seat) == [0, 2]
        assert referee.game is game
        assert (
            repr(queries.exact_state(game)),
            game.model_fields_set,
            referee.position.step,
        ) == before
        referee.play(seat, [Action("scramble", {"way": 0})])
    assert queries.exact_state(referee.game) is not None


def test_each_try_begins_from_the_same_state():
    class Counting(Game):
        name, seats = "counting", ("first", "second")
        count: int = 0

        @action
        def add(self, turn, way: Bit):
            self.count += 1
            if self.count > 1:
                raise IllegalMove("Twice.")

    assert ways(start(Counting)) == [0, 1]


def test_a_state_that_is_partly_in_c_is_tried_on_copies():
    class Rolling(Game):
        name, seats = "rolling", ("first", "second")
        _dice: Any = None

        def setup(self, table):
            self._dice = Random(1)

        @action
        def roll(self, turn, way: Bit):
            if self._dice.random() != Random(1).random():
                raise IllegalMove("It was rolled before.")

    referee = start(Rolling)
    assert ways(referee) == ways(referee) == [0, 1]


class Tracing(Game):
    name, seats = "tracing", ("first", "second")
    trace: list[int] = []


def test_a_rule_that_fails_leaves_no_trace():
    class Failing(Tracing):
        @action
        def go(self, turn, way: Bit):
            self.trace.append(1 // (1 - way))
            self.trace.append(1 // way)

    referee = start(Failing)
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        referee.legal_actions(0)
    assert referee.game.trace == []


def test_a_broken_promise_to_check_first_leaves_no_trace():
    class Hasty(Tracing):
        @action(checks_first=True)
        def go(self, turn, way: Bit):
            self.trace.append(way)
            raise IllegalMove("No.")

    referee = start(Hasty)
    assert (ways(referee), referee.game.trace) == ([], [])


def test_a_rule_that_waits_is_stopped_before_the_state_is_put_back():
    class Waiting(Tracing):
        @action
        async def go(self, turn, way: Bit):
            if way:
                raise IllegalMove("No.")
            try:
                await turn.ask(1, "Which?", [1, 2])
            finally:
                self.trace.append(way)

    referee = start(Waiting)
    assert (ways(referee), referee.game.trace, referee.position.wait) == ([0], [], None)


def test_an_argument_that_a_rule_can_change_is_made_anew_for_each_try():
    class Boxing(Tracing):
        @action
        def go(self, turn, way: Annotated[Bit, AfterValidator(lambda it: [it])]):
            if not way:
                raise IllegalMove("It is empty.")
            way.clear()

    referee = start(Boxing)
    assert ways(referee) == ways(referee) == [0, 1]


class Plain:
    pass


class Other(Plain):
    pass


class Tagged(tuple):
    pass


@dataclass(unsafe_hash=True)
class Unit:
    name: str
    health: int = field(default=3, compare=False)


def holding_a_set():
    holder = Plain()
    holder.cells = {1, 2, 3, 4}
    return holder


def wound(units):
    units.remove(Unit("a"))
    units.add(Unit("a", 2))


ODD = {  # how to make it, to change it, and to see the change
    "iterator": (lambda: iter([1, 2, 3]), next, list),
    "bound method": (lambda: [1, 2, 3].pop, lambda it: it(), lambda it: it()),
    "tuple's attribute": (Tagged, lambda it: setattr(it, "tag", 1), vars),
    "class": (Plain, lambda it: setattr(it, "__class__", Other), type),
    "factory": (lambda: defaultdict(int), lambda it: setattr(it, "default_factory", None), repr),
    "equal member": (lambda: {Unit("a")}, wound, repr),
    "unsorted set": (
        holding_a_set,
        lambda it: it.cells.add(it.cells.pop()),
        lambda it: it.cells.pop(),
    ),
}


@pytest.mark.parametrize("kind", ODD)
def test_an_unusual_value_is_left_as_it_was(kind):
    make, change, see = ODD[kind]

    class Keeping(Tracing):
        _kept: Any = None

        def setup(self, table):
            self._kept = make()

        @action
        def go(self, turn, way: Bit):
            change(self._kept)

    tried, untried = start(Keeping), start(Keeping)
    assert ways(tried) == [0, 1]
    assert see(tried.game._kept) == see(untried.game._kept)


@pytest.mark.parametrize("constant", [[1], {1: 2}, deque([1]), Counter([1])], ids=repr)
def test_a_constant_that_other_threads_may_read_is_never_empty(constant):
    class Sharing(Tracing):
        _shared: Any = None

        @action
        def go(self, turn, way: Bit):
            self.trace.append(way)

    referee, sizes = start(Sharing), set()
    referee.game._shared = constant
    before = sys.getprofile()
    sys.setprofile(lambda *_: sizes.add(len(constant)))  # at each call, as a thread could
    try:
        assert ways(referee) == [0, 1]
    finally:
        sys.setprofile(before)
    assert sizes == {1}
