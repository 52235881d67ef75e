"""Follows each tutorial: saves the blocks that have a title, and runs the `console` ones."""

import os
import re
import shlex
import subprocess
import sys

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from tests.support.daemon import BIN, listen, run_cli
from tests.support.needs import ROOT
from tests.support.plugins import Netcat, install

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def follow(page, folder):
    """Gives the environment in which what the page installs is installed."""
    env, commands = dict(os.environ), 0
    for language, title, text in BLOCK.findall((ROOT / "docs" / page).read_text()):
        if title:
            (folder / title).parent.mkdir(exist_ok=True)
            with (folder / title).open("a") as file:
                file.write(text + "\n")
        elif text.startswith("pip install "):
            env = install(folder / text.split()[-1], folder / "site")
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                run(*example.splitlines(), cwd=folder, env=env)
                commands += 1
    assert commands
    return env


def run(command, *shown, **where):
    """Each line that the page shows must begin a line of the output, in order."""
    program, *args = shlex.split(command)
    done = subprocess.run([BIN / program, *args], capture_output=True, text=True, **where)
    output = iter(done.stdout.splitlines())
    for line in shown:
        is_there = line == "..." or any(each.startswith(line) for each in output)
        assert is_there, f"{command} did not print {line!r}:\n{done.stdout}{done.stderr}"


def test_write_a_game(tmp_path, start_daemon):
    follow("write-a-game.md", tmp_path)
    assert "no fault" in run_cli("check", "pig.py", "--matches=6", cwd=tmp_path).stdout

    config = tmp_path / "gameserver.toml"
    daemon = start_daemon(config.read_text().replace("pig.py", "../pig.py") + listen("web"))
    command = [BIN / "gameserver", "bot", "pig.py", "--server", daemon.url, "--playouts=5"]
    with subprocess.Popen(command, cwd=tmp_path) as bot, NativeClient(daemon.url, 60) as reader:
        reader.hello("Reader")
        reader.quick_match("pig")
        reader.do("ready")
        while not isinstance(news := reader.receive(), notices.Ended):
            is_played = isinstance(news, notices.Started | notices.Recorded)
            if is_played and (scene := reader.look()).seat in scene.on_turn:
                reader.act("roll")
    assert (bot.returncode, news.match.options) == (0, {"target": 20})
    assert max(news.outcome.scores) >= 20


def test_time_teams_secrets(tmp_path):
    follow("time-teams-secrets.md", tmp_path)


def test_questions_and_calls(tmp_path):
    follow("questions-and-calls.md", tmp_path)
    assert "no fault" in run_cli("check", "duel.py", "--matches=6", cwd=tmp_path).stdout


def test_write_a_protocol(tmp_path, start_daemon, stack):
    env = follow("write-a-protocol.md", tmp_path)
    daemon = start_daemon(listen("duel"), env=env)
    terminals = {name: stack.enter_context(Netcat(daemon["duel"])) for name in "AB"}
    for line in (tmp_path / "session").read_text().strip().splitlines():
        name, arrow, text = line.split(maxsplit=2)
        if text == "^C":
            terminals[name].close()
        elif arrow == "→":
            terminals[name].send(text)
        else:
            assert terminals[name].receive() == text

    round_trip = """
from framed import FramedAdapter, FrameDecoder
decoder = FrameDecoder()
for byte in FramedAdapter.encode(None, "NAME Tõnu"):
    assert decoder.next_message() is None
    decoder.feed(bytes([byte]))
assert (decoder.next_message(), decoder.buffered) == ("NAME Tõnu", 0)
"""
    subprocess.run([sys.executable, "-c", round_trip], cwd=tmp_path, env=env, check=True)
