"""Lists a player's rooms, whether they are in memory or not, and what else waits for it."""

from collections.abc import Iterable, Mapping
from functools import partial

from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.restoring import Restorer
from gameserver.framework.lobby.seats import Seats
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.rooms import inbox
from gameserver.framework.rooms.commands import Inbox
from gameserver.framework.rooms.info import HeldSeat, RoomInfo
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.scenes import held_seat
from gameserver.framework.rooms.state import RoomState
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, Database
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import MatchSummary, ResultsMarked
from gameserver.framework.storage.sql import results, rooms
from gameserver.framework.text import storable


class MyRooms:
    def __init__(
        self,
        journal: Journal,
        database: Database,
        queries: FairQueue,
        seats: Seats,
        venues: Venues,
        restorer: Restorer,
        games: Mapping[str, Rules],
    ) -> None:
        self._journal = journal
        self._database = database
        self._queries = queries
        self._seats = seats
        self._venues = venues
        self._restorer = restorer
        self._games = games

    def in_memory(self, player: str) -> tuple[HeldSeat, ...]:
        return tuple([held_seat(room, player) for room in self._seats.rooms_of(player)])

    async def find(self, session: Session) -> tuple[HeldSeat, ...]:
        """A list can be long, so addresses take turns, and most of the work is off the reactor."""
        player = session.player.id
        before = self.in_memory(player)  # as they were before the commit, so all of it is stored
        await self._journal.flush()
        read = partial(self._database.read, self._read, player, {it.room.id for it in before})
        stored: list[HeldSeat] = await self._queries.run(session.source, read)
        loaded_since = self.in_memory(player)
        return in_order({each.room.id: each for each in (*stored, *loaded_since, *before)}.values())

    async def read_inbox(self, session: Session) -> Inbox:
        read = partial(self._database.read, self._read_inbox, session.player.id)
        found: Inbox = await self._queries.run(session.source, read)
        return found

    async def see_result(self, session: Session, match: str) -> None:
        seen = ResultsMarked(storable(match, 64), (session.player.id,), is_seen=True)
        self._journal.append(seen)
        await self._journal.flush()

    def _read(self, db: Connection, player: str, known: set[int]) -> list[HeldSeat]:
        unknown = [each for each in rooms.rooms_of(db, player) if each.room not in known]
        return self._seats_of(db, player, unknown)

    def _read_inbox(self, db: Connection, player: str) -> Inbox:
        rematches = self._seats_of(db, player, rooms.offered_to(db, player))
        return Inbox(tuple(rematches), tuple(results.unseen(db, player)))

    def _seats_of(self, db: Connection, player: str, held: list[rooms.Held]) -> list[HeldSeat]:
        states = [self._restorer.state_of(each.state) for each in held]
        running = sql.find_matches(db, [state.match for state in states if state.match])
        summaries = {each.id: each for each in running}
        seats = []
        for row, state in zip(held, states, strict=True):
            why, room = row.suspended, self._describe(state, summaries)
            marks = () if why else inbox.marks(state, player, row.is_on_turn, row.is_asked)
            seats.append(HeldSeat(room, row.is_on_turn and not why, state.terms.key, why, marks))
        return seats

    def _describe(self, state: RoomState, summaries: Mapping[str, MatchSummary]) -> RoomInfo:
        rules, terms, match = self._games.get(state.game), state.terms, None
        venue = self._venues.of_stored(terms, rules) if rules else None
        if summary := summaries.get(state.match or ""):
            players = tuple(self._restorer.players(summary))
            options = venue.options.model_dump(mode="json") if venue else {}
            facts = summary.refereed, False, summary.rules_version
            match = MatchInfo(summary.id, players, options, {}, *facts)
        if venue is not None:
            return venue.describe(state, match)
        head = terms.id, terms.name, state.game, Policy(terms.policy), terms.key is None
        return RoomInfo(*head, len(state.players), 0.0, state.players, match, screen=state.screen)


def in_order(seats: Iterable[HeldSeat]) -> tuple[HeldSeat, ...]:
    return tuple(sorted(seats, key=lambda each: (not each.is_on_turn, each.room.id)))
