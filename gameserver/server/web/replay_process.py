"""A process that runs the replay service: started on demand, and replaced if it is stuck."""

import pickle
from pathlib import Path
from typing import Any

from twisted.internet import defer
from twisted.internet.defer import Deferred

from gameserver.framework.core import Core
from gameserver.framework.fair_queue import FairQueue
from gameserver.server.replays.service import problem
from gameserver.server.replays.worker import LENGTH, RESPONSES, Answer, WorkerSettings
from gameserver.server.spawning import rule_files
from gameserver.server.web.children import Child

_PATIENCE = 30  # times `rule_time`
_LEAST_PATIENCE = 10  # seconds, since the process may have to start first


class _Worker(Child):
    PIPES = Child.PIPES | {RESPONSES: "r"}

    def __init__(self, core: Core, spool: Path) -> None:
        super().__init__(
            core, "replays", ["-c", f"from {WorkerSettings.__module__} import main; main()"]
        )
        self._received = bytearray()
        self._answer: Deferred[Answer] | None = None
        broken = Answer(problem(503, "The replay broke off."))
        self.ended.addCallback(lambda _: self._settle(broken))
        files = {name: rule_files(newest) for name, newest in core.games.items()}
        settings = WorkerSettings(core.store, spool, core.limits.rule_time, files)
        self.transport.write(pickle.dumps(settings))

    def ask(self, question: tuple[Any, ...]) -> Deferred[Answer]:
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

    def _settle(self, answer: Answer) -> None:
        waiting, self._answer = self._answer, None
        if waiting is not None and not waiting.called:
            waiting.callback(answer)


class ReplayProcess:
    def __init__(self, core: Core, spool: Path) -> None:
        self.queue = FairQueue(1)
        """Take one before asking."""
        self._core = core
        self._spool = spool
        self._worker: _Worker | None = None

    def warm_up(self) -> _Worker:
        if self._worker is None or self._worker.ended.called:
            self._worker = _Worker(self._core, self._spool)
        return self._worker

    async def ask(self, *question: Any) -> Answer:
        """One at a time. The arguments are those of `ReplayService.answer`."""
        seconds = max(_LEAST_PATIENCE, _PATIENCE * self._core.limits.rule_time)
        worker = self.warm_up()
        try:
            return await worker.ask(question).addTimeout(seconds, self._core.time.reactor)
        except defer.TimeoutError:
            worker.kill()
            self._worker = None
            return Answer(problem(503, f"The replay took over {seconds:g} s, and was stopped."))
