"""Each fault is planted in a sound game, and must be found with its shortest sequence."""

import cProfile
import logging
import pstats
import random
import secrets
import time
from datetime import datetime
from itertools import count
from types import SimpleNamespace
from typing import Annotated, Any

import pytest
from pydantic import Field, PlainSerializer

from gameserver import Action, Drawing, Game, Grid, IllegalMove, Rect, Turn, action
from gameserver.framework.rules.declaration import Rules
from gameserver.games.coin_race import CoinRace
from gameserver.games.gomoku import Gomoku
from gameserver.games.maze import Maze, MazeOptions
from gameserver.games.paper_soccer import PaperSoccer
from gameserver.testing import Match, RuleError
from gameserver.tools.authoring import check as checking
from gameserver.tools.authoring.check import check
from gameserver.tools.authoring.faults import Kind
from tests.support.examples import ConnectFour, LightCycles, RockPaperScissors, Whist

Few = Annotated[int, Field(ge=1, le=3)]


class Race(Game):
    """Add 1 to 3. Whoever reaches 30 wins."""

    name = "race"
    seats = ("a", "b")

    total: int = 0
    notes: Any = None

    @action
    def add(self, turn: Turn, n: Few) -> None:
        self.total += n
        self.planted(turn, n)
        if self.total >= 30:
            turn.win()

    def planted(self, turn, n):
        pass


def race_with(planted):
    return type("Planted", (Race,), {"planted": planted, "__module__": __name__})


def report_on(game, **keywords):
    rules = Rules(game)
    return check(rules, rules.default_options, **keywords)


def found(game, kind, **keywords):
    report = report_on(game, **keywords)
    assert report.finding is not None, report
    assert report.finding.fault.kind is kind, report
    return report.finding


def follow(finding):
    """Run the reported script, and give its match."""
    game = finding.setup.rules.game
    scope = {"Match": Match, "Action": Action, game.__name__: game}
    exec("\n".join(finding.script()), scope)
    return scope["match"]


class SmallMaze(Maze):
    seats = range(1, 9)  # each number of players gets a match
    options: MazeOptions = MazeOptions(clients_have_maps=True)  # chance finds no way through one


@pytest.mark.parametrize(
    "game",
    [
        Race,
        CoinRace,
        Gomoku,
        SmallMaze,
        PaperSoccer,
        ConnectFour,
        LightCycles,
        RockPaperScissors,
        Whist,
    ],
)
def test_sound_games_raise_no_alarm(game):
    matches = min(max(3, len(Rules(game).players)), 12)
    report = report_on(game, matches=matches)
    assert report.finding is None, report
    assert report.endings.total() == matches


def test_an_exception_deep_in_a_match_is_cut_down_to_the_moves_that_matter():
    class Overflowing(ConnectFour):
        @action
        def drop(self, turn: Turn, x: Annotated[int, Field(ge=0, le=6)]) -> None:
            self.board[x, max(y for y in range(6) if self.board[x, y] is None)] = turn.seat

    finding = found(Overflowing, Kind.EXCEPTION)
    assert len(finding.steps) == 7
    assert len({step.actions[0].args["x"] for step in finding.steps}) == 1
    assert "test_check.py:" in finding.fault.detail
    with pytest.raises(RuleError, match="ValueError"):
        follow(finding)


def test_a_fault_at_only_one_number_of_players_is_found():
    class Crowded(Race):
        seats = range(2, 10)

        def setup(self, table):
            self.notes = 1 / (table.seat_count - 8)

    finding = found(Crowded, Kind.EXCEPTION, matches=8)
    assert finding.script() == ["match = Match(Crowded, players=8, seed=7)"]


def test_arguments_that_cannot_be_listed_are_made_up():
    class Trusting(Game):
        name = "trusting"
        seats = ("a", "b")
        hand: list[str] = ["ace of cups"]

        @action
        def lay(self, turn: Turn, card: str, at: tuple[int, int]) -> None:
            if card not in self.hand:
                raise IllegalMove("Not yours.")
            Grid.empty(50, 50)[at] = turn.seat

    [step] = found(Trusting, Kind.EXCEPTION).steps
    assert step.actions[0].args["card"] == "ace of cups"


def test_actions_that_the_game_does_not_list_are_tried_too():
    class Unguarded(Race):
        @action
        def add(self, turn: Turn, n: int) -> None:
            self.total += 6 // n
            turn.draw()

        def legal_actions(self, seat):
            return [Action("add", {"n": 1})]

    assert found(Unguarded, Kind.EXCEPTION, matches=500).script()[1:] == ["match.seats[0].add(n=0)"]


def test_a_real_time_fault_is_cut_down_to_its_ticks():
    class Fuse(Race):
        pace = "realtime"
        tick_time = 0.1
        left: int = 3

        def on_tick(self, table):
            self.left -= 1
            self.notes = 1 / self.left

    assert found(Fuse, Kind.EXCEPTION).script()[1:] == ["match.tick()"] * 3


@pytest.mark.parametrize(
    ("hook", "call"),
    [("on_leave", "match.leave("), ("on_join", "match.join("), ("on_time_up", "match.time_up(")],
)
def test_every_hook_is_reached(hook, call):
    members = {hook: lambda self, table: 1 / 0, "seats": range(2, 4)}
    finding = found(type("Hooked", (Race,), members), Kind.EXCEPTION)
    assert finding.script()[-1].startswith(call)
    assert len(finding.steps) <= 2  # someone may have to leave before another can join
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        follow(finding)


def test_a_choice_made_while_waiting_is_tried():
    class Handicap(Race):
        @action(when="waiting", lasting=True)
        def head_start(self, turn: Turn, n: Few) -> None:
            self.total = n

        def setup(self, table):
            self.notes = 1 / (self.total - 2)

    with pytest.raises(RuleError, match="ZeroDivisionError"):
        follow(found(Handicap, Kind.EXCEPTION))


@pytest.mark.parametrize("index", [Annotated[int, Field(ge=0, le=3)], int])
def test_a_full_board_that_nobody_calls_a_draw_has_no_legal_action(index):
    class NoDraw(Game):
        name = "no_draw"
        seats = ("a", "b")
        board: Grid = Grid.empty(4, 1)

        @action
        def mark(self, turn: Turn, x: index) -> None:
            if (x, 0) not in self.board or self.board[x, 0] is not None:
                raise IllegalMove("No.")
            self.board[x, 0] = turn.seat

    match = follow(found(NoDraw, Kind.STUCK))
    assert (match.game.board.is_full(), match.outcome) == (True, None)


def test_a_match_that_never_ends_is_traced_to_the_move_that_traps_it():
    def trap(self, turn, n):
        if self.notes or self.total == n == 3:
            self.notes, self.total = "trapped", 0

    game = race_with(trap)
    assert found(game, Kind.ENDLESS, steps=100).script()[1:] == ["match.seats[0].add(n=3)"]
    report = report_on(game, steps=100, matches=20, allow_endless=True)
    assert report.finding is None
    assert report.endings["unfinished"] > 0


def test_a_match_that_is_merely_long_is_not_endless():
    report = report_on(Race, steps=9, matches=10)
    assert report.finding is None
    assert report.endings["unfinished"] > 0


class Shedding(Game):
    """As in Uno, even chances keep nearly all of the cards in hand."""

    name = "shedding"
    seats = ("a", "b")
    cards: int = 20

    @action
    def draw(self, turn: Turn) -> None:
        self.cards = min(self.cards + 2, 80)

    @action
    def shed(self, turn: Turn) -> None:
        self.cards -= 1
        if not self.cards:
            turn.win()

    def legal_actions(self, seat):
        return [Action("draw", {}), Action("shed", {})]


def test_players_avoid_a_move_that_keeps_the_match_from_ending():
    report = report_on(Shedding, matches=4)
    assert report.finding is None
    assert "unfinished" not in report.endings
    assert Match(Shedding).play_out().reason == "win"


class Marathon(Game):
    name = "marathon"
    seats = range(9, 10)
    total: int = 0

    @action
    def run(self, turn: Turn) -> None:
        self.total += 1
        if self.total == 300:
            turn.draw()


def marathon_drawn_by(drawing):
    return type("Drawn", (Marathon,), {"drawing": drawing, "__module__": __name__})


def test_the_middle_of_a_long_match_is_drawn_for_few_viewers_at_each_step():
    asked = []
    game = marathon_drawn_by(lambda self, seat: asked.append((self.total, seat)))
    assert report_on(game, matches=1, seed=1).steps == 300
    middle = [(total, seat) for total, seat in asked if 100 <= total < 200]
    assert len(middle) <= 200
    assert {seat for _, seat in middle} == {None, *range(9)}


@pytest.mark.parametrize(
    "fails",
    [
        lambda total, seat: (total, seat) == (7, 3),
        lambda total, seat: total == 203 and seat == total % 9,  # it is on turn
        lambda total, seat: total > 200 and seat is None,
        lambda total, seat: (total, seat) == (300, 5),
    ],
)
def test_a_drawing_that_fails_anywhere_in_a_long_match_is_found(fails, monkeypatch):
    monkeypatch.setattr(checking, "shrink", lambda finding, retry: finding)
    game = marathon_drawn_by(lambda self, seat: 1 / 0 if fails(self.total, seat) else None)
    with pytest.raises(RuleError, match="ZeroDivisionError"):
        follow(found(game, Kind.DISPLAY, matches=1, seed=1))


@pytest.fixture
def slow_steps(monkeypatch):
    """Each step seems to take a second."""
    monkeypatch.setattr(checking, "time", SimpleNamespace(process_time=count().__next__))


def test_a_slow_game_gets_fewer_and_shorter_matches_unless_their_number_is_given(slow_steps):
    report = report_on(Race)
    assert report.finding is None
    assert report.endings.total() == 4
    assert report.steps <= checking.SECONDS
    assert "It stopped after 20 s" in str(report)
    report = report_on(Race, matches=10)
    assert (report.endings.total(), report.endings["unfinished"]) == (10, 0)
    assert "stopped" not in str(report)


def test_a_slow_game_that_never_ends_is_still_found(slow_steps):
    found(race_with(lambda self, turn, n: setattr(self, "total", 0)), Kind.ENDLESS, steps=50)


def test_a_slow_check_can_be_profiled():
    with cProfile.Profile() as profile:
        assert report_on(Race, matches=1).finding is None
    assert "_inspect" in pstats.Stats(profile).get_stats_profile().func_profiles


def test_a_loop_that_never_returns_is_interrupted():
    def spin(self, turn, n):
        while True:
            pass

    finding = found(race_with(spin), Kind.RUNAWAY)
    assert len(finding.steps) == 1
    assert "test_check.py:" in finding.fault.detail


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (lambda: random.random() > 2, "Use turn.random"),
        (lambda: random.choice([False]), "Use turn.random"),
        (lambda: not secrets.token_hex(), "Use turn.random"),
        (lambda: time.time() < 0, "reads the clock"),
        (lambda: datetime.now().year, "reads the clock"),
        (count().__next__, "but in a replay it is"),
    ],
)
def test_a_replay_that_could_differ_names_its_cause(source, words):
    def note(self, turn, n):
        self.notes = source()

    finding = found(race_with(note), Kind.UNREPEATABLE)
    assert len(finding.steps) == 1
    assert words in finding.fault.detail


def test_a_deal_from_the_global_random_is_caught():
    class Shuffled(Race):
        def setup(self, table):
            random.shuffle([1, 2, 3])

    assert found(Shuffled, Kind.UNREPEATABLE).steps == ()


def test_seeded_chance_sets_and_logging_are_no_faults():
    def innocent(self, turn, n):
        logging.getLogger("race").warning("adding")
        self.notes = {turn.random.random(), *(self.notes or ())}

    assert report_on(race_with(innocent), matches=3).finding is None


def test_an_opening_that_json_cannot_hold_is_caught():
    class Untyped(Race):
        def setup(self, table):
            self.notes = object()

    assert "Unable to serialize" in found(Untyped, Kind.UNSTORABLE).fault.detail


def test_state_that_cannot_be_pickled_is_caught_at_the_move_that_makes_it():
    def keep_generator(self, turn, n):
        self.notes = (each for each in ())

    assert len(found(race_with(keep_generator), Kind.UNSTORABLE).steps) == 1


@pytest.mark.parametrize("checks_first", [True, False])
def test_changing_state_before_refusing_is_a_fault_only_with_checks_first(checks_first):
    class Hasty(Race):
        @action(checks_first=checks_first)
        def add(self, turn: Turn, n: Few) -> None:
            self.total += n
            if n == 2:
                raise IllegalMove("Not two.")
            turn.draw()

    if checks_first:
        assert "self.total is 2 and was 0" in found(Hasty, Kind.HASTY).fault.detail
    else:
        assert report_on(Hasty).finding is None


def test_a_listed_action_that_is_refused_is_caught():
    class Generous(Race):
        def legal_actions(self, seat):
            return [Action("add", {"n": n}) for n in range(1, 5)]

    assert found(Generous, Kind.MISLISTED).script()[1:] == ["match.seats[0].add(n=4)"]


@pytest.mark.parametrize(
    ("members", "probe"),
    [
        ({"view": lambda self, seat: [1, 2][seat]}, "match.view()"),
        ({"view": lambda self, seat: seat and 1 / 0}, "match.seats[1].view()"),
        ({"drawing": lambda self, seat: Drawing(1, 1, [Rect(0, 0, "a", 1)])}, "match.drawing()"),
        ({"legal_actions": lambda self, seat: 1 / 0}, "match.seats[0].legal_actions()"),
    ],
)
def test_a_display_that_raises_is_reported_with_the_call(members, probe):
    finding = found(type("Shown", (Race,), members), Kind.DISPLAY)
    assert finding.script()[1:] == [probe]
    with pytest.raises(RuleError):
        follow(finding)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"view": lambda self, seat: setattr(self, "notes", 1)}, "Looking must change nothing"),
        ({"legal_actions": lambda self, seat: [1, 2]}, "where Action(name, {...}) is due"),
        ({"planted": lambda self, turn, n: setattr(self, "total", 0.5)}, "Expected `int`"),
    ],
)
def test_a_display_that_is_wrong_without_raising_is_caught(members, words):
    assert words in found(type("Shown", (Race,), members), Kind.DISPLAY).fault.detail


def test_setup_may_refuse_some_starts_but_not_all():
    class Pairs(Race):
        seats = range(2, 4)

        def setup(self, table):
            if table.seat_count % 2:
                raise IllegalMove("Come in pairs.")

    class Threes(Pairs):
        seats = range(3, 4)

    assert report_on(Pairs, matches=4).endings["refused by setup"] == 2
    assert found(Threes, Kind.UNSTARTABLE).fault.detail == "Come in pairs."


def test_an_action_that_was_never_accepted_is_named():
    class Locked(Race):
        @action
        def unlock(self, turn: Turn, word: str) -> None:
            raise IllegalMove("Wrong.")

    assert str(report_on(Locked, matches=2)).endswith("hardly checked: unlock")


def test_the_script_reaches_an_action_whose_name_a_seat_has_for_itself():
    class Verbs(Game):
        name = "verbs"
        seats = ("a", "b")

        @action
        def conjugate(self, turn: Turn, n: Few) -> None:  # which every int has too
            raise KeyError(n)

    with pytest.raises(RuleError, match="KeyError"):
        follow(found(Verbs, Kind.EXCEPTION))


@pytest.mark.parametrize(
    ("number", "said"),
    [
        (2**63 + 1, "9223372036854775809, which is too large for JavaScript"),
        (float("inf"), "inf, which JSON does not have"),
        (float("nan"), "nan, which JSON does not have"),
    ],
)
def test_a_number_that_clients_get_in_another_form_is_named(number, said):
    game = race_with(lambda self, turn, n: setattr(self, "notes", [0, number]))
    assert found(game, Kind.DISPLAY).fault.detail.startswith(f"view['notes'][1] is {said}")


def test_a_large_number_that_is_declared_as_text_is_no_fault():
    class Bits(Race):
        board: Annotated[int, PlainSerializer(str, str)] = 2**63 + 1

    assert report_on(Bits, matches=1).finding is None
    assert Match(Bits).view()["board"] == "9223372036854775809"
