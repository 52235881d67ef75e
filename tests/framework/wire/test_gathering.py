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
    ("connections", "interval", "waits", "gathers"),
    [
        (400, 0.001, 0, True),
        (400, 0.001, 32, False),
        (8, 0.001, 0, False),
        (400, 0.05, 0, False),
    ],
    ids=["relay under load", "moves", "a few bots", "a trickle"],
)
def test_window_opens_only_under_a_real_time_load(
    monkeypatch, connections, interval, waits, gathers
):
    time, gatherer, crowd = Time(), gathering.Gatherer(), [object() for _ in range(connections)]
    monkeypatch.setattr(gathering, "time", time)
    pending = []
    for turn in range(500):
        time.now += interval
        before, pending = pending, [crowd[(64 * turn + n) % connections] for n in range(64)]
        due = gatherer.exchange(pending, waits * turn)
        gatherer.pause()
    assert (time.slept > 0, due) == (gathers, before if gathers else pending)

    time.now, time.slept = time.now + 1, 0
    assert gatherer.exchange(crowd[:1], waits * 500) == pending * gathers + crowd[:1]
    gatherer.pause()
    assert (time.slept, gatherer.held) == (0, [])
