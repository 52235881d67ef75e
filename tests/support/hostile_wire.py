"""Clients that try to take a daemon's memory or CPU through its sockets.

Each takes a listener's address on loopback, runs for `seconds`, and gives a count of what it did.
`source` is the address that it comes from. Only 127.0.0.1 is spared the limits on an address.
"""

import json
import select
import socket
import time
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed
from websockets.frames import Opcode
from websockets.sync.client import connect

from tests.support.websocket import frame, handshake


def dial(address, source):
    return socket.create_connection(address, timeout=30, source_address=(source, 0))


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def never_reads(address, seconds, path, sockets=200, source="127.0.0.2"):
    """Asks for a long page several times on each socket. Gives the sockets that asked."""
    asked = 0
    with ExitStack() as stack:
        for _ in range(sockets):
            with suppress(OSError):
                stack.enter_context(dial(address, source)).sendall(get(path) * 20)
                asked += 1
        time.sleep(seconds)
    return asked


def never_finishes(address, seconds, sockets=400, source="127.0.0.3"):
    """Sends most of the largest message on each socket. Gives the sockets that did."""
    data, begun = handshake("/ws") + frame(b"x" * 130_000)[:-1], 0
    with ExitStack() as stack:
        for _ in range(sockets):
            with suppress(OSError):
                stack.enter_context(dial(address, source)).sendall(data)
                begun += 1
        time.sleep(seconds)
    return begun


def asks_and_hangs_up(address, seconds, path, burst=499, source="127.0.0.4"):
    """Once a second, asks on `burst` sockets and closes them. Gives the requests."""
    end, asked = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        for _ in range(burst):
            with suppress(OSError), dial(address, source) as sock:
                sock.sendall(get(path))
                asked += 1
        time.sleep(1)
    return asked


def one_byte_chunks(address, seconds, sockets=1, source="127.0.0.5"):
    """Posts bodies that cost the most to read. Gives the bytes sent."""
    head = b"POST /absent HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
    request = head + b"1\r\nx\r\n" * 20_000 + b"0\r\n\r\n"
    return _flood(address, seconds, b"", request, sockets, source)


def pings(address, seconds, sockets=20, source="127.0.0.6"):
    """Sends frames that are no messages, but which must be answered. Gives the bytes sent."""
    opening = handshake("/ws") + _request("hello")
    return _flood(address, seconds, opening, frame(b"?", Opcode.PING) * 1000, sockets, source)


def refusals_and_looks(address, seconds, source="127.0.0.7"):
    """Two players pad a match's history for half of the time, and then keep asking to see it.

    Gives the requests that were answered.
    """
    end, answered = time.monotonic() + seconds, 0

    def ask(player, kind, **fields):
        nonlocal answered
        player.send(json.dumps({"type": kind, "id": 0, **fields}))
        while "id" not in (answer := json.loads(player.recv(30))):
            pass
        answered += 1
        return answer

    with ExitStack() as stack, suppress(ConnectionClosed):
        url, options = "ws://localhost/ws", {"max_size": None, "max_queue": None}
        pair = [
            stack.enter_context(connect(url, sock=dial(address, source), **options)) for _ in "ab"
        ]
        for player in pair:
            ask(player, "hello", name="Padder")
        room = ask(pair[0], "create_room", game="gomoku")["scene"]["room"]["id"]
        ask(pair[1], "join", room=room)
        for player in pair:
            ask(player, "ready")
        while time.monotonic() < end - seconds / 2:
            for player, other in pair, pair[::-1]:
                for _ in range(5):
                    ask(player, "act", action="place", args={"x": 10**4000, "y": 10**4000})
                if ask(player, "act", action="place", args={"x": 0, "y": 0})["type"] == "ok":
                    ask(player, "undo")
                    ask(other, "answer_undo", agree=True)
        while time.monotonic() < end:
            ask(pair[0], "look")
    return answered


def _request(kind):
    return frame(json.dumps({"type": kind}).encode())


def _flood(address, seconds, opening, data, sockets, source):
    """Send `data` over and over, and read the answers. A socket that is closed is replaced."""
    end, sent, unsent = time.monotonic() + seconds, 0, {}
    while (left := end - time.monotonic()) > 0:
        while len(unsent) < sockets:
            unsent[sock := dial(address, source)] = opening + data
            sock.setblocking(False)
        readable, writable, _ = select.select(unsent, unsent, [], left)
        for sock in {*readable, *writable}:
            try:
                if sock in readable and not sock.recv(2**16):
                    raise ConnectionError
                if sock in writable:
                    count = sock.send(unsent[sock])
                    unsent[sock], sent = unsent[sock][count:] or data, sent + count
            except OSError:
                del unsent[sock]
                sock.close()
    for sock in unsent:
        sock.close()
    return sent
