"""Gets a room by its number. A restart, an adoption and an idle match all load here."""

from functools import partial
from itertools import islice

from twisted.internet import defer
from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.framework.keys import digest
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.restoring import Restorer
from gameserver.framework.rooms.events import Envelope, Unloaded
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.shared_work import STUCK_TIME, SharedWork
from gameserver.framework.storage.database import Connection, Database, StorageError
from gameserver.framework.storage.records import StoredRoom
from gameserver.framework.storage.sql import rooms, suspensions
from gameserver.framework.timing import Alarm

LOAD_ERRORS = StorageError, defer.TimeoutError

_BATCH = 50
_AT_ONCE = 10
"""Loads that share one wait for the journal. Moves are stored between two such groups."""
_RETRY_TIME = 1.0
_EARLY = 0.001

log = Logger(namespace="gameserver")


class Loader:
    hears = (Unloaded,)

    def __init__(
        self, services: Services, database: Database, registry: Registry, restorer: Restorer
    ) -> None:
        self._services = services
        self._database = database
        self._registry = registry
        self._restorer = restorer
        self._loading = SharedWork[int, None]("loading a room", services.time.reactor)
        self._alarm = Alarm(services.time, self.load_due, is_deadline=False)
        self._is_loading_due = self._is_more_due = False
        self._owed: dict[int, float] = {}
        """The rooms that may be this node's and have yet to be loaded, each with since when."""
        services.bus.observe(self)

    def __call__(self, _: Envelope) -> None:
        self.load_due()

    @property
    def has_idle_matches(self) -> bool:
        return self._alarm.due is not None or self._is_loading_due

    def fault(self) -> tuple[str, str] | None:
        for number, since in self._owed.items():
            if self._services.time.now() - since >= STUCK_TIME:
                return "stuck", f"room {number} cannot be loaded"
        return self._loading.fault()

    def load_all(self, db: Connection) -> None:
        """For a server that runs alone, before its reactor does."""
        for stored in rooms.load_owned(db, 0):
            self._restore(stored)
        self.load_due()

    async def get(self, number: int) -> Room | None:
        """None if it has closed, or is another node's. Raises one of `LOAD_ERRORS`."""
        if number not in self._registry.rooms:
            await self._loading.run(number, partial(self._load, number))
        return self._registry.rooms.get(number)

    async def load_seat(self, secret: str) -> None:
        """If this secret reclaims a seat only in rooms that are not in memory, load one of them."""
        seats, key = self._registry.seats, digest(secret)
        if key in seats.held:
            return
        await self._services.journal.flush()  # it may have been unloaded a moment ago
        found = await self._database.read(rooms.seats_under, key)
        for number in [room for room, is_idle in found if is_idle or room in self._owed]:
            if await self.get(number) and key in seats.held:
                return
            await self._services.journal.flush()  # it may have been suspended just now
        seats.suspended.pop(key, None)
        if found:
            for each in await self._database.read(suspensions.of_player, key, 1):
                players = [it.player for it in self._restorer.state_of(each.state).members]
                seats.suspended.update({it.key: it for it in players if it.key == key})

    def load_soon(self, number: int) -> None:
        """The room may be this node's. It is loaded, however many tries that takes."""
        self._owed.setdefault(number, self._services.time.now())
        self.load_due()

    async def _load(self, number: int) -> None:
        node = self._services.node
        try:
            await self._services.journal.flush()
            self._restore(await self._database.write(node.take_up, number, node.shared_time()))
        except Exception:
            # The claim may have been committed. Then nobody else will ever load the room.
            # It goes to the back, so that a room which always fails holds up no other.
            self._owed[number] = self._owed.pop(number, self._services.time.now())
            self._set_alarm(_RETRY_TIME)
            raise
        self._owed.pop(number, None)

    def _restore(self, stored: StoredRoom | rooms.Unreadable | None) -> None:
        if isinstance(stored, rooms.Unreadable):
            self._restorer.unreadable(*stored)
        elif stored is not None:
            self._restorer.restore(stored)

    # Idle matches

    def load_due(self) -> None:
        """Load the idle matches whose deadlines have come, and set the alarm for the next."""
        if self._is_loading_due:
            self._is_more_due = True
        else:
            self._is_loading_due = True
            Deferred.fromCoroutine(self._load_due())

    async def _load_due(self) -> None:
        try:
            self._is_more_due = True
            while self._is_more_due:
                self._is_more_due = False
                await self._load_soonest()
                while some := list(islice(self._owed, _AT_ONCE)):
                    loads = [Deferred.fromCoroutine(self.get(number)) for number in some]
                    await defer.gatherResults(loads, consumeErrors=True)
                    for number in some:
                        self._owed.pop(number, None)
        except Exception as error:
            log.warn("Idle matches cannot be loaded for now: {error!r}", error=error)
            self._set_alarm(_RETRY_TIME)
        finally:
            self._is_loading_due = False

    async def _load_soonest(self) -> None:
        for number, due in (soonest := await self._database.read(rooms.soonest_due, _BATCH)):
            if (wait := due - self._services.node.shared_time()) > _EARLY:
                self._set_alarm(wait)
                return
            await self.get(number)
        if len(soonest) == _BATCH:
            self._set_alarm(0.0)

    def _set_alarm(self, seconds: float) -> None:
        due = self._services.time.now() + seconds
        self._alarm.at(min(due, self._alarm.due or due))
