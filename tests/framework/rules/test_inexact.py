"""A state whose copy may play differently is kept if possible, and else its fields are named."""

from typing import Annotated, Any

import pymunk
import pytest
from pydantic import Field
from twisted.logger import capturedLogs, formatEvent

from gameserver import Action, AsJson, Game, IllegalMove, Table, Turn, action
from gameserver.framework.rules import queries
from gameserver.framework.rules.entries import Arrived, Ticked
from gameserver.framework.rules.referee import Referee
from gameserver.games.gomoku import Gomoku
from gameserver.protocol import Rules
from gameserver.testing import Match, check
from tests.support.games import Adding


def marks(referee):
    return referee.position.with_game(referee.game).__getstate__() | {"game": None}


def places(space):
    return [list(body.position) for body in space.bodies]


def heap(points):
    space = pymunk.Space()
    space.gravity = 0, -100
    space.add(pymunk.Segment(space.static_body, (-100, 0), (100, 0), 1))
    for point in points:
        body = pymunk.Body(1, 10)
        body.position = point
        space.add(body, pymunk.Circle(body, 3))
    return space


class Balls(Game):
    name = "balls"
    seats = range(2, 4)
    pace = "realtime"
    tick_time = 0.05
    match_time = 2

    space: Annotated[pymunk.Space, AsJson(places, heap)] = Field(default_factory=pymunk.Space)
    kicks: int = 0

    def setup(self, table: Table) -> None:
        self.space = heap((n % 3 * 2.5, 4 + n * 3) for n in range(8))

    def on_tick(self, table: Table) -> None:
        self.space.step(0.05)

    def on_join(self, turn: Turn) -> None:
        raise IllegalMove("Too late.")

    @action
    def kick(self, turn: Turn, hard: bool) -> None:
        if hard:
            raise IllegalMove("Too hard.")
        self.kicks += 1


class Hasty(Balls):
    name = "hasty"

    @action
    def kick(self, turn: Turn, hard: bool) -> None:
        self.kicks += 1
        if hard:
            raise IllegalMove("Too hard.")


def start(game):
    return Referee.start(Rules(game), game().options, "seed", 2)


def kick_too_hard(referee):
    with pytest.raises(IllegalMove, match="Too hard"):
        referee.play(0, [Action("kick", {"hard": True})], at=referee.position.now + 1)


def test_refusals_that_touch_nothing_move_no_body():
    calm, pestered = start(Balls), start(Balls)
    space = pestered.game.space
    with capturedLogs() as logged:
        for tick in range(40):
            for referee in calm, pestered:
                referee.apply(Ticked(50 * tick))
            kick_too_hard(pestered)
            with pytest.raises(IllegalMove, match="Too late"):
                pestered.apply(Arrived(50 * tick, 2))
    assert pestered.game.space is space
    assert pestered.state() == calm.state()
    assert marks(pestered) == marks(calm)
    assert not logged


def test_a_refusal_that_changed_the_state_is_taken_back_and_the_field_is_logged_once():
    referee = start(Hasty)
    with capturedLogs() as logged:
        for tick in range(3):
            referee.apply(Ticked(50 * tick))
            before = referee.state()
            kick_too_hard(referee)
            assert referee.state() == before
    (line,) = map(formatEvent, logged)
    assert line.startswith("hasty: ")
    assert "a copy of space. " in line


def test_a_game_of_plain_types_is_neither_searched_nor_copied(monkeypatch):
    referee, calls = start(Gomoku), []
    for name in "exact_state", "contents":
        monkeypatch.setattr(queries, name, calls.append)
    referee.play(0, [Action("place", {"x": 1, "y": 2})])
    assert (referee.game.board[1, 2], calls) == (0, [])


def test_a_refusal_in_a_test_keeps_the_very_object():
    match = Match(Balls)
    space = match.game.space
    with pytest.raises(IllegalMove):
        match.play("kick", True)
    assert match.game.space is space


def test_check_passes_a_game_that_refuses_before_it_changes_anything():
    check(Balls, matches=2)


def test_check_shows_the_json_of_the_field_that_a_copy_has_changed():
    said = r"self\.space\[\d\]\[\d\] is -?\d.* it is -?\d.* A copy of self\.space may"
    with pytest.raises(AssertionError, match=said):
        check(Hasty, matches=4)


class Counter:
    def __init__(self, count=0):
        self.count = count


def test_check_shows_no_address_for_an_object_without_json():
    calls = []

    class Forgetful(Adding):
        _counter: Any = None

        @action
        def add(self, turn: Turn) -> None:
            calls.append(1)
            self._counter = Counter(len(calls))

    with pytest.raises(AssertionError, match=r"self\._counter\.count is \d+, but in a replay"):
        check(Forgetful, matches=1)
