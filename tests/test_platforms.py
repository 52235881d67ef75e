"""Other systems, as far as Linux can stand in for them: by hiding what they lack."""

import os
import subprocess
import sys

import pytest

from tests.support.daemon import all_listeners, run_cli

WINDOWS = """
import os, signal, sys
import click._termui_impl  # it asks for the platform, and not for the module
for name in "fcntl grp pwd resource termios".split():
    sys.modules[name] = None
for name in "SIGHUP SIGKILL SIGPROF SIGALRM ITIMER_PROF setitimer alarm".split():
    delattr(signal, name)
for name in "fork killpg nice pread setsid chown geteuid".split():
    delattr(os, name)
"""
NO_SERVER = """
for name in "twisted sqlite3 gameserver.server gameserver.framework.core".split():
    sys.modules[name] = None
"""
MACOS = """
import os, select, socket, sys
import psutil, twisted.python.runtime
twisted.python.runtime.Platform.isLinux = lambda _: False
sys.modules["twisted.internet.epollreactor"] = None
for module, names in {
    select: "epoll",
    os: "eventfd fdatasync memfd_create pidfd_open pipe2 sched_getaffinity",
    socket: "TCP_KEEPIDLE TCP_USER_TIMEOUT TCP_CORK TCP_QUICKACK",
}.items():
    for name in names.split():
        vars(module).pop(name, None)
"""
PLAY = """
import asyncio, sys
from gameserver.client import connect

async def play(name):
    async with connect(sys.argv[1], name=name) as me:
        room = await me.quick_match("paper_soccer")
        async for _ in room.turns():
            first, *_ = await room.legal_actions()
            await room.act(first.name, **first.args)
        return room.outcome.results[room.seat]

async def main():
    print(*sorted(await asyncio.gather(play("Ada"), play("Bob"))))

asyncio.run(main())
"""


def hiding(folder, script):
    """The variables with which every Python process runs this script first."""
    (folder := folder / "system").mkdir()
    (folder / "sitecustomize.py").write_text(script)
    return os.environ | {"PYTHONPATH": str(folder)}


@pytest.fixture
def laptop(tmp_path):
    """Runs Python with neither Unix nor the server, and gives what it printed."""
    variables = hiding(tmp_path, WINDOWS + NO_SERVER)

    def python(*args):
        command = [sys.executable, *args]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert (done.returncode, "sitecustomize" in done.stderr) == (0, False), done
        return done.stdout

    return python


def test_an_author_needs_neither_unix_nor_the_server(laptop):
    assert "Wrote duel.py" in laptop("-m", "gameserver", "new", "game", "duel", "--web")
    assert "Wrote mine/bot.py" in laptop("-m", "gameserver", "new", "bot", "mine")
    assert "duel" in laptop("-m", "gameserver", "check", "duel.py", "--matches=5")
    assert "export" in laptop("-m", "gameserver", "types", "duel.py")
    tests = "import test_duel as t; print(len([f() for n, f in vars(t).items() if 'test_' in n]))"
    assert int(laptop("-c", tests)) > 0


def test_without_unix_the_other_commands_say_what_they_need(tmp_path):
    variables = hiding(tmp_path, WINDOWS)
    listing = run_cli("--help", env=variables)
    assert "Play random matches" in listing.stdout, listing
    refused = run_cli("backup", "copy.db", "--data=here", env=variables)
    assert (refused.returncode, "use WSL" in refused.stderr) == (1, True)


def test_a_client_without_unix_plays_on_a_daemon_without_linux(laptop, start_daemon, tmp_path):
    (tmp_path / "mac").mkdir()
    daemon = start_daemon(all_listeners(), env=hiding(tmp_path / "mac", MACOS))
    assert laptop("-c", PLAY, daemon.url) == "loss win\n"
    assert daemon.fetch(f"/api/matches/{daemon.match_of('Ada')['id']}/replay")[0] == 200
    assert "epoll" not in daemon.log
    assert "Traceback" not in daemon.log
