"""What is under test: a server to connect to, or a client to launch and wait for."""

import os
import signal
import socket
import ssl
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, repeat

from gameserver.framework.conformance.patterns import Mismatch
from gameserver.framework.conformance.transcript import REMARK, Transcript
from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.client import netloc

Address = tuple[str, int]
Dial = Callable[[int | None], socket.socket]
Launcher = Callable[[Address, Transcript], AbstractContextManager[Callable[[], str | None]]]
"""Runs a client for one case. What it yields says how the client has ended, if it has."""

STARTING_TIME = 10
_POLL = 0.1
_OUTPUT_LINES = 20


class Unreachable(ConfigError):
    """No case can run."""


class Gone(Mismatch):
    """The server took connections, and now does not. No mark excuses that."""


@dataclass(frozen=True)
class Server:
    address: Address
    tls: ssl.SSLContext | None = None
    websocket_path: str | None = None
    _reached: threading.Event = field(default_factory=threading.Event)

    def meet(self, timeout: float, transcript: Transcript) -> AbstractContextManager[Dial]:
        return nullcontext(partial(self._connect, timeout))

    def _connect(self, timeout: float, port: int | None) -> socket.socket:
        address = self.address[0], port or self.address[1]
        try:
            sock = socket.create_connection(address, timeout)
            if self.tls:
                sock = self.tls.wrap_socket(sock, server_hostname=address[0])
        except ssl.SSLCertVerificationError as error:
            raise Unreachable(
                f"The certificate of {netloc(address)} is not trusted: "
                f"{error.verify_message.rstrip('.')}. Name one to trust with --certificate."
            ) from None
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            if self._reached.is_set():
                raise Gone("the server still takes connections", cause) from None
            kind = "TLS server" if self.tls else "server"
            raise Unreachable(f"No {kind} answers at {netloc(address)}: {cause}.") from None
        self._reached.set()
        return sock


@dataclass(frozen=True)
class Client:
    launch: Launcher
    address: Address = ("127.0.0.1", 0)
    starting_time: float = STARTING_TIME
    tls: ssl.SSLContext | None = None

    @contextmanager
    def meet(self, timeout: float, transcript: Transcript) -> Iterator[Dial]:
        family = socket.AF_INET6 if ":" in self.address[0] else socket.AF_INET
        try:
            listener = socket.create_server(self.address, family=family)
        except (OSError, TypeError) as error:
            raise Unreachable(f"Cannot listen on {netloc(self.address)}: {error}.") from None
        with listener, self.launch(listener.getsockname()[:2], transcript) as ending:
            listener.settimeout(_POLL)
            timeouts = chain([self.starting_time + timeout], repeat(timeout))
            yield lambda _: self._secure(_accept(listener, ending, next(timeouts)), timeout)

    def _secure(self, sock: socket.socket, timeout: float) -> socket.socket:
        if self.tls is None:
            return sock
        sock.settimeout(timeout)
        try:
            return self.tls.wrap_socket(sock, server_side=True)
        except OSError as error:
            raise Mismatch("the client completes a TLS handshake", str(error)) from None


@dataclass(frozen=True)
class PipedClient:
    """One that plays on its standard input and output, and connects to nothing."""

    command: Sequence[str]
    address: Address = ("", 0)
    tls: None = None

    @contextmanager
    def meet(self, timeout: float, transcript: Transcript) -> Iterator[Dial]:
        ours, theirs = socket.socketpair()
        with ours, theirs, run_command(self.command, self.address, transcript, theirs.fileno()):
            theirs.close()
            yield lambda _: ours


def _accept(
    listener: socket.socket, ending: Callable[[], str | None], seconds: float
) -> socket.socket:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        how = ending()  # asked first, since a client may connect and end in the same breath
        with suppress(TimeoutError):
            return listener.accept()[0]
        if how:
            raise Mismatch("the client connects", how)
    raise Mismatch("the client connects", f"no connection in {seconds:g} s")


@contextmanager
def run_command(
    command: Sequence[str], address: Address, transcript: Transcript, pipes: int | None = None
) -> Iterator[Callable[[], str | None]]:
    """With its command given, a `Launcher`. The client's last output joins the transcript."""
    host, port = address
    words = [word.replace("{host}", host).replace("{port}", str(port)) for word in command]
    try:
        process = subprocess.Popen(
            words,
            stdin=pipes or subprocess.DEVNULL,
            stdout=pipes or subprocess.PIPE,
            stderr=subprocess.PIPE if pipes else subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise Unreachable(f"Cannot run {words[0]}: {error.strerror}.") from None
    output: deque[bytes] = deque(maxlen=_OUTPUT_LINES)

    def read() -> None:
        log = process.stdout or process.stderr
        assert log is not None
        with log as pipe:
            for line in iter(partial(pipe.readline, 1000), b""):
                output.append(line)

    def ending() -> str | None:
        return None if process.poll() is None else f"it exited with status {process.returncode}"

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield ending
    finally:
        with suppress(subprocess.TimeoutExpired):  # time to finish a stack trace
            process.wait(0.2)
        how = ending()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        reader.join(1)
        for line in output.copy():
            transcript.add("output", REMARK, line.decode(errors="replace").rstrip())
        transcript.add("", REMARK, how or "the client was still running, and was stopped")
