import pytest

from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.entries import Acted
from tests.support.games import GAMES
from tests.support.rig import Rig, play


@pytest.fixture
def rig():
    return Rig(games=GAMES)


def test_nobody_hears_of_a_move_before_its_commit(rig):
    a, b = rig.seated("adding")
    rig.disk.is_slow = True
    answer, look, chat = (
        a.send(play("add", number=1)),
        b.send(commands.Look()),
        b.send(commands.Say("?")),
    )
    assert (answer, look, chat, b.heard(events.Recorded), a.heard(events.Said)) == ([],) * 5
    rig.land()
    assert (answer, chat, look[0].view) == ([None], [], {"added": [1]})
    rig.land()
    assert chat == [None]
    assert [type(each.event) for each in a.envelopes[-2:]] == [events.Recorded, events.Said]


def test_room_lists_show_no_unstored_match(rig):
    a, b, c = (rig.player(name) for name in "ABC")
    a.ok(commands.QuickJoin(rig.venue("adding")))
    rig.disk.is_slow = True
    b.send(commands.QuickJoin(rig.venue("adding")))
    assert c.ok(commands.ListRooms())[0].match is None
    rig.land()
    assert c.ok(commands.ListRooms())[0].match is not None


def test_moves_of_many_rooms_share_one_commit(rig):
    movers = [rig.seated("adding")[0] for _ in range(10)]
    rig.disk.is_slow, before = True, rig.disk.commits
    answers = [each.send(play("add", number=1)) for each in movers]
    rig.land()
    assert answers == [[None]] + [[]] * 9
    rig.land()
    assert (answers, rig.disk.commits - before) == ([[None]] * 10, 2)


def test_failed_commit_is_retried_and_then_acknowledged_once(rig):
    a, _ = rig.seated("adding")
    rig.disk.is_full = True
    answer = a.send(play("add", number=1))
    rig.wait(10)
    assert (answer, rig.core.journal.fault) == ([], "database or disk is full")
    rig.disk.is_full = False
    rig.wait(1)
    assert (answer, rig.core.journal.fault, len(rig.stored().entries)) == ([None], None, 1)


def test_transient_actions_wait_for_no_commit_but_keep_their_place(rig):
    a, b = rig.seated("coin_race", policy=Policy.OPEN)
    a.ok(commands.Start())
    rig.disk.is_slow = True
    a.play("move", x=1, y=1, fx=0, fy=0)
    a.send(play("score", score=1))
    b.send(play("move", x=2, y=2, fx=0, fy=0))
    assert len(b.heard(events.Recorded)) == 1
    rig.land()
    assert [e.entry.actions[0].name for e in b.heard(events.Recorded)] == ["move", "score", "move"]


def test_positions_are_stored_ten_a_second_and_the_last_is_kept(rig):
    (a,) = rig.seated("coin_race", 1, Policy.OPEN)
    a.ok(commands.Start())
    for x in range(100):
        a.play("move", x=x, y=0, fx=0, fy=0)
        a.play("move_entity", entity=x % 2, x=x, y=0, fx=0, fy=0)
        a.play("remove", entity=5)
        rig.wait(0.01)
    rig.wait(2)
    stored = [e.actions[0] for e in rig.stored().entries if isinstance(e, Acted)]
    moves = [each.args["x"] for each in stored if each.name == "move"]
    assert (len(moves), moves[-1]) == (10, 99)
    assert [each.name for each in stored].count("move_entity") == 20
    assert [each.name for each in stored].count("remove") == 100
    assert len(a.heard(events.Shown)) == 10
