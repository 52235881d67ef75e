"""One daemon on PostgreSQL. It waits until no other has the database, and then holds a lease."""

from collections.abc import Sequence
from contextlib import suppress

from twisted.internet.defer import Deferred, succeed
from twisted.internet.error import ReactorNotRunning
from twisted.internet.task import LoopingCall
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.config import Plan
from gameserver.framework.node import Node
from gameserver.framework.storage.database import Connection, StorageError, transaction
from gameserver.framework.storage.records import Record, StoredRoom
from gameserver.framework.storage.sql import ownership
from gameserver.framework.storage.sql.ownership import LEASE_TIME, RENEWAL_TIME
from gameserver.framework.storage.sql.rooms import Unreadable
from gameserver.framework.timing import GameTime
from gameserver.server.daemon.service import Daemon
from gameserver.server.daemon.waiting import WaitingFactory

_ASKING_TIME = 0.25

log = Logger(namespace="gameserver")


class _FencedNode(Node):
    """It stores nothing, and so tells nothing, once another daemon has taken over."""

    def __init__(self, time: GameTime, lease: int) -> None:
        super().__init__(time)
        self._lease = lease

    def take_up(self, db: Connection, room: int, now: float) -> StoredRoom | Unreadable | None:
        ownership.hold_lease(db, self._lease)
        return super().take_up(db, room, now)

    def append(self, db: Connection, records: Sequence[Record]) -> None:
        ownership.append_alone(db, records, self._lease)


class PostgresDaemon(Daemon):
    make_factory = WaitingFactory

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._lease = 0
        self._why_waiting = ""
        self._fault: tuple[str, str] | None = None
        self._has_started = False
        self._asking = LoopingCall(self._ask_for_lease)
        self._renewing = LoopingCall(lambda: Deferred.fromCoroutine(self._renew()))

    def startService(self) -> None:
        self._db = self.store.connect()
        self._asking.start(_ASKING_TIME).addErrback(self._give_up)

    def stopService(self) -> Deferred[None]:
        for loop in self._asking, self._renewing:
            if loop.running:
                loop.stop()
        return super().stopService() if self._has_started else succeed(None)

    def _ask_for_lease(self) -> None:
        """It blocks the reactor, which has no players yet."""
        try:
            lease = transaction(self._db, ownership.enlist_alone, LEASE_TIME)
        except self.store.error as error:
            self._wait(" ".join(str(error).split()))
            return
        if lease is None:
            self._wait("another daemon is using it")
            return
        self._db.close()
        self._lease = lease
        self._asking.stop()
        log.info("This daemon has the database now")
        super().startService()
        self._has_started = True
        self.core.checks.append(lambda: self._fault)
        self._renewing.start(RENEWAL_TIME).addErrback(self._give_up)

    def _wait(self, why: str) -> None:
        if why != self._why_waiting:
            log.info("Waiting for the database: {why}", why=why)
        self._why_waiting = why

    def _node(self, game_time: GameTime) -> Node:
        return _FencedNode(game_time, self._lease)

    async def _renew(self) -> None:
        try:
            await self.core.database.write(ownership.renew, self._lease, LEASE_TIME)
        except ownership.Fenced:
            log.error("Another daemon has taken over the database, so this one stops")
            self._stop_process()
        except StorageError as error:
            self._fault = "cannot store", str(error)
        else:
            self._fault = None

    async def _store_all(self) -> None:
        await super()._store_all()
        with suppress(StorageError):  # the lease then runs out
            await self.core.database.write(ownership.resign, self._lease)

    def _give_up(self, failure: Failure) -> None:
        log.failure("The daemon cannot go on", failure)
        self._stop_process()

    def _stop_process(self) -> None:
        def stop() -> None:
            with suppress(ReactorNotRunning):  # it is stopping already
                self._reactor.stop()

        self._reactor.callWhenRunning(stop)
