"""A node's right to own rooms, which it renews in the database every second."""

import time
from collections import deque
from dataclasses import dataclass

from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import ownership, rooms, suspensions
from gameserver.framework.storage.sql.ownership import LEASE_TIME, RENEWAL_TIME

_MARGIN = 0.5  # for clocks that run at different rates
_ADOPTIONS = 100  # at a time, so that the survivors share a dead node's rooms


@dataclass(frozen=True)
class Renewal:
    live: frozenset[int]
    adopted: list[int]
    shared_time: float
    has_due_rooms: bool
    suspensions: tuple[int, int]
    """It changes whenever a room is suspended or resumed."""
    announcement: str | None
    room_numbers: range
    valid_until: float

    @property
    def is_more_waiting(self) -> bool:
        return len(self.adopted) >= _ADOPTIONS


class Lease:
    """`renew` runs in the writer's thread, and `accept` takes its result in the reactor's."""

    def __init__(self, db: Connection) -> None:
        self.fence = ownership.enlist(db, LEASE_TIME)
        self.fault: str | None = None
        self._valid_until = 0.0
        self._seen: dict[tuple[int, str], float] = {}
        """When this node first saw each node's stamp."""
        self._adopting: set[int] = set()
        self._shared_time = self._renewed_at = 0.0
        self._numbers: deque[int] = deque()

    def is_valid(self) -> bool:
        """While it is, no other node can have taken this one's rooms."""
        return time.monotonic() < self._valid_until

    def renew(self, db: Connection) -> Renewal:
        began = time.monotonic()
        ownership.renew(db, self.fence, LEASE_TIME)
        live = self._revoke_idle(db)
        ownership.number_milestones(db)
        # What an earlier renewal adopted is ours if that committed, though it seemed to fail.
        self._adopting |= set(ownership.adopt(db, self.fence, _ADOPTIONS))
        if self.is_valid() and self.fence == min(live):  # one node winds the clock for all
            ownership.advance_time(db, began - self._renewed_at)
        shared_time, soonest = sql.game_time(db), rooms.soonest_due(db, 1)
        is_low = len(self._numbers) < ownership.ROOM_BLOCK // 2
        return Renewal(
            live,
            sorted(self._adopting),
            shared_time,
            any(due <= shared_time + RENEWAL_TIME for _, due in soonest),
            suspensions.stamp(db),
            sql.announcement(db),
            ownership.take_room_numbers(db) if is_low else range(0),
            began + LEASE_TIME - _MARGIN,
        )

    def _revoke_idle(self, db: Connection) -> frozenset[int]:
        """Give the nodes that are left. Only this node's monotonic clock says who is overdue."""
        if not self.is_valid():  # after the database was away, all get the time to renew
            self._seen.clear()
        stamps, now = ownership.lease_stamps(db), time.monotonic()
        self._seen = {each: self._seen.get(each, now) for each in stamps.items()}
        for (fence, stamp), since in self._seen.items():
            if now - since > LEASE_TIME - _MARGIN / 2 and ownership.revoke(db, fence, stamp):
                del stamps[fence]
        return frozenset(stamps)

    def accept(self, renewal: Renewal) -> None:
        self.fault = None
        self._adopting = set()
        self._shared_time = renewal.shared_time
        self._renewed_at = renewal.valid_until - LEASE_TIME + _MARGIN
        self._valid_until = renewal.valid_until
        self._numbers += renewal.room_numbers

    def shared_time(self) -> float:
        return self._shared_time + min(time.monotonic() - self._renewed_at, RENEWAL_TIME)

    def revoked(self) -> None:
        self._valid_until = 0.0

    def room_number(self) -> int | None:
        """Unique in the cluster. None while this node has run out of them."""
        return self._numbers.popleft() if self._numbers else None
