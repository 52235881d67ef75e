"""One run of one case: its options, its connections and its turn at the server's lobby."""

import secrets
import socket
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from pydantic import SecretStr

from gameserver.framework.conformance.patterns import Mismatch, Unreadable
from gameserver.framework.conformance.subjects import Client, Dial, PipedClient, Server
from gameserver.framework.conformance.transcript import Transcript
from gameserver.framework.settings import Settings

Mark = Literal["O", "D", "X"]
Countdown = Callable[[], float]
"""Gives the seconds that are left of a wait."""
_Step = tuple[str, int, Mark]
"""A step of a set-up, by its file, its line and its mark."""

LONG_WAIT = 6
_MAX_STALLS = 2


class Options(Settings):
    """What the user can say about the implementation, with `-o`. Describe each field."""

    def asking_for(self, option: str) -> str:
        return f"It needs -o {option}=…: {type(self).model_fields[option].description}"


OptionsT = TypeVar("OptionsT", bound=Options)


class Skip(Exception):
    """The case is for another configuration. The message says which, and what would help.

    Its rule is judged by the rule's other cases.
    """


class Blocked(Skip):
    """The case applies, but cannot run. Its rule counts as untested."""


class SetUpFailed(Exception):
    """The implementation went wrong before the case reached the step that it is about."""

    def __init__(self, mismatch: Mismatch, is_fault: bool) -> None:
        self.mismatch = mismatch
        self.is_fault = is_fault
        """Whether the original forbids what it did."""


@dataclass(frozen=True)
class Bench:
    """What all the cases of a run share."""

    subject: Server | Client | PipedClient
    options: Options
    timeout: float = 5
    slow: bool = False
    lobby: threading.Lock = field(default_factory=threading.Lock)
    stopping: threading.Event = field(default_factory=threading.Event)
    stalls: Counter[_Step] = field(default_factory=Counter)
    """How often each step of a set-up has waited in vain."""


class Trial(Generic[OptionsT]):
    options: OptionsT
    mark: Mark = "O"
    """That of its case."""

    def __init__(self, bench: Bench) -> None:
        self.options = bench.options  # type: ignore[assignment]  # the kit's own model made them
        self.tests_client = not isinstance(bench.subject, Server)
        self.transcript = Transcript(
            value.get_secret_value() for _, value in bench.options if isinstance(value, SecretStr)
        )
        self._bench = bench
        self._tag = secrets.token_hex(3)
        self._began = time.monotonic()
        self._has_lobby = False
        self._resources = ExitStack()
        self._partings: list[Callable[[Countdown], None]] = []
        self._dial: Dial | None = None
        self._steps: list[_Step] = []

    # For cases

    @property
    def timeout(self) -> float:
        """The wait for each message."""
        return self._bench.timeout

    def unique(self, name: str) -> str:
        """A name that no other case, and no earlier run, has used."""
        return f"{name}-{self._tag}"

    def need(self, option: str) -> Any:
        """The value of an option that the case cannot do without."""
        if (value := getattr(self.options, option)) is None:
            raise Skip(self.options.asking_for(option))
        return value.get_secret_value() if isinstance(value, SecretStr) else value

    def takes(self, seconds: float) -> None:
        """Say, before anything else, how long a deadline the case waits out."""
        if seconds > LONG_WAIT and not self._bench.slow:
            raise Skip(f"It waits {seconds:g} s, and so needs --slow.")

    def sleep(self, seconds: float) -> None:
        if self._bench.stopping.wait(seconds):
            raise Skip("The run was stopped.")

    def setting_up(self, mark: Mark | None = None) -> AbstractContextManager[None]:
        """Steps that other cases are about. They have this case's mark, unless one is given.

        If an O step goes wrong, the case fails. If a D or X step does, it is skipped.
        """
        caller = traceback.extract_stack(limit=2)[0]
        return self._taking((caller.filename, caller.lineno or 0, mark or self.mark))

    def claim_lobby(self) -> None:
        """Cases run side by side. Wait until no other is seating players, and keep them out."""
        if not self._has_lobby:
            asked = time.monotonic()
            self._has_lobby = self._bench.lobby.acquire()
            self._began += time.monotonic() - asked
            self._skip_if_stalled()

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

    @property
    def is_secure(self) -> bool:
        return self._bench.subject.tls is not None

    @property
    def websocket_path(self) -> str | None:
        """The one that the user gave in the server's address."""
        subject = self._bench.subject
        return subject.websocket_path if isinstance(subject, Server) else None

    def countdown(self, seconds: float | None = None, since: float = 0) -> Countdown:
        """A wait of so many seconds or of the timeout, from now or from a later monotonic time."""
        end = max(time.monotonic(), since) + (self.timeout if seconds is None else seconds)
        return lambda: end - time.monotonic()

    def open(self, part: Callable[[Countdown], None], port: int | None) -> socket.socket:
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
                left = self.countdown(self._bench.timeout / 2)
                for part in reversed(self._partings):
                    part(left)
        finally:
            self.release_lobby()

    @contextmanager
    def _taking(self, step: _Step) -> Iterator[None]:
        began = self.seconds
        self._steps.append(step)
        try:
            self._skip_if_stalled()
            yield
        except Mismatch as mismatch:
            self._bench.stalls[step] += self.seconds - began >= self.timeout
            is_fault = step[-1] == "O" or isinstance(mismatch, Unreadable)
            raise SetUpFailed(mismatch, is_fault) from None
        finally:
            self._steps.pop()

    def _skip_if_stalled(self) -> None:
        """Or a fault in a set-up that many cases share would cost each of them a timeout."""
        if any(self._bench.stalls[step] >= _MAX_STALLS for step in self._steps):
            raise Blocked("Its set-up has gone wrong in other cases.")
