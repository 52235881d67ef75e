import pytest
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.task import Clock, deferLater

from gameserver.framework.fair_queue import FairQueue
from tests.support.accounts import result


class Queue:
    def __init__(self):
        self.clock, self.begun = Clock(), ""
        self.queue = FairQueue(1, self.clock.seconds)

    def add(self, source, seconds=1):
        def start():
            self.begun += source
            return deferLater(self.clock, seconds, lambda: source)

        return self.queue.run(source, start)


def test_a_newcomer_goes_before_a_long_queue():
    queue = Queue()
    for source in "aaaab":
        queue.add(source)
    queue.clock.pump([1] * 5)
    assert queue.begun == "abaaa"


def test_sources_share_the_time_and_not_the_number_of_turns():
    queue = Queue()
    for _ in range(20):
        queue.add("a", 5)
        queue.add("b", 1)
    queue.clock.pump([1] * 29)
    assert queue.begun.count("a") == 3
    assert queue.begun.count("b") == 15


def test_a_cancelled_job_never_begins_and_a_running_one_keeps_its_slot():
    queue = Queue()
    running, waiting, last = map(queue.add, "abc")
    for job in running, waiting:
        job.cancel()
        with pytest.raises(CancelledError):
            result(job)
    assert queue.begun == "a"
    queue.clock.pump([1, 1])
    assert (queue.begun, result(last)) == ("ac", "c")


def test_jobs_that_fail_or_end_at_once_free_their_slot_without_recursion():
    queue, gate = FairQueue(1), Deferred()
    queue.run("a", lambda: gate)
    failing = queue.run("a", lambda: 1 / 0)
    jobs = [queue.run("a", lambda: 1) for _ in range(3000)]
    gate.callback(None)
    assert sum(map(result, jobs)) == 3000
    with pytest.raises(ZeroDivisionError):
        result(failing)
