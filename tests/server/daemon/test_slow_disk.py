import sqlite3
from contextlib import closing

from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.messages import Confirmation, Move
from tests.support.tables import racers, xml_pair


def test_a_commit_that_hangs_does_not_stall_the_reactor(daemon, stack):
    (first, second), (admin, other) = xml_pair(stack, daemon), racers(stack, daemon)
    with closing(sqlite3.connect(daemon.data / "gameserver.db")) as db:
        db.execute("BEGIN IMMEDIATE")  # the daemon's writer now waits, as for a slow disk
        first.send(Move("1", (0,)))
        for x in range(20):
            admin.send(frames.Move(x, 0))
            assert other.wait_for(frames.Move).x == x
        assert daemon.match_of(first.name, over=False)["actions"] == []
    assert (first.receive(), second.opponent()) == (Confirmation("1"), Move("1", (0,)))
