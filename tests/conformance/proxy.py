"""A proxy that makes a sound server or client a broken one, in one way.

A fault is given by what it does to the implementation's messages. `on` and `to` count connections
from 0, and `nth` counts matching messages from 1. Everything else passes byte for byte.
"""

import selectors
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gameserver.framework.conformance import ANYTHING, matches
from gameserver.framework.wire.codec import Goodbye, ProtocolError

CLOSE = object()
"""Among messages, it closes the connection. A float among them is a pause."""
ABSENT = object()
"""Among changes, it removes a key."""


@dataclass(frozen=True)
class Fault:
    trigger: str
    """`says` for a message of the implementation's, `hears` for one of the kit's, or `split`,
    `merged`, `opens` or `closes`."""
    pattern: object = ANYTHING
    effect: object = lambda message: [CLOSE]
    on: int | None = None
    nth: int = 1
    to: int | None = None
    recurs: bool = False


def _made(messages):
    return lambda seen: [each(seen) if callable(each) else each for each in messages]


def swap(pattern, *messages, **where):
    """A function among the messages is given the one that matched."""
    return Fault("says", pattern, _made(messages), **where)


def drop(pattern, **where):
    return swap(pattern, **where)


def before(pattern, *messages, **where):
    return swap(pattern, *messages, lambda same: same, **where)


def after(pattern, *messages, **where):
    return swap(pattern, lambda same: same, *messages, **where)


def repeat(pattern, **where):
    return after(pattern, lambda same: same, **where)


def change(pattern, /, on=None, nth=1, **fields):
    return swap(pattern, lambda message: _changed(message, fields), on=on, nth=nth)


def upon(pattern, *messages, **where):
    """The implementation answers a message of the kit's with these, before anything else."""
    return Fault("hears", pattern, _made(messages), **where)


def dies_of(pattern, **where):
    return upon(pattern, CLOSE, **where)


def dies_of_split_writes(**where):
    return Fault("split", **where)


def dies_of_merged_writes(pattern=ANYTHING, **where):
    """Of a write that holds such a message, and another after it."""
    return Fault("merged", pattern, **where)


def always(fault):
    return replace(fault, recurs=True)


def opens_with(data):
    return Fault("opens", effect=lambda _: [data])


def stays_open(**where):
    return Fault("closes", **where)


def _changed(value, changes):
    if not isinstance(value, dict):
        return replace(value, **changes)
    changed = dict(value)
    for key, new in changes.items():
        is_nested = new and isinstance(new, dict) and isinstance(value.get(key), dict)
        changed[key] = _changed(value[key], new) if is_nested else new
    return {key: each for key, each in changed.items() if each is not ABSENT}


@dataclass
class Flow:
    """One direction of one connection."""

    number: int
    source: socket.socket
    sink: socket.socket
    decoder: object
    is_tested: bool
    held: bytearray = field(default_factory=bytearray)


class Proxy:
    def __init__(self, upstream, wire, fault, tests_server):
        self.has_fired = False
        self._upstream, self._wire, self._fault = upstream, wire, fault
        self._tests_server = tests_server
        self._seen = 0
        self._outputs = []
        self._ends = Counter()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = self._listener.getsockname()
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._control, self._requests = socket.socketpair()
        self._selector.register(self._requests, selectors.EVENT_READ)
        self._pool = ThreadPoolExecutor(1)

    def __enter__(self):
        self._running = self._pool.submit(self._run)
        return self

    def __exit__(self, *exception):
        self._control.close()
        self._pool.shutdown()
        for flow in self._outputs:
            flow.source.close()
            flow.sink.close()
        for each in (self._listener, self._selector):
            each.close()
        self._running.result()  # a crash of the proxy proves nothing

    def settle(self):
        """Wait until all that has reached the proxy has been dealt with."""
        self._control.sendall(b"?")
        self._control.recv(1)

    def _run(self):
        with self._requests:
            while True:
                ready = [key for key, _ in self._selector.select()]
                if work := [key for key in ready if key.fileobj is not self._requests]:
                    for key in work:
                        with suppress(OSError):
                            self._pump(key.data) if key.data else self._accept()
                elif self._requests.recv(1):
                    self._requests.sendall(b"!")
                else:
                    return

    def _accept(self):
        client = self._listener.accept()[0]
        server = socket.create_connection(self._upstream)
        number = len(self._outputs)
        for source, sink in (client, server), (server, client):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            is_tested = (source is server) == self._tests_server
            flow = Flow(number, source, sink, self._wire.decoder(source is server), is_tested)
            self._selector.register(source, selectors.EVENT_READ, flow)
            if is_tested:
                self._outputs.append(flow)
        if self._fault.trigger == "opens" and self._fires(self._outputs[-1], None):
            self._inject(self._outputs[-1], None)

    def _pump(self, flow):
        data = b""
        with suppress(OSError):
            data = flow.source.recv(65536)
        if not data:
            self._selector.unregister(flow.source)
            self._end(flow)
            return
        flow.held += data
        is_watched = flow.is_tested == (self._fault.trigger in ("says", "closes"))
        if is_watched and flow.decoder and not self._is_spent:
            try:
                flow.decoder.feed(data)
                self._inspect(flow)
                return
            except Goodbye:  # a WebSocket's way to close
                flow.decoder = None
                if self._keeps_open(flow):
                    return
            except ProtocolError:
                flow.decoder = None
        self._forward(flow, keep=0)

    def _end(self, flow):
        """A server that is kept open closes at last when the kit does, or each case would wait."""
        self._ends[flow.number] += 1
        if self._tests_server and self._ends[flow.number] == 2:
            with suppress(OSError):
                flow.source.shutdown(socket.SHUT_WR)
            flow.sink.shutdown(socket.SHUT_WR)
        elif not self._keeps_open(flow):
            flow.sink.shutdown(socket.SHUT_WR)

    def _inspect(self, flow):
        trigger = self._fault.trigger
        while not self._is_spent and (message := flow.decoder.next_message()) is not None:
            rest = flow.decoder.buffered
            is_due = trigger in ("says", "hears") or (trigger == "merged" and rest > 1)
            if is_due and self._fires(flow, message):
                if trigger == "says":  # keep only what came before it, such as a preamble
                    raw, own = flow.held[: len(flow.held) - rest], self._encode(message)
                    flow.held[: len(raw)] = b""
                    flow.sink.sendall(raw.removesuffix(own) if raw.endswith(own) else b"")
                self._inject(flow, message)
            self._forward(flow, keep=rest)
        if trigger == "split" and 0 < flow.decoder.buffered < 20 and self._fires(flow, None):
            self._inject(flow, None)
        is_whole = self._is_spent or trigger != "says"
        self._forward(flow, keep=0 if is_whole else flow.decoder.buffered)

    def _keeps_open(self, flow):
        if self._fault.trigger != "closes" or not flow.is_tested:
            return False
        if is_chosen := self._fault.on in (None, flow.number):
            self.has_fired = True
        return is_chosen

    def _fires(self, flow, message):
        if self._fault.on not in (None, flow.number) or not matches(self._fault.pattern, message):
            return False
        self._seen += 1
        self.has_fired = self._seen >= self._fault.nth
        return self.has_fired

    @property
    def _is_spent(self):
        return self.has_fired and not self._fault.recurs

    def _inject(self, flow, seen):
        output = self._outputs[flow.number if self._fault.to is None else self._fault.to]
        for message in self._fault.effect(seen):
            if message is CLOSE:
                self._cut(output)
            elif isinstance(message, float):
                time.sleep(message)
            else:
                output.sink.sendall(self._encode(message))

    def _cut(self, output):
        """The server lets go of the player first, or the next case might still meet it."""
        with suppress(OSError):
            output.source.shutdown(socket.SHUT_WR)
            while self._tests_server and output.source.recv(65536):
                pass
        output.sink.shutdown(socket.SHUT_RDWR)
        output.source.shutdown(socket.SHUT_RDWR)

    def _encode(self, message):
        if isinstance(message, bytes):
            return message
        return self._wire.encoder(self._tests_server)(message)

    def _forward(self, flow, keep):
        if (count := len(flow.held) - keep) > 0:
            data, flow.held = flow.held[:count], flow.held[count:]
            flow.sink.sendall(data)
