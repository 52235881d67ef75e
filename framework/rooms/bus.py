"""Carries commands to the lobby, and answers and events back out, strictly in order."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

from twisted.logger import Logger

from gameserver.framework.rooms.commands import Command
from gameserver.framework.rooms.events import Envelope

Reply = Callable[[Any], None]
Subscriber = Callable[[Envelope], None]
Handler = Callable[[int, Command[Any], Reply], None]
Job = tuple[Callable[..., None], tuple[Any, ...]]

log = Logger(namespace="gameserver")


class Bus:
    """A queue: what a subscriber does in answer to one event waits for all that came before."""

    handler: Handler

    def __init__(self) -> None:
        self._jobs: deque[Job] = deque()
        self._is_draining = False
        self._connections: dict[int, Subscriber] = {}
        self._observers: list[Subscriber] = []
        self._observers_of: dict[type, list[Subscriber]] = {}
        self._ids = count(1)

    def attach(self, subscriber: Subscriber) -> int:
        """Give a connection the id that its commands and events go by."""
        connection = next(self._ids)
        self._connections[connection] = subscriber
        return connection

    def detach(self, connection: int) -> None:
        self._connections.pop(connection, None)

    def was_cut_off(
        self, connections: Sequence[int | None], seconds: float, overdue: float
    ) -> bool | None:
        """Whether the way to any of these failed in the last `seconds`, as only a cluster's can.

        None stands for an absent player. The answer is None while it is too soon to say, of a
        deadline that passed `overdue` seconds ago.
        """
        return False

    def observe(self, observer: Subscriber) -> None:
        """Hear public events: all of them, or the classes in the observer's `hears`."""
        self._observers.append(observer)
        self._observers_of.clear()

    def submit(self, connection: int, command: Command[Any], reply: Reply) -> None:
        self.run(((self.handler, (connection, command, reply)),))

    def publish(self, envelope: Envelope) -> None:
        self.run(((self.deliver, (envelope,)),))

    def run(self, jobs: Iterable[Job]) -> None:
        queue = self._jobs
        queue.extend(jobs)
        if self._is_draining:
            return
        self._is_draining = True
        try:
            while queue:
                job, args = queue.popleft()
                try:
                    job(*args)
                except Exception:
                    log.failure("A job on the bus failed")
        finally:
            self._is_draining = False

    def deliver(self, envelope: Envelope) -> None:
        """A job for `run`, which alone keeps the order."""
        subscribers = [*map(self._connections.get, envelope.audience)]
        if envelope.public:
            kind = type(envelope.event)
            if kind not in self._observers_of:
                self._observers_of[kind] = [
                    each
                    for each in self._observers
                    if issubclass(kind, getattr(each, "hears", kind))
                ]
            subscribers += self._observers_of[kind]
        for subscriber in subscribers:
            if subscriber is not None:
                try:
                    subscriber(envelope)
                except Exception:
                    log.failure("A subscriber failed on {kind}", kind=type(envelope.event).__name__)
