"""Lists the rooms in which a player has a seat, whether they are in memory or not."""

from collections.abc import Iterable, Mapping
from functools import partial

from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.lobby.presence import Session
from gameserver.framework.lobby.restoring import Restorer
from gameserver.framework.lobby.seats import Seats
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.rooms.info import HeldSeat, RoomInfo
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.scenes import held_seat
from gameserver.framework.rooms.state import RoomState
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, Database
from gameserver.framework.storage.journal import Journal
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.storage.sql import rooms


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

    def _read(self, db: Connection, player: str, known: set[int]) -> list[HeldSeat]:
        found = [
            (self._restorer.state_of(text), is_on_turn, suspended)
            for number, text, is_on_turn, suspended in rooms.rooms_of(db, player)
            if number not in known
        ]
        running = sql.find_matches(db, [state.match for state, _, _ in found if state.match])
        summaries = {each.id: each for each in running}
        return [
            HeldSeat(self._describe(state, summaries), is_on_turn and not why, state.terms.key, why)
            for state, is_on_turn, why in found
        ]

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
        return RoomInfo(*head, len(state.members), 0.0, state.members, match)


def in_order(seats: Iterable[HeldSeat]) -> tuple[HeldSeat, ...]:
    return tuple(sorted(seats, key=lambda each: (not each.is_on_turn, each.room.id)))
