"""Compiled code holds values to their annotations, and untyped plugins must still run."""

from copy import deepcopy
from dataclasses import replace
from enum import IntEnum
from fractions import Fraction

import pytest
from twisted.internet.defer import succeed
from twisted.logger import capturedLogs

from gameserver import Game, Grid, action
from gameserver.framework.rooms.policies import Policy
from gameserver.protocol import Action, LineAdapter, LineDecoder, Reason, Traits, commands, events
from gameserver.testing import Match
from tests.support.rig import Rig


class Side(IntEnum):
    NEAR = 0
    FAR = 1


class Index:
    """An integer in the way that NumPy's are."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value


class Loose(Game):
    name = "loose"
    seats = ["near", "far"]
    tick_time = Fraction(1, 2)
    match_time = 3

    board: Grid = Grid.empty(3, 1)
    ticks: int = 0

    def setup(self, table):
        return "ready"

    def dimensions(self):
        return {"width": 3.0}

    def is_refereed(self):
        return "of course"

    def on_tick(self, table):
        self.ticks += 1
        return self.ticks

    def on_time_up(self, table):
        table.award(Side.FAR, self.board.longest_line(Index(0), False))
        return table

    def on_leave(self, turn):
        return turn.seat

    @action(checks_first=1, public=0)
    def mark(self, turn, x: int):
        self.board[[Index(x), 0]] = Side.NEAR
        turn.pass_to(Side(1 - turn.seat))
        return True

    @action(transient=lambda game: game.ticks + 1, thin_by=["x"])
    def point(self, turn, x: int):
        return x


def test_a_game_may_return_what_it_likes_and_use_anything_that_is_an_integer():
    rig = Rig(games=[Loose])
    with capturedLogs() as logged:
        a, b = rig.seated("loose")
        a.play("point", x=1)
        a.play("mark", x=0)
        b.play("mark", x=1)
        rig.wait(4)
        rig.seated("loose")[0].ok(commands.Resign())
    (ended,) = a.heard(events.Ended)
    assert (ended.outcome.winner, ended.outcome.note) == (1, "2")
    assert (ended.match.dimensions, ended.match.refereed) == ({"width": 3}, True)
    assert rig.stored().summary.outcome.reason is Reason.RESIGNED
    assert logged == []


def test_a_match_under_test_and_a_grid_can_be_copied():
    match = Match(Loose)
    twin = deepcopy(match)
    twin.play("mark", 0)
    scratch = Grid(width=3, height=1, cells=twin.game.board.cells)
    scratch[1, 0] = 1
    assert (match.game.board.cells, twin.game.board.cells) == ([None] * 3, [0, None, None])


class Chatty(LineAdapter):
    player = room = None

    def encode(self, message):
        return bytearray(super().encode(message))

    def opened(self):
        return "open"

    def received(self, message):
        if self.room is None:
            seek = commands.QuickJoin(self.listener.venue("gomoku", Policy.AUTOMATIC))
            self.identify(message, lambda _: self.submit(seek) or "asked", reclaim="")
        else:
            self.submit(commands.Play([Action("place", {"x": message, "y": 0})]))
        return True

    def happened(self, event):
        self.send(type(event).__name__)
        return True

    def refused(self, refusal):
        self.send(refusal.reason)
        return True

    def closed(self):
        return True


def chatty_pair(rig):
    plan = rig.listeners["xmlbot"].plan
    protocol = replace(plan.protocol, adapter=Chatty, traits=Traits(sees_state=1))
    rig.listeners["xmlbot"].plan = replace(plan, protocol=protocol)
    pair = [rig.connect("xmlbot", LineDecoder(100), str.encode) for _ in range(2)]
    for peer in pair:
        peer.send("somebody\n")
    return pair


def test_an_adapter_and_an_observer_may_return_what_they_like():
    rig = Rig()
    rig.core.bus.observe(succeed)
    with capturedLogs() as logged:
        a, b = chatty_pair(rig)
        a.send("7\n")
        b.send("7\n")
        assert b.read()[-3:] == ["Recorded", "There is a stone at (7, 0) already.", "Recorded"]
        b.drop()
    assert logged == []


@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        (commands.Play([Action(None, {})]), "A move is a list of actions, each named by text."),
        (commands.Play(Action("place", {})), "A move is a list of actions, each named by text."),
        (commands.Play((), whole_turn=1), "A move needs at least one step."),
        (commands.AnswerUndo(None), "Nobody is asking for an undo."),
        (commands.Kick(2), "The player must be text."),
        (commands.Say(None), "The text must be text."),
        (commands.FindRoom("1"), "The room must be a whole number."),
        (commands.Join(1, key=1), "The key must be text."),
    ],
)
def test_a_command_of_the_wrong_types_costs_only_a_refusal(command, refusal):
    a, _ = chatty_pair(Rig())
    a.read()
    a.connection.adapter.submit(command)
    a.send("7\n")
    heard = a.read()
    assert (heard[0], heard[-1], "Ended" in heard) == (refusal, "Recorded", False)


def test_a_command_that_the_lobby_fails_on_is_answered():
    with capturedLogs() as logged:
        rig = Rig()
        assert rig.player("A").refused(commands.OpenRoom(rig.venue("maze"), None)).code == "failed"
    assert logged[0]["log_failure"].check(TypeError)
