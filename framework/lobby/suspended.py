"""What players are told of their suspended rooms, and how the operator closes one."""

from twisted.internet.defer import Deferred

from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.review import Review
from gameserver.framework.rooms.events import Suspended
from gameserver.framework.rooms.services import Services
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, Database, StorageError
from gameserver.framework.storage.records import MatchClosed, Record, ResultsMarked, RoomDeleted
from gameserver.framework.storage.sql import suspensions

_MOST_TOLD = 10


class SuspendedRooms:
    def __init__(
        self, services: Services, database: Database, presence: Presence, review: Review
    ) -> None:
        self._services = services
        self._database = database
        self._presence = presence
        self._review = review

    def tell(self, session: Session) -> None:
        """For a player who has come, and has found no room."""
        if self._review.causes != {}:
            Deferred.fromCoroutine(self._tell(session)).addErrback(lambda f: f.trap(StorageError))

    async def _tell(self, session: Session) -> None:
        await self._services.journal.flush()
        name = session.player.key if session.player.is_restricted else session.player.id
        for each in await self._database.read(suspensions.of_player, name, _MOST_TOLD):
            if self._presence.by_connection.get(session.connection) is session:
                event = Suspended(each.room, each.game, each.match, each.reason)
                self._presence.tell(event, session)

    async def close(self, room: int, reason: Reason) -> bool:
        """False unless it was suspended."""
        await self._services.journal.flush()
        now = self._services.time.wall()
        was_suspended = await self._database.write(self._close, room, reason, now)
        self._review.wake()
        return was_suspended

    def _close(self, db: Connection, room: int, reason: Reason, date: float) -> bool:
        if (held := suspensions.hold(db, room)) is None:
            return False
        records: list[Record] = []
        for match in sql.find_matches(db, [each for each in held if each]):
            players = tuple(seat.player for seat in match.seats)
            records.append(MatchClosed(match.id, Outcome(reason), date))
            records.append(ResultsMarked(match.id, players, is_seen=False))
        self._services.node.append(db, [*records, RoomDeleted(room)])
        return True
