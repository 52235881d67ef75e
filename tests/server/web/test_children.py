"""The replay process and the built-in bots."""

import json
import signal
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import psutil
import pytest
from twisted.internet.defer import Deferred
from websockets.sync.client import connect

from gameserver.codecs.native import notices
from gameserver.protocol import Request, commands, new_secret
from gameserver.server.web import opponents
from gameserver.server.web.opponents import MAX_BOTS
from tests.support import needs
from tests.support.daemon import Daemon, eventually, listen
from tests.support.matches import finished_gomoku, greeted, request, start_match
from tests.support.rig import Rig

MOODY = """
import os, time
from pathlib import Path
from gameserver import Game, action

class Moody(Game):
    name = "moody"
    seats = ("a", "b")
    mood: str = ""

    @action
    def feel(self, turn, mood: str):
        self.mood = mood
        turn.win()

    def drawing(self, seat):
        print("drawing", flush=True)
        while self.mood == "spin":
            pass
        if self.mood == "sleep":
            Path(__file__).with_name("asleep").touch()
            time.sleep(1000)
        if self.mood == "exit":
            os._exit(1)
        if self.mood == "raise":
            raise ValueError("a secret")
"""


@pytest.fixture(scope="module")
def moody(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moody")
    (folder / "moody.py").write_text(MOODY)
    with Daemon(folder, 'games = ["moody.py"]\n[limits]\nrule_time = 0.3\n' + listen("web")) as it:
        yield it


def match_in_mood(stack, daemon, mood):
    match, (first, _) = start_match(stack, daemon, "moody", "A", "B")
    first.act("feel", mood=mood)
    return f"/api/matches/{match}"


def children(daemon):
    return psutil.Process(daemon.process.pid).children()


def bots(daemon):
    """Reaped ones are gone. Those that have only ended still count."""
    return [child for child in children(daemon) if not is_projector(child)]


def is_projector(process):
    try:
        return "gameserver.server.replays" in " ".join(process.cmdline())
    except psutil.Error:
        return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def call_bot(daemon, client, room, secret=None, key=None):
    order = {"room": room, "secret": secret or client.welcome.secret, "key": key}
    return request(f"{daemon.url}/api/bots", json.dumps(order).encode())[0]


@pytest.mark.parametrize(("mood", "status"), [("spin", 422), ("raise", 422), ("exit", 503)])
def test_a_broken_rule_costs_only_its_own_frames(moody, stack, mood, status):
    match = match_in_mood(stack, moody, mood)
    answer, body = moody.fetch(f"{match}/frames?start=1")
    assert answer == status
    assert b"a secret" not in body
    assert moody.get(f"{match}/replay")["verdict"] == "A won"
    assert moody.get(f"{match}/frames")["frames"][0]["view"] == {"mood": ""}


def test_a_stuck_replay_holds_up_no_page_and_is_replaced(moody, stack):
    match = match_in_mood(stack, moody, "sleep")
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(request, f"{moody.url}{match}/frames?start=1")
        eventually((moody.folder / "asleep").exists)
        assert moody.fetch("/")[0] == moody.fetch(match)[0] == 200
        finished_gomoku(stack, moody, "A", "B")
        assert not stuck.done()
        assert stuck.result()[0] == 503
    assert moody.get(f"{match}/replay")["verdict"] == "A won"
    eventually(lambda: len(children(moody)) == 1)


def test_a_bot_joins_an_unlisted_room_of_a_game_from_a_file_and_goes_when_left(daemon, stack):
    host = greeted(stack, daemon, "Host")
    scene = host.create_room("connect4", listed=False)
    room = scene.room.id
    assert call_bot(daemon, host, room, secret="guess") == 403
    assert [call_bot(daemon, host, room, key=scene.key) for _ in range(2)] == [202, 409]
    host.do("ready")
    host.wait_for(notices.Started)
    host.act("drop", x=3)
    assert [host.wait_for(notices.Recorded).entry.seat for _ in range(2)] == [0, 1]
    host.do("leave")
    eventually(lambda: not bots(daemon))


def test_an_address_with_every_bot_gives_way_and_so_does_an_idle_bot(monkeypatch):
    killed = []

    def child(_core, name, *_, **__):
        return SimpleNamespace(ended=Deferred(), kill=lambda: killed.append(name))

    monkeypatch.setattr(opponents, "Child", child)
    rig = Rig("[limits]\nnew_bots_per_address = 9")
    rig.listeners["web"].url = "http://127.0.0.1:1"
    bots = opponents.Opponents(rig.listeners["web"])

    def call(source):
        host = rig.player("Host", secret=(secret := new_secret()))
        room = host.ok(commands.OpenRoom(rig.venue("gomoku"))).room.id
        order = json.dumps({"room": room, "secret": secret}).encode()
        return bots.respond(Request("POST", "/api/bots", {}, {}, order, source=source)).status

    assert [call("a") for _ in range(9)] == [202] * 8 + [503]
    assert [call("b") for _ in range(5)] == [202] * 4 + [503]
    assert killed == ["Bot 1", "Bot 2", "Bot 3", "Bot 4"]
    rig.wait(opponents.IDLE_TIME + 1)
    assert [call("b") for _ in range(8)] == [202] * 8
    monkeypatch.setattr(opponents, "MAX_BOTS", 100)
    assert [call("b") for _ in range(2)] == [202, 429]


def test_bots_are_bounded_and_take_only_turns(daemon, stack):
    racer = greeted(stack, daemon, "Racer")
    assert call_bot(daemon, racer, racer.create_room("maze").room.id) == 409
    hosts = [greeted(stack, daemon, "Host") for _ in range(2)]
    rooms = [host.create_room("whist").room.id for host in hosts]
    answers = [call_bot(daemon, hosts[n % 2], rooms[n % 2]) for n in range(MAX_BOTS + 1)]
    for host in hosts:
        host.do("leave")
    assert answers == [202] * MAX_BOTS + [503]
    eventually(lambda: not bots(daemon))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_children_end_with_the_daemon(start_daemon, stack, how):
    daemon = start_daemon(listen("web"))
    host = greeted(stack, daemon, "Host")
    call_bot(daemon, host, host.create_room("gomoku").room.id)
    daemon.fetch("/api/matches/nothing/replay")
    while host.wait_for(notices.RoomChanged).player.name == "Host":
        pass
    started = children(daemon)
    assert len(started) == 2
    daemon.stop(how)
    eventually(lambda: all(map(has_ended, started)))


def test_under_tls_a_bot_comes_by_a_loopback_port_that_closes_after_it(
    start_daemon, stack, tmp_path
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [needs.program("openssl"), *make.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    daemon = start_daemon(
        listen("web", f"ssl:0:interface=127.0.0.1:privateKey={key}:certKey={certificate}")
    )
    trust, address = ssl.create_default_context(cafile=certificate), "{}:{}".format(*daemon["web"])
    socket = stack.enter_context(connect(f"wss://{address}/ws", ssl=trust, proxy=None))

    def ask(**message):
        socket.send(json.dumps(message))
        return json.loads(socket.recv(60))

    def ports():
        return sum(
            c.status == "LISTEN" for c in psutil.Process(daemon.process.pid).net_connections()
        )

    secret = ask(type="hello", name="Host")["secret"]
    order = {
        "room": ask(type="create_room", game="gomoku")["scene"]["room"]["id"],
        "secret": secret,
    }
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=trust))
    with opener.open(f"https://{address}/api/bots", json.dumps(order).encode()) as response:
        name = json.load(response)["name"]
    while json.loads(socket.recv(60))["player"]["name"] != name:
        pass
    assert ports() == 2
    ask(type="leave")
    eventually(lambda: ports() == 1)
