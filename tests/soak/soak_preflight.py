"""`preflight` on a store of many idle matches says what the start then does with them."""

import os
import subprocess
import time
from contextlib import closing, contextmanager

import pytest

from benchmarks import stores
from benchmarks.bench import Bench, Sizes
from gameserver.framework.storage.sql import suspensions
from gameserver.framework.storage.sqlite import DataFolder
from tests.support.daemon import BIN, Daemon, listen
from tests.support.tables import native_guest

MATCHES = Sizes().slow_matches
RETIRED = MATCHES // 10
"""So many were begun by a version that the rules no longer have."""
REASON = (
    "it is played by version 0 of the rules, but the server has version 1, and has no upgrade_state"
)

pytestmark = pytest.mark.timeout(3600)


@contextmanager
def timed(what):
    began = time.monotonic()
    yield
    print(f"\n{what}: {time.monotonic() - began:.1f} s, at a load of {os.getloadavg()[0]:.1f}")


def test_preflight_shows_its_progress_and_agrees_with_the_start(tmp_path, stack):
    with timed(f"Making {MATCHES:,} idle matches"):
        folder, matches = stores.idle_matches(Bench(tmp_path, 0))
    daemon = Daemon(folder, listen("web"))
    db = stack.enter_context(closing(DataFolder(daemon.data).connect()))
    db.execute("UPDATE rooms SET rules = 'of an earlier deploy'")
    db.execute("UPDATE matches SET rules_version = 0 WHERE room_id % 10 = 0")

    with timed("preflight"):
        command = [BIN / "gameserver", "preflight", "--config", daemon.config]
        run = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert run.stderr.splitlines() == [
        f"Checked {count:,} of {MATCHES:,} rooms." for count in range(10_000, MATCHES + 1, 10_000)
    ]
    assert run.stdout.splitlines() == [
        f"The configuration is sound. {MATCHES - RETIRED:,} rooms would go on unchanged.",
        f"{RETIRED:,} matches of gomoku would be suspended: {REASON}.",
    ]
    assert run.returncode == 1

    with timed("The start and its review"):
        with timed("The start"):
            stack.enter_context(daemon)
        assert "have yet to be checked against the rules" in daemon.log
        last = next(each for each in reversed(matches) if each.room % 10)
        with timed("Coming back to a match meanwhile"):
            player = native_guest(stack, daemon, "?", secret=last.secrets[0])
            assert (player.welcome.scene or player.join(last.room)).view == last.view
        while f"[gameserver#warn] {RETIRED:,} matches of gomoku are suspended" not in daemon.log:
            assert daemon.process.poll() is None, daemon.log
            time.sleep(0.5)
    assert suspensions.causes(db) == {("gomoku", REASON): RETIRED}
    assert db.execute("SELECT count(*) FROM suspensions WHERE room % 10 <> 0").fetchall() == [(0,)]
    assert db.execute("SELECT DISTINCT status FROM matches").fetchall() == [("running",)]
    assert "Traceback" not in daemon.log
