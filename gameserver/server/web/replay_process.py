"""Passes requests to the replay service's process: started on demand, and replaced if stuck."""

import pickle
from typing import Any

from twisted.internet import defer
from twisted.internet.defer import Deferred, DeferredLock

from gameserver.framework.core import Core
from gameserver.framework.wire.http import Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem
from gameserver.server.replays.worker import LENGTH, RESPONSES, WorkerSettings
from gameserver.server.web.children import Child, rule_file

MAX_WAITING = 500
_PATIENCE = 30  # times `rule_time`
_LEAST_PATIENCE = 10  # seconds, since the process may have to start first


class _Worker(Child):
    PIPES = Child.PIPES | {RESPONSES: "r"}

    def __init__(self, core: Core) -> None:
        super().__init__(
            core, "replays", ["-c", f"from {WorkerSettings.__module__} import main; main()"]
        )
        self._received = bytearray()
        self._answer: Deferred[Response] | None = None
        self.ended.addCallback(lambda _: self._settle(problem(503, "The replay broke off.")))
        files = {name: file for name, rules in core.games.items() if (file := rule_file(rules))}
        self.transport.write(pickle.dumps(WorkerSettings(core.store, core.limits.rule_time, files)))

    def ask(self, question: tuple[Any, ...]) -> Deferred[Response]:
        self._answer = Deferred()
        self.transport.write(pickle.dumps(question))
        return self._answer

    def childDataReceived(self, childFD: int, data: bytes) -> None:
        if childFD != RESPONSES:
            super().childDataReceived(childFD, data)
            return
        self._received += data
        size = len(self._received) - LENGTH.size
        if size >= 0 and size == LENGTH.unpack_from(self._received)[0]:
            answer, self._received = self._received[LENGTH.size :], bytearray()
            self._settle(pickle.loads(answer))

    def _settle(self, response: Response) -> None:
        answer, self._answer = self._answer, None
        if answer is not None and not answer.called:
            answer.callback(response)


class ReplayProcess:
    def __init__(self, listener: Listener) -> None:
        self._core = listener.core
        self._reactor: Any = listener.core.time.reactor
        self._turn = DeferredLock()
        self._worker: _Worker | None = None

    def warm_up(self) -> _Worker:
        if self._worker is None or self._worker.ended.called:
            self._worker = _Worker(self._core)
        return self._worker

    async def ask(self, *question: Any) -> Response:
        """The arguments are those of `ReplayService.answer`."""
        if len(self._turn.waiting) >= MAX_WAITING:
            return problem(503, "Too many replays are waiting. Try again shortly.")
        seconds = max(_LEAST_PATIENCE, _PATIENCE * self._core.limits.rule_time)
        async with self._turn:
            worker = self.warm_up()
            try:
                return await worker.ask(question).addTimeout(seconds, self._reactor)
            except defer.TimeoutError:
                worker.kill()
                self._worker = None
                return problem(503, f"The replay took over {seconds:g} s, and was stopped.")
