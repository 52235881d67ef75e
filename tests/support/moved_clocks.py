"""A real daemon whose clocks the test moves on. Run as a script, this is its `twistd`."""

import gc
import json
import signal
import sys
import time
from pathlib import Path

_ORDER = "clock-order.json"
_STEP = 0.02
"""Game time takes a longer jump for a stall of the server, and charges nobody for it."""


def with_movable_clocks(daemon):
    daemon.command[:1] = sys.executable, "-P", __file__
    return daemon


def let_pass(daemon, seconds=0, days=0):
    """The `seconds` are lived through, with every timer. The `days` move only the calendar."""
    order = daemon.folder / _ORDER
    order.write_text(json.dumps([seconds, days]))
    daemon.process.send_signal(signal.SIGUSR2)
    deadline = time.monotonic() + 60
    while order.exists():
        assert time.monotonic() < deadline, daemon.log
        time.sleep(0.02)


def _run():
    ahead = {"time": 0.0, "monotonic": 0.0}
    real_time, real_monotonic = time.time, time.monotonic
    time.time = lambda: real_time() + ahead["time"]
    time.monotonic = lambda: real_monotonic() + ahead["monotonic"]

    def obey(*_):
        from twisted.internet import reactor  # `twistd` has installed it by now

        def step():
            """Game time also stands still during a slow commit, so it is what is counted."""
            passed = game_time.now() - began
            ahead["time"] = calendar + min(passed, seconds)
            if passed >= seconds:
                Path(_ORDER).unlink()
            else:
                ahead["monotonic"] += _STEP
                reactor.callLater(0, step)

        seconds, days = json.loads(Path(_ORDER).read_text())
        gc.unfreeze()  # or what the daemon made at its start is not listed
        (game_time,) = [it for it in gc.get_objects() if type(it).__name__ == "GameTime"]
        began, calendar = game_time.now(), ahead["time"] + days * 86_400
        reactor.callFromThread(step)

    signal.signal(signal.SIGUSR2, obey)
    from twisted.scripts.twistd import run  # it must find the clocks replaced

    run()


if __name__ == "__main__":
    _run()
