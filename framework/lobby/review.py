"""Checks the rooms that are not in memory against this node's rules, to suspend or resume them."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.framework.lobby import judging
from gameserver.framework.lobby.judging import Verdict
from gameserver.framework.lobby.rooms import Loader
from gameserver.framework.rooms.events import Envelope, Suspended
from gameserver.framework.rooms.services import Services
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage.database import Connection, Database, transaction
from gameserver.framework.storage.records import RoomSuspended
from gameserver.framework.storage.sql import rooms, suspensions
from gameserver.framework.storage.sql.suspensions import Suspension
from gameserver.framework.text import printable
from gameserver.framework.timing import Alarm

T = TypeVar("T")

_BATCH = 20
_RETRY_TIME = 1.0
_HEAD_START = 2.0
"""Seconds for which a start reviews before it serves anyone. The rest is done during play."""

log = Logger(namespace="gameserver")


class Review:
    hears = (Suspended,)

    def __init__(
        self, services: Services, database: Database, loader: Loader, games: Mapping[str, Rules]
    ) -> None:
        self.causes: dict[tuple[str, str], int] | None = None
        """How many rooms are suspended, by game and reason, once they have been counted."""
        self._services = services
        self._database = database
        self._loader = loader
        self._games = games
        self._alarm = Alarm(services.time, self.wake, is_deadline=False)
        self._db: Connection | None = None
        self._db_until = 0.0
        self._inherited: int | None = None  # the last suspension from before this start
        self._last_suspension = 0
        self._last_idle: int | None = 0
        self._began = 0.0
        self._traced: set[tuple[str, ...]] = set()
        self._is_running = self._is_wanted = False
        services.bus.observe(self)

    def __call__(self, _: Envelope) -> None:
        self.wake()

    def start(self, db: Connection) -> None:
        """For a server that runs alone, before it loads the rooms that are its own."""
        self._db, self._db_until = db, time.monotonic() + _HEAD_START
        self.look_at_idle_rooms()
        self._db = None

    def look_at_idle_rooms(self) -> None:
        self._last_idle, self._began = 0, self._services.node.shared_time()
        self.wake()

    def wake(self) -> None:
        """A room may have been suspended, resumed or closed."""
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            Deferred.fromCoroutine(self._run())

    async def _run(self) -> None:
        try:
            while self._is_wanted:
                self._is_wanted = False
                await self._services.journal.flush()
                while await self._resume_some() or await self._suspend_some():
                    pass
                self._report(await self._read(suspensions.causes))
        except Exception as error:
            log.warn("Suspended and idle matches cannot be reviewed for now: {e!r}", e=error)
            self._alarm.after(_RETRY_TIME)
        finally:
            self._is_running = False

    async def _resume_some(self) -> bool:
        if self._inherited is None:
            self._inherited = (await self._read(suspensions.stamp))[0]
        if not (some := await self._read(suspensions.after, self._last_suspension, _BATCH)):
            return False
        by_room, inherited = {each.room: each for each in some}, self._inherited
        judged = []
        for stored in await self._read(suspensions.read_rooms, [*by_room]):
            own = by_room[stored.room if isinstance(stored, rooms.Unreadable) else stored.id]
            judged.append((own, judging.judge(self._games, stored, own.number <= inherited)))
        node = self._services.node
        try:
            await self._write(_resume, judged, node.shared_time(), node.fence, inherited)
        finally:  # even a commit that seems to have failed may have made them this node's
            for own, verdict in judged:
                if verdict.reason is None and not own.is_idle and self._db is None:
                    self._loader.load_soon(own.room)
        self._loader.load_due()
        self._trace([verdict for _, verdict in judged])
        self._last_suspension = some[-1].number
        return True

    async def _suspend_some(self) -> bool:
        if (last := self._last_idle) is None:
            return False
        some = await self._read(suspensions.unproven, judging.marks_of(self._games), last, _BATCH)
        stored = await self._read(suspensions.read_rooms, some)
        if verdicts := [judging.judge(self._games, each, is_retried=True) for each in stored]:
            now = self._services.node.shared_time()
            numbers = await self._write(_suspend, verdicts, self._began, now)
            self._trace(verdicts)
            if numbers.start == self._last_suspension + 1:  # these need no second look
                self._last_suspension = numbers.stop - 1
        if self._last_idle == last:
            self._last_idle = some[-1] if some else None
        return True

    def _trace(self, verdicts: list[Verdict]) -> None:
        for each in verdicts:
            if each.trace and each.trace[1:] not in self._traced:
                self._traced.add(each.trace[1:])
                cause = "\n".join(map(printable, each.trace))
                log.error("The rules of {game} failed at {cause}", game=each.game, cause=cause)

    def _report(self, causes: dict[tuple[str, str], int]) -> None:
        before, self.causes = self.causes or {}, causes
        for (game, reason), count in causes.items():
            if count > before.get((game, reason), 0):
                log.warn("{warning}", warning=printable(in_words(game, reason, count)))

    async def _read(self, work: Callable[..., T], *args: Any) -> T:
        if self._db is not None and time.monotonic() < self._db_until:
            return transaction(self._db, work, *args)
        return await self._database.read(work, *args)

    async def _write(self, work: Callable[..., T], *args: Any) -> T:
        if self._db is not None:
            return transaction(self._db, work, *args)
        return await self._database.write(work, *args)


def in_words(game: str, reason: str, count: int, verb: str = "") -> str:
    matches = f"1 match of {game}" if count == 1 else f"{count:,} matches of {game}"
    return f"{matches} {verb or ('is' if count == 1 else 'are')} suspended: {reason}."


def _resume(
    db: Connection, judged: list[tuple[Suspension, Verdict]], now: float, node: int, inherited: int
) -> None:
    for suspension, verdict in judged:
        if verdict.reason is None:
            suspensions.lift(db, suspension, verdict.rules, now, node)
        elif verdict.reason != suspension.reason and suspension.number <= inherited:
            suspensions.explain(db, suspension, verdict.reason)


def _suspend(db: Connection, verdicts: list[Verdict], began: float, now: float) -> range:
    """Gives the numbers of the new suspensions."""
    numbers = []
    for each in verdicts:
        if each.reason is None:
            suspensions.prove(db, each.room, each.rules)
        else:
            record = RoomSuspended(each.room, each.game, each.reason, now)
            numbers += rooms.suspend(db, record, rooms.NO_NODE, began)
    return range(numbers[0], numbers[-1] + 1) if numbers else range(0)
