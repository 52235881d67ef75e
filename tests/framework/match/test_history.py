"""Long matches, whose restart and undo begin at a snapshot."""

import pytest

from gameserver import Game, action
from gameserver.framework.match.history import REALTIME_SPAN, SPAN
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage import sql
from tests.support.rig import Rig, play


class Counting(Game):
    name = "counting"
    seats = ("first", "second")

    total: int = 0

    @action(checks_first=True)
    def add(self, turn, number: int):
        self.total = (31 * self.total + number) % 10**9


class World(Game):
    name = "world"
    seats = range(1, 3)
    pace = "realtime"
    tick_time = 0.1

    total: int = 0
    presses: int = 0

    def on_join(self, turn):
        pass

    def on_tick(self, table):
        self.total += table.random.randrange(10)

    @action
    def press(self, turn):
        self.presses += 1


@pytest.fixture
def rig():
    return Rig(games=[Counting, World])


def view(player):
    return player.ok(commands.Look()).view


def undo(asker, other):
    asker.ok(commands.AskUndo())
    other.ok(commands.AnswerUndo(True))


def test_a_long_match_restarts_and_undoes_from_its_snapshot(rig):
    players = rig.seated("counting")
    for number in range(3 * SPAN + 1):
        rig.core.router.submit(players[number % 2].connection, play("add", number=number), id)
    undo(*players)
    undo(*reversed(players))  # to before the latest mark
    recent = sql.load_recent(rig.disk.db, rig.stored().summary.id)
    assert (recent.first, len(recent.entries)) == (2 * SPAN, SPAN + 3)

    again = rig.restarted()
    players = [again.player(name, secret=name, reclaim=True) for name in "AB"]
    undo(*players)
    stored = again.stored()
    whole = Referee.replay(again.core.games["counting"], stored.opening, stored.entries)
    assert view(players[0]) == whole.state()
    assert len(players[0].ok(commands.Look()).history) == SPAN - 2


def test_a_world_restarts_from_its_snapshot_and_waits_for_nobody(rig):
    a, _ = rig.seated("world", policy=Policy.OPEN)
    rig.wait(0.1 * 3.5 * REALTIME_SPAN)
    before = view(a)
    assert len(sql.load_recent(rig.disk.db, rig.stored().summary.id).entries) < 2 * REALTIME_SPAN
    again = rig.restarted()
    a = again.player("A", secret="A", reclaim=True)
    assert view(a) == before
    again.wait(2)
    assert view(a)["total"] > before["total"]


def test_an_input_shares_its_ticks_commit(rig):
    a, b = rig.seated("world", policy=Policy.OPEN)
    commits, answers = rig.disk.commits, [a.send(play("press")), b.send(play("press"))]
    assert answers == [[], []]
    rig.wait(0.11)
    assert (answers, rig.disk.commits - commits) == ([[None], [None]], 1)


def test_any_number_may_come_and_go_and_quick_join_finds_the_running_world(rig):
    (a,) = rig.seated("world", 1, Policy.OPEN)
    join = commands.QuickJoin(rig.venue("world", Policy.OPEN), prefers_running=True)
    for number in range(50):
        visitor = rig.player(f"visitor {number}")
        assert visitor.ok(join).room.id == 1
        visitor.ok(commands.Leave())
    stored = rig.stored()
    assert len(a.room.match.players) == len(stored.summary.seats) == 20
    assert [each.id for each in sql.list_matches(rig.disk.db, 9, player='"visitor 0"')] == [
        stored.summary.id
    ]
    assert rig.restarted().player("A", secret="A", reclaim=True).welcome.scene.playing == (0,)
