"""The one queue through which commands, answers and events pass, strictly in order."""

from collections.abc import Callable
from itertools import count
from typing import Any

from twisted.logger import Logger

from gameserver.framework.rooms.events import Envelope

Reply = Callable[[Any], None]
Subscriber = Callable[[Envelope], None]
Job = Envelope | tuple[Callable[..., None], tuple[Any, ...]]
"""An event to deliver, or a call to make."""

log = Logger(namespace="gameserver")


class Bus:
    """A queue: what a subscriber does in answer to one event waits for all that came before."""

    def __init__(self) -> None:
        self._queued: list[Job] = []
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

    def observe(self, observer: Subscriber) -> None:
        """Hear public events: all of them, or the classes in the observer's `hears`."""
        self._observers.append(observer)
        self._observers_of.clear()

    def observers_of(self, kind: type) -> list[Subscriber]:
        observers = self._observers_of.get(kind)
        if observers is None:
            observers = self._observers_of[kind] = [
                each for each in self._observers if issubclass(kind, getattr(each, "hears", kind))
            ]
        return observers

    def publish(self, envelope: Envelope) -> None:
        self.run([envelope])

    def run(self, jobs: list[Job]) -> None:
        if self._is_draining:
            self._queued += jobs
            return
        self._is_draining = True
        try:
            while jobs:
                for job in jobs:
                    self._do(job)
                jobs, self._queued = self._queued, []
        finally:
            self._is_draining = False

    def _do(self, job: Job) -> None:
        try:
            if isinstance(job, Envelope):
                self._deliver(job)
            else:
                job[0](*job[1])
        except Exception:
            log.failure("A job on the bus failed")

    def _deliver(self, envelope: Envelope) -> None:
        audience: tuple[Any, ...] = envelope.audience  # as ints, compiled code would box each anew
        for connection in audience:
            if (subscriber := self._connections.get(connection)) is not None:
                _tell(subscriber, envelope)
        if envelope.public:
            for observer in self.observers_of(type(envelope.event)):
                _tell(observer, envelope)


def _tell(subscriber: Subscriber, envelope: Envelope) -> None:
    try:
        subscriber(envelope)
    except Exception:
        log.failure("A subscriber failed on {kind}", kind=type(envelope.event).__name__)
