import math
from dataclasses import replace
from enum import Enum
from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import AfterValidator, Field, computed_field

from gameserver import Action, Game, Grid, IllegalMove, Options, action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import ENTRY, OPENING, Acted, Departed, Undone, standing
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.rules.secrecy import visible
from tests.support.games import Adding, Bidding, Dice


def start(game, seats=2, seed="seed"):
    rules = Rules(game)
    return Referee.start(rules, rules.default_options, seed, seats)


def adds(*numbers):
    return [Action("add", {"number": number}) for number in numbers]


def test_turn_passes_unless_kept():
    referee = start(Adding)
    assert not referee.play(0, adds(0)).ends_turn
    assert referee.position.on_turn == (0,)
    assert referee.play(0, adds(1)).ends_turn
    assert referee.position.on_turn == (1,)
    with pytest.raises(OutOfTurn, match="not your turn"):
        referee.play(0, adds(1))


@given(
    st.lists(st.lists(st.sampled_from([0, 0, 0, 0, 7, 9, 10]), min_size=1, max_size=3), min_size=50)
)
def test_refused_and_failing_actions_leave_no_trace(attempts):
    referee, taken = start(Adding), []
    for numbers in attempts:
        try:
            referee.play(0, adds(*numbers))
        except (IllegalMove, RuleError):
            assert any(numbers)
        else:
            taken += numbers
        assert referee.game.added == taken


@pytest.mark.parametrize(
    ("numbers", "step", "reason"),
    [
        ((0, 0), 1, "another step must follow"),
        ((0, 1, 1), 2, "ended with the step before"),
        ((0, 7), 1, "unlucky"),
        ((0, 10), 1, "number: Input should be less than or equal to 9"),
        ((), 0, "at least one step"),
    ],
)
def test_whole_turn_is_all_or_nothing(numbers, step, reason):
    referee = start(Adding)
    with pytest.raises(IllegalMove, match=reason) as refusal:
        referee.play(0, adds(*numbers), whole_turn=True)
    assert refusal.value.step == step
    assert (referee.game.added, referee.position.on_turn) == ([], (0,))


@pytest.mark.parametrize("name", ["cheat", "setup", "view", "__init__", "model_dump", "added"])
def test_only_actions_can_be_called(name):
    with pytest.raises(IllegalMove, match="no such action"):
        start(Adding).play(0, [Action(name, {})])


@pytest.mark.parametrize("extra", ["turn", "self", "seat"])
def test_arguments_outside_the_signature_are_refused(extra):
    with pytest.raises(IllegalMove, match="Extra inputs"):
        start(Adding).play(0, [Action("add", {"number": 1, extra: 1})])


def test_failure_names_the_authors_file_and_line():
    with pytest.raises(RuleError, match=r"support/games\.py:\d+: KeyError: 'nine'"):
        start(Adding).play(0, adds(9))


def test_simultaneous_rounds_wait_for_everyone():
    referee = start(Bidding)
    referee.play(1, [Action("bid", {"amount": 3})])
    assert referee.position.on_turn == (0,)
    referee.play(0, [Action("bid", {"amount": 1})])
    assert referee.position.on_turn == (0, 1)
    referee.play(0, [Action("bid", {"amount": 3})])
    referee.play(1, [Action("bid", {"amount": 1})])
    assert referee.position.outcome == Outcome(Reason.SCORE, None, (4, 4)).for_seats(2)


def test_seats_that_are_out_are_skipped_and_the_last_one_wins():
    referee = start(Dice, 4)
    referee.apply(Departed(0, 1, Reason.LEFT))
    referee.play(0, [Action("fold", {"loudly": True})])
    assert referee.position.on_turn == (2,)
    referee.apply(Departed(0, 2, Reason.TIMEOUT))
    assert (referee.position.outcome.reason, referee.position.outcome.winners) == (
        Reason.TIMEOUT,
        (3,),
    )


def test_chance_follows_the_seed_through_refusals_and_replay():
    referee = start(Dice, 3)
    opening, entries = referee.opening(), []
    for seat in (0, 1, 2, 0):
        with pytest.raises(IllegalMove):
            referee.play(seat, [Action("roll", {"wish": 7})])
        entries.append(referee.play(seat, [Action("roll", {"wish": 1})]))
    stored = [ENTRY.validate_json(ENTRY.dump_json(entry)) for entry in entries]
    assert Referee.replay(referee.rules, opening, stored).state() == referee.state()
    assert len({roll for rolls in referee.game.rolls for roll in rolls}) == 7
    assert start(Dice, 3).state() == opening.state != start(Dice, 3, "other").state()


def test_an_action_is_secret_unless_it_is_public():
    referee = start(Dice, 3)
    roll = referee.play(0, [Action("roll", {"wish": 1})])
    fold = referee.play(1, [Action("fold", {"loudly": True})])
    assert visible(roll, 0) == roll
    assert visible(roll, 1) == visible(roll, None) == replace(roll, actions=())
    assert visible(fold, None) == fold


def test_undone_actions_leave_the_line_of_play():
    referee = start(Adding)
    one, two, three = (referee.play(i % 2, adds(i + 1)) for i in range(3))
    assert standing([one, two, Undone(0, 1, 1), three]) == [one, three]


class Suit(Enum):
    RED = "red"
    BLACK = "black"


class Choosy(Game):
    name = "choosy"
    seats = ("only",)

    kept: list[list[str]] = []

    @action
    def pick(self, turn, suit: Suit, high: bool, rank: Annotated[int, Field(gt=0, lt=3)]):
        if suit is Suit.RED and high:
            raise IllegalMove("No.")


class Wordy(Choosy):
    @action
    def say(self, turn, words: list[str]):
        self.kept.append(words)
        words.append("and more")


def test_legal_actions_are_derived_from_bounded_signatures():
    legal = start(Choosy, 1).legal_actions(0)
    assert [tuple(each.args.values()) for each in legal] == [
        (suit, high, rank)
        for suit, high in [("red", False), ("black", False), ("black", True)]
        for rank in (1, 2)
    ]
    assert start(Wordy, 1).legal_actions(0) is None


def test_a_rule_cannot_change_the_arguments_on_record():
    entry = start(Wordy, 1).play(0, [Action("say", {"words": ["hello"]})])
    assert entry.actions == (Action("say", {"words": ["hello"]}),)


def test_text_that_cannot_be_stored_is_refused():
    with pytest.raises(IllegalMove):
        start(Wordy, 1).play(0, [Action("say", {"words": ["\ud800"]})])


def test_copies_are_independent():
    referee = start(Adding)
    referee.play(0, adds(1))
    twin = referee.copy()
    twin.play(1, adds(2))
    assert (referee.game.added, referee.position.on_turn) == ([1], (1,))
    assert (twin.game.added, twin.position.on_turn) == ([1, 2], (0,))


def test_grid_finds_lines_and_does_not_wrap():
    grid = Grid.empty(4, 3)
    for point in (0, 0), (1, 1), (2, 2), (3, 0), (0, 1):
        grid[point] = 0
    assert grid.longest_line(3, 0) == 1
    assert sorted(max(grid.lines(1, 1), key=len)) == [(0, 0), (1, 1), (2, 2)]
    assert grid.longest_line(2, 0) == 0
    with pytest.raises(IndexError, match=r"\(-1, 0\) is off the 4 by 3 grid"):
        grid[-1, 0]


def test_plain_arguments_keep_their_defaults_bounds_and_order():
    class Plain(Adding):
        @action
        def add(self, turn, number: int = Field(3, le=5), twice: bool = False, by: float = 1.0):
            self.added.append(number)

    spec = Rules(Plain).actions["add"]
    assert [*spec.bind({"by": "2"})[0].items()] == [("number", 3), ("twice", False), ("by", 2.0)]
    for wrong, why in ({"number": 6}, "less than"), ({"by": "inf"}, "finite"), ({"x": 1}, "Extra"):
        with pytest.raises(IllegalMove, match=why):
            spec.bind(wrong)


class Converting(Game):
    name = "converting"
    seats = ("only",)

    seen: list[int] = []

    @action
    def go(self, turn, from_: Annotated[int, Field(alias="from"), AfterValidator(lambda n: n - 1)]):
        self.seen.append(from_)
        if from_ < 0:
            raise IllegalMove("Count from 1.")


def test_arguments_are_converted_once_however_often_they_are_replayed():
    referee = start(Converting, 1)
    opening, entry = referee.opening(), referee.play(0, [Action("go", {"from": 4})])
    with pytest.raises(IllegalMove):
        referee.play(0, [Action("go", {"from": 0})])
    assert referee.game.seen == Referee.replay(referee.rules, opening, [entry]).game.seen == [3]


class Awkward(Adding):
    loose: dict = {}
    best: float = 0.0
    hidden: int = Field(default=0, exclude=True)
    _deck: list[int] = []

    @computed_field
    def total(self) -> int:
        return sum(self.added)


@pytest.mark.parametrize(
    ("name", "value"),
    [("added", [1]), ("loose", {1: (2, 3)}), ("best", math.inf), ("hidden", 7), ("_deck", [1])],
)
def test_state_comes_back_exactly_whether_or_not_json_can_hold_it(monkeypatch, name, value):
    monkeypatch.setattr(Awkward, "setup", lambda game, table: setattr(game, name, value))
    referee = start(Awkward)
    opening = OPENING.validate_json(OPENING.dump_json(referee.opening()))
    assert getattr(Referee.replay(referee.rules, opening).game, name) == value
    assert (opening.lasting is None) == (name == "added")


class Deck(Options):
    cards: list[int] = [1, 2, 3]


class Dealing(Adding):
    options: Deck = Deck()

    def setup(self, table):
        self.added = self.options.cards
        self.added.pop()


def test_no_match_can_change_anothers_options():
    assert start(Dealing).game.added == start(Dealing).game.added == [1, 2]


class Tricky(Game):
    name = "tricky"
    seats = range(2, 4)
    pace = "together"

    @action
    def again(self, turn):
        turn.pass_to(turn.seat)

    @action
    def shoot(self, turn):
        turn.eliminate(2)
        turn.keep()

    @action
    def point(self, turn):
        raise IllegalMove("No.", at=object())


def test_passing_to_oneself_begins_a_new_turn():
    referee = start(Tricky)
    assert referee.play(0, [Action("again", {})]).ends_turn
    assert (referee.position.on_turn, referee.position.turns) == ((0,), 1)


def test_keeping_the_turn_leaves_the_others_theirs():
    referee = start(Tricky, 3)
    assert not referee.play(0, [Action("shoot", {})]).ends_turn
    assert referee.position.on_turn == (0, 1)


def test_hint_that_cannot_be_sent_is_the_rules_fault():
    with pytest.raises(RuleError, match=r"test_referee\.py:\d+"):
        start(Tricky).play(0, [Action("point", {})])


def test_undo_does_not_count_transient_actions():
    one, two = Acted(0, 0, ()), Acted(1, 1, ())
    assert standing([one, two, Acted(2, 0, (), transient=True), Undone(3, 1, 1)]) == [one]


def test_the_actions_of_a_union_are_listed():
    class Hints(Game):
        name = "hints"
        seats = ("a", "b")

        @action
        def hint(self, turn, about: Literal["red"] | bool) -> None:
            pass

    assert [each.args["about"] for each in Rules(Hints).candidates] == ["red", False, True]
