"""Everything in which one node of a cluster differs from a server that runs alone."""

from collections.abc import Iterable, Sequence

from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import Record, StoredRoom
from gameserver.framework.storage.sql import rooms
from gameserver.framework.timing import GameTime


class Node:
    """These are the answers of a server that runs alone. A cluster gives `Core` a subclass."""

    def __init__(self, time: GameTime) -> None:
        self.last_room = 0
        self.fence = 0
        """Its number, as the rooms that are in its memory have it."""
        self._time = time

    def shared_time(self) -> float:
        """The game time on which the clocks of idle matches run, whichever node takes them up."""
        return self._time.now()

    def take_up(
        self, db: Connection, room: int, now: float
    ) -> StoredRoom | rooms.Unreadable | None:
        """As `rooms.take_up`. It runs in the writer's thread."""
        return rooms.take_up(db, room, 0, now)

    def append(self, db: Connection, records: Sequence[Record]) -> None:
        """Store one commit of the journal. It runs in the writer's thread."""
        sql.append(db, records)

    def new_room_number(self) -> int | None:
        """None if there is no number to give just now."""
        self.last_room += 1
        return self.last_room

    def may_tell(self) -> bool:
        """Whether this node still owns its rooms. Nothing is sent to players while it does not."""
        return True

    def is_leader(self) -> bool:
        """Whether this node does the work that only one should do."""
        return True

    def extra_time(
        self, connections: Iterable[int | None], allowed: float, overdue: float
    ) -> float:
        """How many seconds to put off a deadline, because the server could not reach these players.

        They had `allowed` seconds, which ran out `overdue` seconds ago. None is a player who has
        no connection.
        """
        return 0
