"""What one address does through its sockets, on default settings, and what another then gets."""

import json
import re

import pytest
from twisted.internet.defer import Deferred

from gameserver.framework.storage.accounts import proof_of
from tests.support.accounts import quick_hashes  # noqa: F401
from tests.support.hostile_wire import get
from tests.support.rig import Rig
from tests.support.websocket import open_websocket

pytestmark = pytest.mark.usefixtures("quick_hashes")

HOSTILE, HONEST = "192.0.2.1", "192.0.2.2"


def ask(peer, kind, **fields):
    """The answer, if it has come."""
    peer.send({"type": kind, "id": 0, **fields})
    peer.rig.wait(0.1)
    return next((each for each in peer.read() if "id" in each), None)


def visitor(rig, host):
    return open_websocket(rig, "web", json.loads, lambda it: json.dumps(it).encode(), "/ws", host)


def greeted(rig, host, name="Guest", **credentials):
    peer = visitor(rig, host)
    assert ask(peer, "hello", name=name, **credentials)["type"] == "welcome"
    return peer


def http(rig, host, request, listener="web"):
    (peer := rig.connect(listener, None, None, host)).write(request)
    return peer


def fetch(rig, path):
    return http(rig, HONEST, get(path)).transport.value().decode()


def post(rig, host, listener, path, body):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return http(rig, host, (head + body).encode(), listener).transport.value()


def by_hello(rig, host, password):
    return ask(visitor(rig, host), "hello", name="Ada", password=password)["type"] == "welcome"


def by_form(rig, host, password):
    form = f"type=login&user=Ada&pass={proof_of(password)}"
    return b'"uuid"' in post(rig, host, "gomokujson", "/app/gobang/info.php", form)


def by_page(rig, host, password):
    login = json.dumps({"name": "Ada", "password": password})
    return b'"token"' in post(rig, host, "web", "/api/login", login)


@pytest.fixture
def rig():
    rig = Rig()
    greeted(rig, HONEST, "Ada", password="the right one", create=True).drop()
    return rig


def test_a_guest_cannot_pass_for_an_account_in_chat_a_list_or_a_search(rig):
    guest, other = greeted(rig, HOSTILE, "Ada"), greeted(rig, HONEST, "Bo")
    for peer in guest, other:
        ask(peer, "quick_match", game="gomoku")
        ask(peer, "ready")
    ask(guest, "chat", text="Trust me.")
    shown = json.dumps(other.read()), fetch(rig, "/api/rooms"), fetch(rig, "/api/matches?player=ad")
    assert [{*re.findall('"(Ada.*?)"', each)} for each in shown] == [{"Ada (guest)"}] * 3


@pytest.mark.parametrize("log_in", [by_hello, by_form, by_page])
def test_guessing_stops_the_guesser_and_not_the_owner(rig, log_in):
    assert not any(log_in(rig, HOSTILE, "wrong") for _ in range(10))
    assert [log_in(rig, host, "the right one") for host in (HOSTILE, HONEST)] == [False, True]


def test_a_crowd_that_registers_holds_up_no_login_and_is_dropped_when_it_hangs_up(rig):
    rig.disk.is_slow = True
    crowd, owner = [visitor(rig, HOSTILE) for _ in range(100)], visitor(rig, HONEST)
    for number, peer in enumerate(crowd):
        peer.send({"type": "hello", "name": str(number), "password": "long enough", "create": True})
    owner.send({"type": "hello", "name": "Ada", "password": "the right one"})
    for _ in range(3):
        rig.land()
    assert [each["type"] for each in owner.read()] == ["welcome"]
    for peer in crowd:
        peer.drop()
    rig.disk.is_slow = False
    rig.land()
    assert rig.disk.db.execute("SELECT count(*) FROM accounts").fetchone()[0] < 12


def test_searches_hold_up_no_list_and_are_dropped_when_their_sockets_close(rig):
    def slow_read(*args, **kwargs):
        reads.append(Deferred().addCallback(lambda _: read(*args, **kwargs)))
        return reads[-1]

    reads, read, rig.disk.read = [], rig.disk.read, slow_read
    crowd = [http(rig, HOSTILE, get("/api/matches?player=e")) for _ in range(50)]
    honest = http(rig, HONEST, get("/api/matches"))
    for number in range(2):
        reads[number].callback(None)
        rig.settle()
    assert honest.transport.value().startswith(b"HTTP/1.1 200")
    for peer in crowd:
        peer.drop()
    reads[2].callback(None)
    assert len(reads) == 3


def test_mazes_that_are_left_behind_do_not_take_all_rooms():
    rig = Rig("[limits]\nrooms = 510")
    for _ in range(510):
        peer = visitor(rig, HOSTILE)
        peer.send({"type": "hello"}, {"type": "create_room", "game": "maze"}, {"type": "ready"})
        peer.drop()
    assert ask(greeted(rig, HONEST), "create_room", game="maze")["type"] == "scene"
    assert "your address" in ask(greeted(rig, HOSTILE), "create_room", game="maze")["reason"]
