"""Opens the room in which the players of a finished match meet again, and invites them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from gameserver.framework.lobby.later import Step
from gameserver.framework.lobby.opening import Opener
from gameserver.framework.lobby.presence import Presence, Session
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.restoring import Restorer
from gameserver.framework.lobby.sessions import Sessions
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms import offers
from gameserver.framework.rooms.bus import Reply
from gameserver.framework.rooms.commands import PassInvitation
from gameserver.framework.rooms.venue import Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.records import MatchSummary, RoomTerms


class Rematches:
    def __init__(
        self,
        database: Database,
        games: Mapping[str, Rules],
        venues: Venues,
        presence: Presence,
        registry: Registry,
        restorer: Restorer,
        opener: Opener,
        sessions: Sessions,
    ) -> None:
        self._database = database
        self._games = games
        self._venues = venues
        self._presence = presence
        self._registry = registry
        self._restorer = restorer
        self._opener = opener
        self._sessions = sessions

    async def prepare(self, session: Session, match: str, reply: Reply) -> Step:
        summary = await self._database.read(sql.find_match, match)
        if summary is None or session.player.id not in [each.player for each in summary.seats]:
            raise Refuse(Code.NOT_FOUND, "You have played no such match.")
        if summary.outcome is None or summary.game not in session.games:
            raise Refuse(Code.CONFLICT, "That match is not over, or cannot be played here.")
        terms = await self._database.read(sql.room_terms, summary.id)
        venue = self._venues.of_stored(terms, self._games[summary.game])
        if not venue.behaviour.closes_after_match:
            raise Refuse(Code.CONFLICT, "That match's own room stays open for another.")
        if venue.is_slow:
            await self._opener.check_idle_share(session)
        return partial(self._enter, session, summary, venue, terms, reply)

    def _enter(
        self, session: Session, summary: MatchSummary, venue: Venue, terms: RoomTerms, reply: Reply
    ) -> None:
        players = self._restorer.players(summary)
        for player in players:
            for room in self._registry.seats.rooms_of(player.id):
                if room.info.rematch_of == summary.id:
                    self._sessions.enter(session, room, reply)
                    return
        reservation = offers.rematch(summary.id, players, terms.chosen_seats, self._can_be_told)
        room = self._opener.open_for(session, venue, "", terms.key is None, reservation=reservation)
        self._sessions.enter(session, room, reply)
        for player in players:
            with suppress(Refuse):  # it is the asker, or has gone
                self._presence.invite(
                    PassInvitation(player.id, session.player, room.info, room.key)
                )

    def _can_be_told(self, player: Player) -> bool:
        return player.may_return or bool(self._presence.hearing(player.id))
