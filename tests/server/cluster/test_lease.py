from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.postgres import PostgresStore
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    MatchClosed,
    MatchOpened,
    RoomSaved,
    RoomTerms,
)
from gameserver.framework.storage.sql import ownership
from gameserver.server.cluster.lease import Lease
from gameserver.server.cluster.peers import RECHECK_TIME, Peers

ROOM = ROOM_TERMS.dump_json(RoomTerms(1, "", None, "", "")).decode()
OPENED = MatchOpened("m", "game", 1, True, True, ROOM, "{}", 0)


@pytest.fixture
def db(postgres):
    store = PostgresStore(postgres.new_database())
    store.claim()
    with closing(store.connect()) as db:
        yield db


def test_revoked_node_cannot_append_and_its_match_is_adopted_once(db):
    old, new = Lease(db), Lease(db)
    transaction(db, ownership.append, [OPENED, RoomSaved(1, "{}", "m")], old.fence)
    assert transaction(db, new.renew).adopted == []
    ownership.resign(db, old.fence)
    with pytest.raises(ownership.Fenced):
        transaction(db, ownership.append, [MatchClosed("m", Outcome(Reason.DRAW), 0)], old.fence)
    assert sql.running_matches(db) == ["m"]
    transaction(db, new.renew)  # it commits, but the node never learns so
    renewal = transaction(db, new.renew)
    assert renewal.adopted == [1]
    new.accept(renewal)
    assert transaction(db, new.renew).adopted == []


def test_node_does_not_adopt_its_own_match_after_an_outage(db):
    lease = Lease(db)
    transaction(db, ownership.append, [OPENED, RoomSaved(1, "{}", "m")], lease.fence)
    lease.fault = "the connection was lost"
    assert transaction(db, lease.renew).adopted == []


@pytest.mark.parametrize("step", ["1 hour", "-1 hour"])
def test_leases_run_out_by_monotonic_time_whatever_the_databases_clock_does(db, monkeypatch, step):
    now = [100.0]
    clock = SimpleNamespace(monotonic=lambda: now[0])
    monkeypatch.setattr("gameserver.server.cluster.lease.time", clock)
    watcher, alive, dead = Lease(db), Lease(db), Lease(db)
    shift = "UPDATE nodes SET expires_at = expires_at + ?::interval WHERE fence = ?"
    db.execute(shift, [step, dead.fence])
    counts = []
    for _ in range(7):
        transaction(db, ownership.renew, alive.fence, 5)
        db.execute(shift, [step, alive.fence])
        watcher.accept(renewal := transaction(db, watcher.renew))
        counts.append(len(renewal.live))
        now[0] += 1
    assert counts == [3] * 5 + [2] * 2
    assert renewal.live == {watcher.fence, alive.fence}


def test_an_end_that_commits_late_is_numbered_after_those_already_read(postgres):
    store = PostgresStore(postgres.new_database())
    store.claim()
    with closing(store.connect()) as db, closing(store.connect()) as slow:
        lease, read = Lease(db), []
        sql.open_place(db, "test", at_start=True)

        def play(db, match, room):
            opened = replace(OPENED, match=match, room=ROOM.replace("1", room))
            closed = MatchClosed(match, Outcome(Reason.STOPPED), 0)
            ownership.append(db, [opened, closed], lease.fence)

        slow.execute("BEGIN")
        play(slow, "late", "1")
        play(db, "early", "2")
        for _ in range(2):
            transaction(db, ownership.number_milestones)
            page = sql.unread_milestones(db, "test", 10)
            assert sql.move_place(db, "test", page.start, page.end)
            read += [each.match.id for each in page.milestones]
            slow.execute("COMMIT")
        assert read == ["early", "late"]


def test_a_deadline_holds_only_once_the_players_node_has_been_heard_since(monkeypatch):
    peers, now = Peers(), [100.0]
    monkeypatch.setattr(
        "gameserver.server.cluster.peers.time", SimpleNamespace(monotonic=lambda: now[0])
    )
    peers.update(frozenset({2}))

    def beat(times):
        for _ in range(times):
            now[0] += 0.2
            peers.hear(2)

    beat(10)
    now[0] += 0.1
    assert peers.extra_time([2], allowed=0.5, overdue=0) == RECHECK_TIME
    beat(1)
    assert peers.extra_time([2], allowed=0.7, overdue=0.2) == 0
    now[0] += 1
    assert peers.extra_time([2], allowed=0.5, overdue=0) == RECHECK_TIME
    beat(10)  # the first of these, 1.8 s ago, ended the trouble
    assert [peers.extra_time([2], allowed, 0) for allowed in (1, 3)] == [0, pytest.approx(1.2)]
