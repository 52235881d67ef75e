"""One run of one case: its options, its connections and its turn at the server's lobby."""

import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import SecretStr

from gameserver.framework.conformance.patterns import Mismatch
from gameserver.framework.conformance.subjects import Client, Dial, Server
from gameserver.framework.conformance.transcript import Transcript
from gameserver.framework.settings import Settings

LONG_WAIT = 6
_PARTING_TIME = 2


class Options(Settings):
    """What the user can say about the implementation, with `-o`. Describe each field."""


OptionsT = TypeVar("OptionsT", bound=Options)


class Skip(Exception):
    """The case cannot be set up. The message says why, and what would help."""


class Blocked(Exception):
    """The implementation went wrong before the case reached the step that it is about."""

    def __init__(self, mismatch: Mismatch) -> None:
        self.mismatch = mismatch


@dataclass(frozen=True)
class Bench:
    """What all the cases of a run share."""

    subject: Server | Client
    options: Options
    timeout: float = 5
    slow: bool = False
    lobby: threading.Lock = field(default_factory=threading.Lock)
    stopping: threading.Event = field(default_factory=threading.Event)


class Trial(Generic[OptionsT]):
    options: OptionsT

    def __init__(self, bench: Bench) -> None:
        self.options = bench.options  # type: ignore[assignment]  # the kit's own model made them
        self.timeout = bench.timeout
        self.tests_client = isinstance(bench.subject, Client)
        self.transcript = Transcript(
            value.get_secret_value() for _, value in bench.options if isinstance(value, SecretStr)
        )
        self._bench = bench
        self._tag = secrets.token_hex(3)
        self._began = time.monotonic()
        self._has_lobby = False
        self._resources = ExitStack()
        self._partings: list[Callable[[float], None]] = []
        self._dial: Dial | None = None

    # For cases

    def unique(self, name: str) -> str:
        """A name that no other case, and no earlier run, has used."""
        return f"{name}-{self._tag}"

    def need(self, option: str) -> Any:
        """The value of an option that the case cannot do without."""
        if (value := getattr(self.options, option)) is None:
            description = type(self.options).model_fields[option].description
            raise Skip(f"It needs -o {option}=…: {description}")
        return value.get_secret_value() if isinstance(value, SecretStr) else value

    def takes(self, seconds: float) -> None:
        """Say, before anything else, how long a deadline the case waits out."""
        if seconds > LONG_WAIT and not self._bench.slow:
            raise Skip(f"It waits {seconds:g} s, and so needs --slow.")

    def sleep(self, seconds: float) -> None:
        if self._bench.stopping.wait(seconds):
            raise Skip("The run was stopped.")

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Steps that other cases judge. If one goes wrong, this case is skipped."""
        try:
            yield
        except Mismatch as mismatch:
            raise Blocked(mismatch) from None

    def claim_lobby(self) -> None:
        """Cases run side by side. Wait until no other is seating players, and keep them out."""
        if not self._has_lobby:
            asked = time.monotonic()
            self._has_lobby = self._bench.lobby.acquire()
            self._began += time.monotonic() - asked

    def release_lobby(self) -> None:
        if self._has_lobby:
            self._has_lobby = False
            self._bench.lobby.release()

    # For peers and the runner

    @property
    def seconds(self) -> float:
        """So far, less any wait for the lobby."""
        return time.monotonic() - self._began

    @property
    def address(self) -> tuple[str, int]:
        return self._bench.subject.address

    def open(self, part: Callable[[float], None], port: int | None) -> socket.socket:
        """Connect to the server, or accept the client. `part` is called as the case ends."""
        self.sleep(0)
        if self._dial is None:
            meeting = self._bench.subject.meet(self.timeout, self.transcript)
            self._dial = self._resources.enter_context(meeting)
        sock = self._resources.enter_context(self._dial(port))
        with suppress(OSError):  # it has been reset already, as the first read will say
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._partings.append(part)
        return sock

    def end(self) -> None:
        """Leave the server as it was found, before the next case has the lobby."""
        try:
            with self._resources:
                deadline = time.monotonic() + _PARTING_TIME
                for part in reversed(self._partings):
                    part(deadline)
        finally:
            self.release_lobby()
