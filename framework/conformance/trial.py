"""One run of one case: its options, its connections and its turn at the server's lobby."""

import secrets
import socket
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import SecretStr

from gameserver.framework.conformance.invariants import Broken, Invariants
from gameserver.framework.conformance.patterns import Mismatch, Unreadable
from gameserver.framework.conformance.sessions import Step
from gameserver.framework.conformance.subjects import Client, Dial, PipedClient, Server
from gameserver.framework.conformance.transcript import REMARK, Transcript
from gameserver.framework.settings import Settings

Mark = Literal["O", "D", "X"]
Countdown = Callable[[], float]
"""Gives the seconds that are left of a wait."""
_SetUp = tuple[str, int, Mark]
"""A set-up, by its file, its line and its mark."""
T = TypeVar("T")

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


class Party(Protocol):
    """A peer, as far as the end of its case is concerned."""

    def carry_on(self, trial: "Trial[Any]") -> None: ...
    def part(self, left: Countdown) -> None: ...
    def close(self) -> None: ...


@dataclass
class Choices:
    """What the original leaves to the server, as the kit has found it out."""

    values: dict[str, object] = field(default_factory=dict)
    """For the options that the user did not give."""
    unknown: set[str] = field(default_factory=set)
    """The options that it has looked for in vain."""
    sentences: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bench:
    """What all the cases of a run share."""

    subject: Server | Client | PipedClient
    options: Options
    timeout: float = 5
    slow: bool = False
    lobby: threading.Lock = field(default_factory=threading.Lock)
    stopping: threading.Event = field(default_factory=threading.Event)
    stalls: Counter[_SetUp] = field(default_factory=Counter)
    """How often each set-up has waited in vain."""
    choices: Choices = field(default_factory=Choices)
    shared: dict[Any, Any] = field(default_factory=dict)
    kept: list[Party] = field(default_factory=list)
    """The peers that stay connected from case to case."""


class Trial(Generic[OptionsT]):
    options: OptionsT
    mark: Mark = "O"
    """That of its case."""
    has_gone_wrong = False
    broken: Broken | None = None
    """The first invariant that did not hold."""

    def __init__(self, bench: Bench, steps: Sequence[Step] | None = None) -> None:
        self.steps = steps
        self._take_options(bench)
        self.tests_client = not isinstance(bench.subject, Server)
        self.transcript = Transcript(
            value.get_secret_value() for _, value in bench.options if isinstance(value, SecretStr)
        )
        self._bench = bench
        self._tag = secrets.token_hex(3)
        self._began = time.monotonic()
        self._has_lobby = self._keeps_lobby = False
        self._judged_lines = 0
        self._resources = ExitStack()
        self._parties: list[Party] = []
        self._invariants: dict[Any, Any] = {}
        self._dial: Dial | None = None
        self._set_ups: list[_SetUp] = []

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

    def is_given(self, option: str) -> bool:
        """Whether the user has set it."""
        return option in self._bench.options.model_fields_set

    def choice(self, option: str) -> Any:
        """The value of an option that the kit finds out by playing, unless the user gives it."""
        if option in self._bench.choices.unknown:
            raise Blocked(f"The kit could not find this out. {self.options.asking_for(option)}")
        return getattr(self.options, option)

    def found(self, sentence: str, **options: object) -> None:
        """Say what the server has chosen. Later cases get the values as their options."""
        choices = self._bench.choices
        if sentence not in choices.sentences:
            choices.sentences.append(sentence)
        choices.values |= {name: it for name, it in options.items() if not self.is_given(name)}
        choices.unknown -= options.keys()
        self._take_options(self._bench)

    def shared(self, make: Callable[[], T]) -> T:
        """One object for all the cases of a run."""
        it: T = self._bench.shared.get(make) or self._bench.shared.setdefault(make, make())
        return it

    def takes(self, seconds: float) -> None:
        """Say, before anything else, how long a deadline the case waits out."""
        if seconds > LONG_WAIT and not self._bench.slow:
            raise Skip(f"It waits {seconds:g} s, and so needs --slow.")

    def sleep(self, seconds: float) -> None:
        if self._bench.stopping.wait(seconds):
            raise Skip("The run was stopped.")

    def setting_up(self, mark: Mark | None = None) -> AbstractContextManager[None]:
        """Steps that other cases are about. They have this case's mark, unless one is given.

        If an O step of an O case goes wrong, the case fails. If another does, it is skipped.
        """
        caller = traceback.extract_stack(limit=2)[0]
        return self._taking((caller.filename, caller.lineno or 0, mark or self.mark))

    @contextmanager
    def judging(self, rule: str) -> Iterator[None]:
        """Steps that this O rule is about. In an O case, it gets the blame for a mismatch."""
        try:
            yield
        except Mismatch as mismatch:
            mismatch.rule = mismatch.rule or rule
            raise

    def claim_lobby(self, *, to_the_end: bool = False) -> None:
        """Cases run side by side. Wait until no other is seating players, and keep them out.

        A case that seats players while a clock of its own runs must not have to wait again.
        """
        self._keeps_lobby |= to_the_end
        if not self._has_lobby:
            asked = time.monotonic()
            self._has_lobby = self._bench.lobby.acquire()
            self._began += time.monotonic() - asked
            self._take_options(self._bench)  # the case before may have found something out
            self._skip_if_stalled()

    def release_lobby(self) -> None:
        if self._has_lobby and not self._keeps_lobby:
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

    def open(self, port: int | None) -> socket.socket:
        """Connect to the server, or accept the client."""
        self.sleep(0)
        if self._dial is None:
            meeting = self._bench.subject.meet(self.timeout, self.transcript)
            self._dial = self._resources.enter_context(meeting)
        sock = self._dial(port)
        with suppress(OSError):  # it has been reset already, as the first read will say
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return sock

    def hold(self, party: Party) -> None:
        """It parts and is closed as this case ends."""
        self._parties.append(party)
        if party in self._bench.kept:
            self._bench.kept.remove(party)

    def keep(self, party: Party) -> None:
        """It stays connected, until another case holds it or the run ends."""
        self._parties.remove(party)
        self._bench.kept.append(party)

    def watch(self, kind: type[Invariants[Any, Any]], tell: Callable[[Any], object]) -> None:
        """Tell this case's invariants of something. Nothing is checked after the first break."""
        if kind not in self._invariants:
            self._invariants[kind] = kind(self.options)
        try:
            if self.broken is None:
                tell(self._invariants[kind])
        except Broken as broken:
            self.broken, self.has_gone_wrong = broken, True
            self.transcript.add("", REMARK, f"that breaks {broken.rule}")
            self._judged_lines = len(self.transcript)
            raise

    def end(self) -> None:
        """Leave the server as it was found, before the next case has the lobby."""
        self._judged_lines = len(self.transcript)
        self.transcript.add("", REMARK, "the case is over")
        try:
            left = self.countdown(self._bench.timeout / 2)
            for party in self._parties[::-1]:
                with suppress(Broken):  # it is in `broken`, and the others must still part
                    party.part(left)
            self.transcript.tidying = range(self._judged_lines, len(self.transcript))
        finally:
            for party in self._parties:
                party.close()
            self._resources.close()
            self._keeps_lobby = False
            self.release_lobby()

    def _take_options(self, bench: Bench) -> None:
        options = bench.options.model_copy(update=bench.choices.values)
        self.options = options  # type: ignore[assignment]  # the kit's own model made them

    @contextmanager
    def _taking(self, set_up: _SetUp) -> Iterator[None]:
        began = self.seconds
        self._set_ups.append(set_up)
        try:
            self._skip_if_stalled()
            yield
        except Mismatch as mismatch:
            self._bench.stalls[set_up] += self.seconds - began >= self.timeout
            # In a D case, an earlier D case may have left the server in any state.
            is_fault = set_up[-1] == self.mark == "O" or isinstance(mismatch, Unreadable)
            raise SetUpFailed(mismatch, is_fault) from None
        finally:
            self._set_ups.pop()

    def _skip_if_stalled(self) -> None:
        """Or a fault in a set-up that many cases share would cost each of them a timeout."""
        if any(self._bench.stalls[each] >= _MAX_STALLS for each in self._set_ups):
            raise Blocked("Its set-up has gone wrong in other cases.")
