"""The replay process and the built-in bots."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.server.engines.opponents import MAX_BOTS
from tests.support.daemon import Daemon, eventually, listen
from tests.support.matches import finished_gomoku, greeted, request, start_match

pytestmark = pytest.mark.long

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


def call_bot(daemon, client, room, secret=None, key=None, opponent="easy"):
    order = {
        "room": room,
        "secret": secret or client.welcome.secret,
        "key": key,
        "opponent": opponent,
    }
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
    started += [each for child in started for each in child.children()]
    session = os.getsid(daemon.process.pid)  # Linux weighs niceness only within one
    assert {os.getsid(each.pid) for each in started} == {session}
    assert min(each.nice() for each in started) > os.nice(0)
    daemon.stop(how)
    eventually(lambda: all(map(has_ended, started)))


def test_a_match_against_a_bot_goes_on_after_the_daemon_is_killed(start_daemon, stack):
    daemon = start_daemon(listen("web"))
    host = greeted(stack, daemon, "Host")
    scene = host.create_room("gomoku", listed=False)
    assert call_bot(daemon, host, scene.room.id, key=scene.key) == 202
    host.do("ready")
    host.wait_for(notices.Started)
    host.act("place", x=7, y=7)

    daemon.restart(signal.SIGKILL)

    again = stack.enter_context(NativeClient(daemon.url))
    again.hello("Host", secret=host.welcome.secret)
    eventually(lambda: again.look().on_turn == (0,), 60)
    again.act("place", **again.legal_actions()[0].args)
    eventually(lambda: len(again.look().history) == 4, 60)
