from types import SimpleNamespace

from gameserver.framework.limits import Limits
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.sources import Sources


def test_busy_addresses_wake_one_in_each_turn_of_the_reactor():
    calls, woken = [], []
    reactor = SimpleNamespace(seconds=lambda: 0, callLater=lambda _, call: calls.append(call))
    sources = Sources(Limits(), GameTime(reactor))
    for name in "abc":
        source = sources.join(name)
        source.spend(0.003)
        assert source.is_spent
        source.rest(lambda name=name: woken.append(name))
    turns = []
    while calls:
        due, calls[:] = calls[:], []
        for call in due:
            call()
        turns.append("".join(woken))
    assert turns == ["", "a", "ab", "abc"]
