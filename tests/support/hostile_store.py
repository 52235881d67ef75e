"""Clients that try to take a daemon's rooms, bots, hashes, files and queries.

They are called like those of `hostile_wire`, and each gives a count of what it did.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from itertools import count

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.support.hostile_wire import dial
from tests.support.websocket import frame, handshake

_PIECE = 128 * 1024


def http(address, source):
    return closing(HTTPConnection(*address, timeout=120, source_address=(source, 0)))


def ask(link, method, path, body=None):
    link.request(method, path, body)
    return json.load(link.getresponse())


def upload(address, data, source):
    """Gives the last answer."""
    with http(address, source) as link:
        known = ""
        for start in range(0, len(data), _PIECE):
            query = f"more={start + _PIECE < len(data)}{known}"
            answer = ask(link, "POST", f"/api/files?{query}", data[start : start + _PIECE])
            known = f"&upload={answer.get('upload')}"
    return answer


@contextmanager
def player(address, source):
    """Gives a function that sends a request of `native`, and gives its answer."""

    def request(kind, **fields):
        socket.send(json.dumps({"type": kind, "id": 0, **fields}))
        while "id" not in (answer := json.loads(socket.recv(60))):
            pass
        return answer

    with connect("ws://localhost/ws", sock=dial(address, source), max_queue=None) as socket:
        yield request


def _repeat(seconds, sockets, work):
    end, numbers = time.monotonic() + seconds, count()

    def loop(_):
        done = 0
        while time.monotonic() < end:
            with suppress(OSError, WebSocketException):
                done += work(next(numbers))
        return done

    with ThreadPoolExecutor(sockets) as pool:
        return sum(pool.map(loop, range(sockets)))


def leaves_mazes(address, seconds, source="127.0.0.10"):
    """Starts a maze alone and hangs up, on 25 sockets. Gives the mazes."""

    def one(_):
        with player(address, source) as request:
            request("hello")
            request("create_room", game="maze")
            return request("ready")["type"] == "ok"

    return _repeat(seconds, 25, one)


def idles_with_bots(address, seconds, source="127.0.0.11"):
    """Sits in eight rooms, each with a bot. Gives the bots."""
    bots = 0
    with ExitStack() as stack:
        for _ in range(8):
            request = stack.enter_context(player(address, source))
            secret = request("hello")["secret"]
            room = request("create_room", game="gomoku")["scene"]["room"]["id"]
            with http(address, source) as link:
                order = json.dumps({"room": room, "secret": secret})
                bots += "name" in ask(link, "POST", "/api/bots", order)
        time.sleep(seconds)
    return bots


def registers(address, seconds, source="127.0.0.12"):
    """Registers on 490 sockets at once, every five seconds. Gives the attempts."""

    def wave(number):
        with ExitStack() as stack:
            for each in range(490):
                hello = {
                    "name": f"crowd {number} {each}",
                    "password": "long enough",
                    "create": True,
                }
                message = frame(json.dumps({"type": "hello", **hello}).encode())
                stack.enter_context(dial(address, source)).sendall(handshake("/ws") + message)
            time.sleep(5)
        return 490

    return _repeat(seconds, 1, wave)


def logs_in(address, seconds, name, password, source):
    """Over and over, on four sockets. Gives the attempts."""

    def one(_):
        with player(address, source) as request:
            return bool(request("hello", name=name, password=password, create=True))

    return _repeat(seconds, 4, one)


def searches(address, seconds, source="127.0.0.13"):
    """Back to back, for pages that are as hard to fill as any. Gives the answers."""
    queries = ["matches?player=e&before=" + "0" * 15 + "1", "matches?player=e&limit=1000"]
    queries += ["matches?player=nobody", "leaderboard/gomoku?limit=1000"]

    def one(number):
        with http(address, source) as link:
            return bool(ask(link, "GET", f"/api/{queries[number % len(queries)]}"))

    return _repeat(seconds, 8, one)


def uploads(address, seconds, data, source):
    """Opens the file over and over, beside an upload that it never ends. Gives the files."""

    def one(_):
        with http(address, source) as link:
            ask(link, "POST", "/api/files?more=true", b"{")
        return "id" in upload(address, data, source)

    return _repeat(seconds, 1, one)
