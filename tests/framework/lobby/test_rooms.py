"""Loading rooms: for a crowd, from a store that hangs, and from the stores of earlier releases."""

import sqlite3
from contextlib import closing

import pytest
from twisted.internet.defer import Deferred
from twisted.internet.task import Clock
from twisted.python.failure import Failure

from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.shared_work import STUCK_TIME, WAITING_TIME
from gameserver.framework.storage.database import StorageError
from gameserver.framework.storage.sqlite import DATABASE, DataFolder
from tests.framework.lobby.test_slow_matches import DAY, HOUR, begin, log_in
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.needs import ROOT
from tests.support.rig import Disk, Rig

FORMAT_3 = ROOT / "tests/server/daemon/format_3.sql"


@pytest.fixture
def rig():
    return Rig(listen("native"), GAMES)


def faults(rig):
    return [fault for check in rig.core.checks if (fault := check())]


def test_a_crowd_that_waits_for_one_idle_match_is_served_and_so_is_the_next_match(rig):
    room = begin(rig, [rig.player(name, secret=name) for name in "AB"])
    begin(rig)
    rig.wait(HOUR)
    rig.disk.is_slow, commits = True, rig.disk.commits
    loads = [Deferred.fromCoroutine(rig.core.load_seat(secret)) for secret in ["A", "?"] * 400]
    assert all(each.called for each in loads[1::2])
    rig.disk.is_slow = False
    rig.land()
    assert [each.result for each in loads] == [None] * 800
    assert (list(rig.core.lobby.rooms), rig.disk.commits - commits) == ([room], 2)
    rig.wait(3 * DAY)
    assert rig.stored().summary.outcome.reason is Reason.TIMEOUT


def test_a_load_that_hangs_is_refused_in_time_and_shows_in_the_health(rig):
    room = begin(rig)
    rig.wait(HOUR)
    rig.disk.is_slow = True
    answer = (client := log_in(rig, "A")).send(commands.Join(room))
    rig.wait(WAITING_TIME + 1)
    assert (answer[0].code, faults(rig)) == (Code.FAILED, [])
    rig.wait(STUCK_TIME - WAITING_TIME)
    assert [status for status, _ in faults(rig)] == ["stuck"]
    rig.disk.is_slow = False
    rig.land()
    assert (client.ok(commands.Join(room)).view, faults(rig)) == ({"added": []}, [])


def test_a_room_that_was_claimed_by_a_commit_that_seemed_to_fail_is_loaded(rig, monkeypatch):
    room = begin(rig)
    rig.wait(HOUR)
    write = rig.disk.write

    def lose_answer(*args):
        return write(*args).addCallback(lambda _: Failure(StorageError("the link broke")))

    monkeypatch.setattr(rig.disk, "write", lose_answer)
    assert log_in(rig, "A").send(commands.Join(room))[0].code is Code.FAILED
    rig.wait(STUCK_TIME)
    assert [status for status, _ in faults(rig)] == ["stuck"]
    monkeypatch.undo()
    rig.wait(3 * DAY)
    assert (rig.stored().summary.outcome.reason, faults(rig)) == (Reason.TIMEOUT, [])


@pytest.mark.parametrize("damage", ["UPDATE matches SET opening = '?'", "DELETE FROM matches"])
def test_a_room_whose_match_is_damaged_costs_no_other(rig, damage):
    begin(rig), begin(rig)
    rig.disk.db.execute(f"{damage} WHERE room_id = 1")
    assert list(rig.restarted().core.lobby.rooms) == [2]


def test_lists_of_rooms_are_read_one_at_a_time_and_addresses_take_turns(rig, monkeypatch):
    begin(rig)
    rig.wait(HOUR)
    read, gates = rig.disk.read, []

    def slow_read(*args):
        gates.append(gate := Deferred())
        return gate.addCallback(lambda _: read(*args))

    monkeypatch.setattr(rig.disk, "read", slow_read)
    flood = [log_in(rig, "A", source="one").send(commands.MyRooms()) for _ in range(80)]
    other = log_in(rig, "B", source="two").send(commands.MyRooms())
    for _ in range(2):
        (gate,) = gates
        gates.clear()
        gate.callback(None)
    assert (sum(map(len, flood)), len(other[0])) == (1, 1)


@pytest.mark.parametrize("way_out", [commands.StopSeeking(), commands.Disconnect()])
def test_one_who_stops_looking_for_an_opponent_gets_no_match(rig, way_out):
    first, second = rig.player("A"), rig.player("B")
    first.ok(commands.QuickJoin(rig.venue("adding"), rating=0))
    answer = second.send(commands.QuickJoin(rig.venue("adding"), rating=900))
    rig.wait(0.3)
    second.ok(way_out)
    rig.wait(10)
    assert ([each.code for each in answer], first.heard(events.Started)) == ([Code.CONFLICT], [])


def upgraded(folder, games=GAMES, script=""):
    with closing(sqlite3.connect(folder / DATABASE)) as db:
        db.executescript(FORMAT_3.read_text() + script)
    DataFolder(folder).claim()
    (clock := Clock()).advance(1_790_000_200)
    return Rig(listen("native"), games, Disk(DataFolder(folder).connect()), clock)


def test_every_room_of_format_3_goes_on(tmp_path):
    rig = upgraded(tmp_path)

    def back(name):
        rig.run(rig.core.load_seat(name))
        return rig.player("?", secret=name, reclaim=True)

    assert list(rig.core.lobby.rooms) == [2, 3, 4, 5, 6]
    held = (client := back("idle2")).ok(commands.MyRooms())
    assert [(each.room.id, each.is_on_turn) for each in held] == [(1, True)]
    idle = client.ok(commands.Look())
    assert (idle.view, idle.time_left) == ({"added": [4]}, pytest.approx(3 * DAY - 103, abs=1))
    invitation = back("host").welcome.scene
    assert (invitation.room.name, invitation.room.choices) == ("Ours", {"size": 9})
    assert rig.player("late2").ok(commands.QuickJoin(rig.venue("adding"))).room.id == 3
    assert back("booked1").room.reserved_for == ("booked1", "booked2")
    assert [each.player.name for each in back("dice1").room.members] == ["dice0", "dice1", "dice3"]
    assert back("dice2").welcome.code is Code.NOT_FOUND
    back("Bo")
    rig.player("Ada", account=1).play("place", x=0, y=0)
    assert len(rig.stored().entries) == 2


def test_an_email_address_of_format_3_is_in_no_room(tmp_path):
    script = """
    UPDATE accounts SET name = 'ada@example.org'; INSERT INTO subjects VALUES ('ada', 1, 0);
    UPDATE seats SET name = 'ada@example.org' WHERE account = 1;
    UPDATE waiting_rooms
        SET state = replace(state, '"late1","account":null', '"ada@example.org","account":1');
    """
    states = upgraded(tmp_path, script=script).stored_rooms()
    assert [("Player 1" in each, "@" in each) for each in states[2::3]] == [(True, False)] * 2
