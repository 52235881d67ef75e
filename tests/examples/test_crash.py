"""`kill -9`, with a vote's timer and a chess clock running."""

import time

from gameserver.codecs.native import notices
from tests.support.daemon import eventually, listen
from tests.support.matches import start_match
from tests.support.plugins import EXAMPLES, install
from tests.support.village import Villager, begin, stacked


def times_left(villager, black):
    return villager.look().clocks.timers["day"], black.look().clocks.left[1]


def test_a_timer_and_a_clock_go_on_from_where_they_stood(start_daemon, stack, tmp_path):
    env = install(EXAMPLES / "chess", tmp_path / "site")
    daemon = start_daemon(stacked(tmp_path, {1: "wolf"}) + listen("web"), env=env)
    assert daemon.fetch("/images/chess/white_king.svg")[0] == 200  # they are in the package
    village = [stack.enter_context(Villager(daemon, f"P{seat}")) for seat in range(5)]
    begin(village)
    village[1].act("attack", target=4)
    village[0].hurry(0)
    village[0].next_entry("timer")
    village[0].act("vote", target=1)
    _, (white, black) = start_match(stack, daemon, "chess", "White", "Black")
    white.act("move", uci="e2e4")
    eventually(lambda: time.sleep(0.2) or times_left(village[0], black)[1] < 298)

    asked = time.monotonic()
    before = times_left(village[0], black)
    daemon.process.kill()
    serving = time.monotonic() - asked
    time.sleep(1.5)  # so that it would show, if the time without a server were charged
    daemon.restart()
    back = time.monotonic()
    villager, *_, white, black = (
        stack.enter_context(Villager(daemon, "Again", secret=client.welcome.secret))
        for client in (*village, white, black)
    )
    after = times_left(villager, black)
    serving += time.monotonic() - back

    for stood, stands in zip(before, after, strict=True):
        assert stood - serving - 1 < stands < stood + 1
    assert villager.view["votes"] == {"0": 1}
    eventually(lambda: all(map(float.__lt__, times_left(villager, black), after)))
    black.act("move", uci="e7e5")
    assert white.wait_for(notices.Recorded).clocks.banks[1] < after[1] + 3
