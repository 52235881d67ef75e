from types import SimpleNamespace

from gameserver.framework.limits import Limits
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.sources import Sources


class Addresses:
    """On a reactor that takes one turn at a time, which `task.Clock` cannot."""

    def __init__(self):
        self._calls, self._woken = [], []
        self.now = 0
        reactor = SimpleNamespace(
            seconds=lambda: self.now, callLater=lambda _, f: self._calls.append(f)
        )
        self._sources = Sources(Limits(), GameTime(reactor))

    def work(self, name, slices, seconds=0.003):
        if slices:
            source = self._sources.join(name)
            source.spend(seconds)
            assert source.is_spent
            source.rest(lambda: (self._woken.append(name), self.work(name, slices - 1)))

    def turn(self):
        due, self._calls, self._woken = self._calls, [], []
        for call in due:
            call()
        return "".join(self._woken)

    def wakes(self, count):
        woken = ""
        while len(woken) < count:
            woken += self.turn()
        return woken


def test_busy_addresses_wake_one_in_every_other_turn_of_the_reactor():
    addresses = Addresses()
    for name in "abc":
        addresses.work(name, 1)
    assert [addresses.turn() for _ in range(7)] == ["", "a", "", "b", "", "c", ""]


def flooded():
    """Eight addresses have had 60 ms each, and want more."""
    addresses = Addresses()
    for name in "abcdefgh":
        addresses.work(name, 99)
    addresses.wakes(8 * 20)
    return addresses


def test_a_quiet_address_goes_before_the_busy_ones_even_after_a_few_slow_pages():
    addresses = flooded()
    for _ in range(3):
        addresses.work("Z", 1, seconds=0.015)
        assert "Z" in addresses.wakes(2)


def test_an_address_that_joins_the_flood_soon_gets_no_more_than_the_others():
    addresses = flooded()
    addresses.work("Z", 999)
    addresses.wakes(50)
    assert addresses.wakes(45).count("Z") == 5


def test_cpu_that_was_used_long_ago_does_not_count():
    addresses = Addresses()
    addresses.work("Z", 1, seconds=1)
    addresses.wakes(1)
    addresses.now = 30
    for name in "abcdefgh":
        addresses.work(name, 99)
    addresses.wakes(8 * 5)
    addresses.work("Z", 1)
    assert "Z" in addresses.wakes(2)
