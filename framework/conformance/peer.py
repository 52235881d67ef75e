"""The kit's end of one connection, with the verbs that cases are written in.

Every wait has a deadline that nothing extends, and what is read is capped, so neither silence nor
babble can hold a case up.
"""

import socket
import ssl
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import methodcaller
from typing import Any, Generic, TypeVar, overload

from gameserver.framework.conformance.invariants import Invariants
from gameserver.framework.conformance.patterns import Like, Mismatch, Unreadable, matches, show
from gameserver.framework.conformance.transcript import RECEIVED, REMARK, SENT
from gameserver.framework.conformance.trial import Countdown, Skip, Trial
from gameserver.framework.wire.codec import Decoder, Goodbye, ProtocolError, drain

M = TypeVar("M")
T = TypeVar("T")

MAX_BYTES = 8 * 1024 * 1024
MAX_MESSAGES = 50_000
CLOSED = "the connection was closed"

_EARLINESS = 0.1  # how far two clocks may disagree about a deadline
_POLL = 0.5
_DRIPS = 200
_UNREADABLE = "bytes that cannot be read"


@dataclass(frozen=True)
class Wire(Generic[M]):
    """A codec. Each function is told whether it is for the server's stream, or for a client's."""

    decoder: Callable[[bool], Decoder[M]]
    encoder: Callable[[bool], Callable[[M], bytes]]


class Peer(Generic[M]):
    """In a server's case it connects. In a client's case it waits to be connected to.

    `port` is for a protocol whose server has a second one.
    """

    ignored: object = None
    """A pattern for messages that may come at any time, and that only `find` sees."""
    invariants: type[Invariants[Any, Any]] | None = None
    """They are told of all that it sends and reads."""

    def __init__(
        self, trial: Trial[Any], label: str, wire: Wire[M], port: int | None = None
    ) -> None:
        self.trial = trial
        self.label = label
        self.raw = bytearray()
        """Every byte that has been read."""
        self.heard: list[M] = []
        """Every message that has been read."""
        self.ending: str | None = None
        """Why no more will be."""
        self._inbox: deque[M] = deque()
        self._decoder = wire.decoder(not trial.tests_client)
        self._encode = wire.encoder(trial.tests_client)
        self.opened_at = time.monotonic()
        self._socket = trial.open(port)
        trial.hold(self)

    def carry_on(self, trial: Trial[Any]) -> None:
        """Take part in another case, after `trial.keep(peer)`."""
        self.trial = trial
        trial.hold(self)
        self._log(REMARK, "is still connected from an earlier case")

    # Sending

    def send(self, *messages: M | bytes) -> None:
        """In one write. Bytes go as they are."""
        self._write(self._render(messages))

    def trickle(self, *messages: M | bytes) -> None:
        """A byte at a time, or if there are many, in as many pieces as is quick."""
        data = self._render(messages)
        size = 1 + len(data) // _DRIPS
        self._log(REMARK, f"that was split into writes of {size} byte(s)")
        for start in range(0, len(data), size):
            self._write(data[start : start + size])
            self.trial.sleep(0.002 if start else 0.05)

    def hang_up(self) -> None:
        """Close without a word."""
        self._log(REMARK, "hangs up")
        self.ending = self.ending or "the kit had hung up"
        self._tell("left")
        self.close()

    def stop_sending(self) -> None:
        """Close as a server does, but go on reading."""
        self._log(REMARK, "closes its side")
        with suppress(OSError):
            self._shut_down()

    def leave(self) -> None:
        """Say goodbye, close, and wait for the server to have noticed."""
        self._log(REMARK, "leaves")
        self._say_goodbye(self._wait())

    def goodbye(self) -> None:
        """Override this to send what leaves the server tidy when the case is over."""

    # Expecting

    @overload
    def expect(self, pattern: Like[T], due: float | None = None) -> T: ...
    @overload
    def expect(self, pattern: object, due: float | None = None) -> M: ...
    def expect(self, pattern: object, due: float | None = None) -> object:
        """The next message must match. With `due`, it must not come before that monotonic time."""
        message = self._take(self._is_news, self._wait(due))
        if message is None:
            raise self._missing(self._gets(pattern), self._why_none())
        if not matches(pattern, message):
            mismatch = Mismatch(self._gets(pattern), show(message))
            mismatch.message = message
            raise mismatch
        _check_not_early(self._gets(pattern), due)
        return message

    @overload
    def find(self, pattern: Like[T], due: float | None = None, *, extra: float = 0) -> T: ...
    @overload
    def find(self, pattern: object, due: float | None = None, *, extra: float = 0) -> M: ...
    def find(self, pattern: object, due: float | None = None, *, extra: float = 0) -> object:
        """Some message must match, within the timeout and `extra` seconds. Others are kept."""
        left = self._wait(max(time.monotonic(), due or 0) + extra)
        message = self._take(lambda each: matches(pattern, each), left)
        if message is None:
            others = [show(each) for each in self._inbox if self._is_news(each)][-3:]
            last = f"; the last to come: {', '.join(others)}" if others else ""
            raise self._missing(self._gets(pattern), self._why_none() + last)
        _check_not_early(self._gets(pattern), due)
        return message

    def expect_close(self, due: float | None = None, *, allowing: object = None) -> None:
        """The connection must close, after no message but those that match `allowing`."""
        wanted = f"{self.label}'s connection is closed"
        self._expect_none(wanted, allowing, self._wait(due))
        if self.ending != CLOSED:
            raise self._missing(wanted, self.ending or "it stayed open")
        _check_not_early(wanted, due)

    def expect_silence(
        self, seconds: float = 0.3, *, allowing: object = None, may_close: bool = False
    ) -> None:
        """This costs time. Where a later message can show that nothing came before it, use that."""
        wanted = f"{self.label} gets nothing for {seconds:g} s"
        self._expect_none(wanted, allowing, self.trial.countdown(seconds))
        if self.ending and not (may_close and self.ending == CLOSED):
            raise self._missing(wanted, self.ending)

    def poll(self, seconds: float | None = None, pattern: object = None) -> M | None:
        """The next message, or the first that matches, if it comes within that or the timeout."""
        is_wanted = self._is_news if pattern is None else partial(matches, pattern)
        return self._take(is_wanted, self.trial.countdown(seconds))

    def expect_bytes(self, count: int) -> bytes:
        """The stream's first bytes, which need not be a message."""
        left = self._wait()
        while len(self.raw) < count:
            if not self._read(left):
                raise self._missing(f"{self.label} gets {count} bytes", self._why_none())
        return bytes(self.raw[:count])

    def forget(self) -> list[M]:
        """Drop the messages that have been read and not yet expected, and give them."""
        dropped, self._inbox = list(self._inbox), deque()
        return dropped

    # The socket

    def part(self, left: Countdown) -> None:
        """Its case is over."""
        self._say_goodbye(left)

    def close(self) -> None:
        self._socket.close()

    def arrived(self, message: M) -> None:
        """Override this to act on a message as it is read, or to keep it from the case."""
        self.heard.append(message)
        self._inbox.append(message)

    def _is_news(self, message: M) -> bool:
        return not matches(self.ignored, message)

    def _expect_none(self, wanted: str, allowing: object, left: Countdown) -> None:
        message = self._take(lambda each: self._is_news(each) and not matches(allowing, each), left)
        if message is not None:
            raise Mismatch(wanted, show(message))

    def _take(self, is_wanted: Callable[[M], bool], left: Countdown) -> M | None:
        passed: list[M] = []
        try:
            while self._inbox or self._read(left):
                if self._inbox:
                    if is_wanted(message := self._inbox.popleft()):
                        return message
                    passed.append(message)
            return None
        finally:
            self._inbox.extendleft(reversed(passed))

    def _read(self, left: Countdown) -> bool:
        """Wait for bytes, and say whether there is any point in going on.

        What is waiting when the time is up is still read, so that a slow kit fails nobody.
        """
        if self.ending:
            return False
        self.trial.sleep(0)
        self._socket.settimeout(seconds := max(0, min(left(), _POLL)))
        try:
            data = self._socket.recv(65536)
        except (TimeoutError, BlockingIOError, ssl.SSLWantReadError):
            return seconds > 0
        except OSError:
            data = b""
        self.raw += data
        try:
            self._decoder.feed(data)
            for message in drain(self._decoder):
                self._log(RECEIVED, message)
                self.arrived(message)
                self._tell("received", message)
        except Goodbye:
            self._end(CLOSED)
        except ProtocolError as error:
            self._log(RECEIVED, bytes(self.raw[-max(len(data), 60) :][:200]))
            self._end(why := f"{_UNREADABLE}: {error}")
            self._tell("unreadable", why)
        else:
            if not data:
                self._end(CLOSED)
            elif len(self.raw) > MAX_BYTES or len(self.heard) > MAX_MESSAGES:
                self._end(f"a flood of {len(self.raw):,} bytes")
        return True

    def _end(self, ending: str) -> None:
        self.ending = ending
        self._log(REMARK, ending)
        self._tell("left")

    def _why_none(self) -> str:
        unread = bytes(self.raw[len(self.raw) - self._decoder.buffered :][:80])
        if self.ending not in (None, CLOSED) or not unread:
            return self.ending or "nothing in time"
        return f"{self.ending or 'nothing in time'}, after the unfinished {unread!r}"

    def _gets(self, pattern: object) -> str:
        return f"{self.label} gets {show(pattern)}"

    def _missing(self, wanted: str, why: str) -> Mismatch:
        return (Unreadable if why.startswith(_UNREADABLE) else Mismatch)(wanted, why)

    def _wait(self, due: float | None = None) -> Countdown:
        return self.trial.countdown(since=due or 0)

    def _render(self, messages: tuple[M | bytes, ...]) -> bytes:
        for message in messages:
            self._log(SENT, message)
            self._tell("sent", message)
        return b"".join([m if isinstance(m, bytes) else self._encode(m) for m in messages])

    def _write(self, data: bytes) -> None:
        with suppress(OSError):  # the next expectation finds out, and can say what it cost
            self._socket.settimeout(self.trial.timeout)
            self._socket.sendall(data)

    def _tell(self, event: str, *details: object) -> None:
        if self.invariants:
            self.trial.watch(self.invariants, methodcaller(event, self, *details))

    def _log(self, direction: str, what: object) -> None:
        self.trial.transcript.add(self.label, direction, what)

    def _say_goodbye(self, left: Countdown) -> None:
        """Once the server has closed its side too, it has let go of this player."""
        if self.trial.tests_client:
            return
        with suppress(OSError, Skip):
            if self.ending is None:
                self.goodbye()
            self._tell("left")
            self._shut_down()
            while self._read(left):
                pass
            while self.ending != CLOSED and len(self.raw) < MAX_BYTES and (seconds := left()) > 0:
                self._socket.settimeout(seconds)  # the rest cannot be decoded, only waited out
                if not (data := self._socket.recv(65536)):
                    break
                self.raw += data

    def _shut_down(self) -> None:
        """A TLS socket's own method would stop decrypting what is still to be read."""
        socket.socket.shutdown(self._socket, socket.SHUT_WR)


def _check_not_early(wanted: str, due: float | None) -> None:
    if due is not None and (early := due - time.monotonic()) > _EARLINESS:
        raise Mismatch(f"{wanted}, and not before it is due", f"that, {early:.1f} s early")
