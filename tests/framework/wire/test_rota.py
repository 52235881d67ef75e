from types import SimpleNamespace

from gameserver.framework.limits import Limits
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.sources import Sources


class Addresses:
    """On a reactor that takes one turn at a time, which `task.Clock` cannot."""

    def __init__(self):
        self._calls, self._woken = [], []
        reactor = SimpleNamespace(seconds=lambda: 0, callLater=lambda _, f: self._calls.append(f))
        self._sources = Sources(Limits(), GameTime(reactor))

    def work(self, name, slices):
        if slices:
            source = self._sources.join(name)
            source.spend(0.003)
            assert source.is_spent
            source.rest(lambda: (self._woken.append(name), self.work(name, slices - 1)))

    def turn(self):
        due, self._calls, self._woken = self._calls, [], []
        for call in due:
            call()
        return "".join(self._woken)


def test_busy_addresses_wake_one_in_each_turn_of_the_reactor():
    addresses = Addresses()
    for name in "abc":
        addresses.work(name, 1)
    assert [addresses.turn() for _ in range(5)] == ["", "a", "b", "c", ""]


def test_an_address_that_was_quiet_goes_before_the_busy_ones_but_has_saved_nothing_up():
    addresses = Addresses()
    for name in "abcdefgh":
        addresses.work(name, 99)
    for _ in range(42):
        addresses.turn()
    addresses.work("Z", 99)
    turns = [addresses.turn() for _ in range(18)]
    assert "Z" in turns[:3]
    assert turns.count("Z") <= 3
