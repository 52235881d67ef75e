import pytest
from twisted.internet import defer
from twisted.internet.task import Clock

from gameserver.framework.shared_work import STUCK_TIME, WAITING_TIME, SharedWork


class Fetches:
    def __init__(self):
        self.clock, self.started = Clock(), []
        self.work = SharedWork("fetching", self.clock)

    def ask(self, key):
        """The list in which the result appears."""
        results = []
        self.last = self.work.run(key, self._fetch).addBoth(results.append)
        return results

    async def _fetch(self):
        self.started.append(done := defer.Deferred())
        return await done


@pytest.fixture
def fetches():
    return Fetches()


def test_a_crowd_shares_one_run_and_holds_up_no_other_key(fetches):
    crowd, other = [fetches.ask("a") for _ in range(2000)], fetches.ask("b")
    first, second = fetches.started
    second.callback("B")
    assert (other, crowd[0]) == (["B"], [])
    first.callback("A")
    assert crowd == [["A"]] * 2000


def test_a_failure_reaches_every_waiter_and_the_next_one_tries_again(fetches):
    waiters = [fetches.ask("a") for _ in range(2)]
    fetches.started[0].errback(OSError())
    assert [failure.type for (failure,) in waiters] == [OSError, OSError]
    fetches.ask("a")
    assert len(fetches.started) == 2


def test_a_waiter_that_gives_up_leaves_the_work_to_the_others(fetches):
    patient, _ = fetches.ask("a"), fetches.ask("a")
    fetches.last.cancel()
    fetches.started[0].callback("A")
    assert patient == ["A"]


def test_work_that_hangs_lets_its_waiters_go_and_is_reported_until_it_ends(fetches):
    waiter = fetches.ask("a")
    fetches.clock.advance(WAITING_TIME)
    assert (waiter[0].type, fetches.work.fault()) == (defer.TimeoutError, None)
    fetches.clock.advance(STUCK_TIME - WAITING_TIME)
    assert fetches.work.fault() == ("stuck", "fetching has taken 60 s")
    fetches.started[0].callback("A")
    assert fetches.work.fault() is None
