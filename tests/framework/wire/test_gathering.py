import pytest

from gameserver.framework.wire import gathering


class Time:
    now = 1000.0
    slept = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        self.slept += seconds


@pytest.mark.parametrize(
    ("connections", "interval", "commits", "gathers"),
    [
        (400, 0.001, False, True),
        (400, 0.001, True, False),
        (8, 0.001, False, False),
        (400, 0.05, False, False),
    ],
    ids=["relay under load", "moves", "a few bots", "a trickle"],
)
def test_window_opens_only_under_a_real_time_load(
    monkeypatch, connections, interval, commits, gathers
):
    time, gatherer, crowd = Time(), gathering.Gatherer(), [object() for _ in range(connections)]
    monkeypatch.setattr(gathering, "time", time)
    for turn in range(500):
        time.now += interval
        if commits:
            gatherer.count_commit(0)
        gatherer.pause([crowd[(32 * turn + n) % connections] for n in range(32)])
    assert (time.slept > 0) == gathers
    time.now, time.slept = time.now + 1, 0
    gatherer.pause(crowd[:1])
    assert time.slept == 0
