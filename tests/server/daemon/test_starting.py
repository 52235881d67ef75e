import os
import re
import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
from contextlib import closing

import psutil
import pytest

from tests.support.daemon import BIN, Daemon, all_listeners, eventually, listen, run_cli
from tests.support.matches import start_match
from tests.support.needs import ROOT


def twistd(folder, config, *args, foreground=True):
    (folder / "config.toml").write_text(config)
    mode = ["-n", "--pidfile="] if foreground else []
    command = [BIN / "twistd", *mode, "gameserver", "--config", "config.toml", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


def refusal(run):
    assert run.returncode != 0
    (line,) = (run.stdout + run.stderr).splitlines()
    return line


@pytest.mark.parametrize("foreground", [True, False])
def test_taken_port_is_one_line(tmp_path, foreground):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        endpoint = f"tcp:{taken.getsockname()[1]}:interface=127.0.0.1"
        run = twistd(tmp_path, listen("web") + listen("xmlbot", endpoint), foreground=foreground)
    assert refusal(run) == f"gameserver: xmlbot cannot listen on {endpoint}: Address already in use"


@pytest.mark.parametrize(
    ("config", "args", "complaint"),
    [
        (listen("xmlbot", colour="red"), [], "unknown key 'colour'"),
        (listen("xmlbot", "8402"), [], "An endpoint looks like"),
        (listen("xmlbot", "ssl:0:privateKey=absent.pem"), [], "No such file or directory"),
        (listen("web"), ["--game", "config.toml"], "config.toml:1: NameError"),
        (listen("web"), ["--data", "config.toml"], "cannot use the data folder"),
    ],
)
def test_wrong_setting_is_one_line(tmp_path, config, args, complaint):
    assert complaint in refusal(twistd(tmp_path, config, *args))


def test_daemonised_it_prints_its_listeners_plays_and_stops(tmp_path):
    run = twistd(tmp_path, all_listeners(gomokujson={"countdown": 0}), foreground=False)
    assert run.returncode == 0, run.stderr
    process = psutil.Process(int((tmp_path / "twistd.pid").read_text()))
    try:
        assert len(re.findall(r"://127.0.0.1:\d+ +\w", run.stdout)) == 5
        demo = run_cli(*re.search(r"`gameserver (demo.*?)`", run.stdout)[1].split(), "--speed=1000")
        assert (demo.returncode, demo.stdout.count(" on record)")) == (0, 4), demo
        assert "another daemon is using" in refusal(twistd(tmp_path, listen("web")))
        data = tmp_path / "gameserver-data"
        assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [data, *data.iterdir()]} == {
            0
        }
    finally:
        process.terminate()
    eventually(lambda: not (tmp_path / "twistd.pid").exists())


@pytest.mark.parametrize(
    ("flags", "reactor"), [([], ".EPollReactor"), (["-r", "poll"], ".PollReactor")]
)
def test_it_plays_on_the_default_reactor_or_on_the_one_asked_for(stack, tmp_path, flags, reactor):
    game = tmp_path / "early.py"
    game.write_text(
        "import twisted.internet.reactor\n" + (ROOT / "examples/connect4.py").read_text()
    )
    daemon = Daemon(tmp_path, listen("web"), ["--game", game])
    daemon.command[1:1] = flags
    with daemon:
        _, (red, yellow) = start_match(stack, daemon, "connect4", "Red", "Yellow")
        red.act("drop", x=3)
        assert yellow.look().on_turn == (1,)
    assert (reactor in daemon.log, daemon.process.returncode) == (True, -signal.SIGTERM)


def test_demo_skips_the_games_whose_protocols_are_not_there(start_daemon):
    daemon = start_daemon(listen("web", countdown=0))
    demo = run_cli("demo", "--server", daemon.url, "--speed", 1000)
    assert (demo.returncode, demo.stdout.count("skipped")) == (0, 3), demo
    assert [match["game"] for match in daemon.get("/api/matches")["matches"]] == ["maze"]


def test_demo_without_a_daemon_says_how_to_start_one():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        demo = run_cli("demo", "--server", f"127.0.0.1:{unused.getsockname()[1]}")
    assert "Start one with `twistd" in refusal(demo)


@pytest.fixture(scope="module")
def sound_store(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("sound")) as daemon:
        pass
    return daemon.data / "gameserver.db"


def newer(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE meta SET value = '99' WHERE name = 'format'")


def scribble(path):
    with path.open("r+b") as file:
        file.seek(-4096, os.SEEK_END)
        file.write(b"\xa5" * 4096)


@pytest.mark.parametrize(
    ("harm", "complaint"),
    [
        (newer, "has format 99, and this release reads up to 4"),
        (scribble, "is damaged"),
        (lambda path: os.truncate(path, 8192), "is damaged"),
        (lambda path: os.truncate(path, 0), "is damaged"),
        (lambda path: path.write_text("notes" * 1000), "is damaged or is not ours"),
    ],
)
def test_store_that_cannot_be_used_is_refused_and_left_alone(
    tmp_path, sound_store, harm, complaint
):
    store = tmp_path / "gameserver-data/gameserver.db"
    store.parent.mkdir()
    shutil.copy(sound_store, store)
    harm(store)
    before = store.read_bytes()
    assert complaint in refusal(twistd(tmp_path, listen("web")))
    assert store.read_bytes() == before


def test_stopping_removes_a_unix_socket_and_folds_the_store_into_one_file(tmp_path):
    daemon = Daemon(tmp_path, listen("web") + listen("xmlbot", "unix:bots.sock"))
    daemon.command[1:1] = ["--rundir", "/"]
    with daemon:
        assert daemon.get("/healthz") == {"status": "ok"}
        assert (tmp_path / "bots.sock").is_socket()
    assert not (tmp_path / "bots.sock").exists()
    assert [path.name for path in daemon.data.glob("gameserver.db*")] == ["gameserver.db"]
