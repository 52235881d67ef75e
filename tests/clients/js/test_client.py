"""The JavaScript client, as `npm pack` gives it, in Node 22 and outside the checkout."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from gameserver.protocol import UNCHANGED, diff
from tests.support import needs
from tests.support.daemon import Daemon, eventually, listen, run_cli
from tests.support.node import installed, node
from tests.support.relay import Relay
from tests.support.suspensions import RENAMED, deploy, tally_daemon

HERE = Path(__file__).parent

RULES = '''
from enum import Enum
from typing import Literal

from pydantic import BaseModel

from gameserver import Game, Grid, Options, action


class Suit(Enum):
    HEARTS = "hearts"
    SPADES = "spades"


class Seen(BaseModel):
    hand: list[tuple[int, Suit]] = []
    board: Grid | None = None
    scores: dict[int, float] = {}


class Terms(Options):
    open_to_players = ("size",)
    size: int = 3
    folder: str = ""


class Cards(Game):
    name = "two-cards"
    seats = ("a", "b")
    options: Terms = Terms()
    deck: list[int] = []

    def view(self, seat) -> Seen:
        return Seen()

    @action
    def lead(self, turn, suit: Suit, how: Literal["up", "down"] = "up"):
        """Ends a comment: */"""

    @action
    async def fold(self, turn): ...
'''
HASTY = """
from gameserver import Game, action


class Hasty(Game):
    name = "hasty"
    seats = ("a", "b")
    reconnect_grace = 0.1

    @action
    def wait(self, turn): ...
"""
RIGHT = """
import { connect } from "gameserver-client";
const me = await connect("http://127.0.0.1:8400");
const room = await me.quickMatch("two-cards", { options: { size: 4 } });
await room.act("lead", { suit: "hearts" });
await room.act("fold");
const question: import("./cards.js").Question | null = room.question;
const events: import("./cards.js").GameEvent[] = room.events;
await room.act("answer", { value: question?.choices?.[0] });
const suit: "hearts" | "spades" = room.view!.hand[0][1];
const width: number | undefined = room.view!.board?.width;
"""
WRONG = [
    'room.act("laed", { suit: "hearts" });',
    'room.act("lead");',
    'room.act("lead", { suit: "clubs" });',
    'room.act("lead", { suit: "hearts", how: 1 });',
    'room.act("fold", { now: true });',
    'room.act("answer");',
    "room.view!.deck;",
    "room.view.hand;",
    'me.quickMatch("cards");',
    'me.quickMatch("two-cards", { options: { folder: "/" } });',
]


def run(*command, cwd, **variables):
    environment = os.environ | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, npm = tmp_path_factory.mktemp("project"), needs.program("npm")
    (folder / "package.json").write_text('{"type": "module"}')
    packed = run(npm, "pack", "--silent", needs.ROOT / "clients/js", cwd=folder).stdout.strip()
    done = run(npm, "install", "--offline", "--no-audit", f"./{packed}", cwd=folder)
    assert done.returncode == 0, done.stderr
    for script in HERE.glob("*.js"):
        shutil.copy(script, folder)
    return folder


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    games = [
        f"{needs.ROOT}/tests/support/{name}.py" for name in ("games", "auction", "bazaar", "raids")
    ]
    folder = tmp_path_factory.mktemp("daemon")
    (hasty := folder / "hasty.py").write_text(HASTY)
    config = f"games = {json.dumps([*games, str(hasty)])}\n{listen('web')}"
    with Daemon(folder, config) as daemon:
        yield daemon


def value(chance, depth=3):
    kind, size = chance.randrange(4 if depth else 1), chance.randrange(6)
    if kind == 0:
        return chance.choice([None, True, 0, 1, "", "a"])
    if kind == 1:
        keys = chance.sample(["a", "0", "splice", "__proto__", "length"], size)
        return {key: value(chance, depth - 1) for key in keys}
    return [value(chance, depth - 1) for _ in range(size)]


def test_the_client_against_a_daemon(project, daemon):
    chance, patches = random.Random(0), []
    for _ in range(300):
        head, old, new = [value(chance, 1), 1, 2], value(chance), value(chance)
        for a, b in (old, new), ([*head, old, 3], [*head, new, old, 3]), ([*head, old], head):
            if (patch := diff(a, b)) is not UNCHANGED:
                patches.append([a, patch, b])
    (project / "patches.json").write_text(json.dumps(patches))
    done = run(node(), "client.test.js", cwd=project, SERVER=daemon.url)
    assert done.returncode == 0, done.stdout + done.stderr


def test_two_programs_play_a_match(project, daemon):
    command = node(), "bot.js", daemon.url
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as first:
        second = run(*command, cwd=project)
        assert sorted([first.stdout.read(), second.stdout]) == ["loss\n", "win\n"]


def test_an_act_whose_answer_is_lost_is_played_once_across_a_restart(project, daemon, stack):
    relay = stack.enter_context(Relay(lambda: daemon["web"]))
    command = node(), "bet.js", relay.url, daemon.url
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    buyer = stack.enter_context(subprocess.Popen(command, cwd=project, text=True, **pipes))
    stack.callback(buyer.kill)
    match = buyer.stdout.readline().strip()
    relay.is_down = True
    relay.cut_at_next("answer")
    print(file=buyer.stdin, flush=True)
    eventually(lambda: daemon.get(f"/api/matches/{match}")["actions"])
    daemon.restart()
    relay.is_down = False
    assert json.loads(buyer.stdout.readline()) == [[0, 5], [1, 5]]


def test_a_suspension_ends_acts_and_turns_in_words_and_costs_no_secret(project, tmp_path, stack):
    daemon, relay = stack.enter_context(tally_daemon(tmp_path))
    command = node(), "suspended.js", relay.url
    script = stack.enter_context(subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE))
    stack.callback(script.kill)
    texts = json.loads(script.stdout.readline())
    assert ["suspended: a rule has failed" in each for each in texts] == [True] * 3
    deploy(daemon, relay, RENAMED)
    after = json.loads(script.communicate(timeout=30)[0])
    assert ["does not have its game" in each for each in after["texts"]] == [True] * 3
    assert after["kept"] == [["suspended", True]] * 3


def test_it_conforms(project):
    command = f"{node()} {project / 'bot.js'} http://{{host}}:{{port}}"
    done = run_cli("conform", "native", "--client", "--strict", "--run", command)
    assert done.returncode == 0, done.stdout


def test_the_daemon_serves_the_same_file(daemon):
    source = (needs.ROOT / "clients/js/gameserver.js").read_bytes()
    assert daemon.fetch("/static/gameserver.js") == (200, source)


def test_a_wrong_use_of_a_game_does_not_compile(project):
    (project / "cards.py").write_text(RULES)
    assert run_cli("types", "cards.py", "-o", "cards.d.ts", cwd=project).returncode == 0
    (project / "play.ts").write_text(RIGHT + "\n".join(WRONG))
    flags = "--strict", "--noEmit", "--module", "nodenext", "--target", "es2024"
    said = run(installed(".bin/tsc"), *flags, "play.ts", "cards.d.ts", cwd=project).stdout
    first = RIGHT.count("\n") + 1
    wrong = {("play.ts", str(line)) for line in range(first, first + len(WRONG))}
    assert set(re.findall(r"^(\S+)\((\d+),", said, re.MULTILINE)) == wrong, said


def test_the_client_in_games_that_ask(project, daemon):
    done = run(
        node(), "--test", "--test-timeout=60000", "asking.test.js", cwd=project, URL=daemon.url
    )
    assert done.returncode == 0, done.stdout
