"""Compiled code holds values to their annotations, and untyped plugins must still run."""

from dataclasses import replace
from enum import IntEnum

from twisted.internet.defer import succeed
from twisted.logger import capturedLogs

from gameserver import Game, Grid, action
from gameserver.framework.rooms.venue import Policy
from gameserver.protocol import Action, LineAdapter, LineDecoder, Reason, commands, events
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
    tick_time = 1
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


class Chatty(LineAdapter):
    def opened(self):
        return "open"

    def received(self, message):
        if self.room is None:
            seek = commands.QuickJoin(self.listener.venue("gomoku", Policy.AUTOMATIC))
            self.identify(message, lambda _: self.submit(seek) or "asked")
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


def test_an_adapter_and_an_observer_may_return_what_they_like():
    rig = Rig()
    rig.core.bus.observe(succeed)
    plan = rig.listeners["xmlbot"].plan
    rig.listeners["xmlbot"].plan = replace(plan, protocol=replace(plan.protocol, adapter=Chatty))
    with capturedLogs() as logged:
        a, b = (rig.connect("xmlbot", LineDecoder(100), str.encode) for _ in "ab")
        for peer, line in (a, "Ada\n"), (b, "Bo\n"), (a, "7\n"), (b, "7\n"):
            peer.send(line)
        assert b.read()[-3:] == ["Recorded", "There is a stone at (7, 0) already.", "Recorded"]
        b.drop()
    assert logged == []
