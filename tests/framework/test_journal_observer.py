import asyncio
from contextlib import suppress

import pytest
from twisted.internet.defer import CancelledError, Deferred

from gameserver.framework.rooms import commands
from gameserver.framework.storage.sql.schema import set_meta
from gameserver.protocol import JournalObserver, sql
from tests.support.rig import Rig


class Notes(JournalObserver):
    name = "notes"
    is_failing = False

    def __init__(self, core):
        super().__init__(core)
        self.given = []

    async def handle(self, milestones):
        self.given += [each.match.id for each in milestones]
        if self.is_failing:
            raise ConnectionError
        return lambda db: set_meta(db, "announcement", (sql.announcement(db) or "") + "x")


def play(rig):
    rig.seated("gomoku")[0].ok(commands.Resign())
    return rig.stored().summary.id


def observe(rig, kind=Notes):
    observer = rig.core.observer(kind)
    rig.disk.poll()
    return observer


def test_it_begins_with_the_next_match_and_misses_none_across_a_restart():
    rig = Rig()
    play(rig)
    notes = observe(rig)
    seen = play(rig)
    rig.disk.poll()
    unseen = [play(rig), play(rig)]
    assert notes.given == [seen]
    assert observe(rig.restarted()).given == unseen


def test_its_first_run_has_a_match_that_ends_before_the_first_poll():
    rig = Rig()
    notes, early = rig.core.observer(Notes), play(rig)
    rig.disk.poll()
    assert notes.given == [early]


def test_it_may_read_the_history():
    class Historian(Notes):
        reads_history = True

    rig = Rig()
    earlier = play(rig)
    assert observe(rig, Historian).given == [earlier]


def test_its_very_first_catching_up_is_over_only_when_it_has_read_the_history():
    class Historian(Notes):
        reads_history = True

    rig, given = Rig(), []
    earlier = play(rig)
    notes = rig.core.observer(Historian)
    rig.disk.is_slow = True
    notes.catch_up().addCallback(lambda _: given.extend(notes.given))
    rig.disk.is_slow = False
    rig.disk.land()
    assert given == [earlier]


def test_a_failure_is_tried_again_after_growing_pauses():
    rig = Rig()
    notes = observe(rig)
    notes.is_failing = True
    first, second = play(rig), play(rig)
    for _ in range(8):  # it tries at 0, 1, 3 and 7 s
        rig.disk.poll()
        rig.wait(1)
    notes.is_failing = False
    rig.wait(8)
    rig.disk.poll()
    assert notes.given == [first] * 5 + [second]


def test_its_writes_happen_once_even_if_two_nodes_handle_a_milestone():
    rig = Rig()
    other = rig.restarted()
    both = observe(rig), observe(other)
    match = play(rig)
    for node in rig, other:
        node.disk.is_slow = True
        node.disk.poll()
    rig.land(), other.land()
    assert [each.given for each in both] == [[match], [match]]
    assert sql.announcement(rig.disk.db) == "x"


async def hang():
    await Deferred()


async def hang_and_ignore_the_cancel():
    with suppress(CancelledError):
        await Deferred()
    await Deferred()


async def fail():
    raise ConnectionError("a secret")


async def fail_with_no_exception():
    raise asyncio.CancelledError


def faults(rig):
    return [fault for check in rig.core.checks if (fault := check())]


@pytest.mark.parametrize(
    "trouble", [hang, hang_and_ignore_the_cancel, fail, fail_with_no_exception]
)
def test_one_that_is_stuck_is_a_fault_and_is_tried_again_with_a_crowd_waiting(trouble):
    class Troubled(Notes):
        is_well = False

        async def handle(self, milestones):
            return await (super().handle(milestones) if self.is_well else trouble())

    rig = Rig()
    notes, match = observe(rig, Troubled), play(rig)
    crowd = [notes.catch_up() for _ in range(2000)]
    rig.wait(59)
    assert faults(rig) == []
    rig.wait(1)
    assert faults(rig) == [("stuck", "the observer notes has made no progress for 60 s")]
    assert all(each.called for each in crowd)
    notes.is_well = True
    rig.wait(2)
    rig.disk.poll()
    assert (notes.given, faults(rig)) == ([match], [])
