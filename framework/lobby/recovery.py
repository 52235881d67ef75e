"""Opens rooms again from the store: after a restart, or for a match that was idle."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from twisted.logger import Logger

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.match.resuming import Rebuilt, RulesChanged, rebuild
from gameserver.framework.names import DELETED
from gameserver.framework.players import OPPONENT_PREFIX, OPPONENT_TRAITS, Player, Traits
from gameserver.framework.refusals import Refuse
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.stored import STORED_ROOM
from gameserver.framework.rooms.venue import RoomSettings, Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    MatchClosed,
    MatchSummary,
    RoomTerms,
    RoomWaits,
    SeatTaken,
    StoredMatch,
)
from gameserver.framework.storage.sql import rooms
from gameserver.framework.text import printable

log = Logger(namespace="gameserver")


class CannotResume(Exception):
    def __init__(self, reason: Reason, why: str) -> None:
        super().__init__(why)
        self.outcome = Outcome(reason).noting(why)


class Recovery:
    def __init__(
        self, lobby: Lobby, games: Mapping[str, Rules], traits: Mapping[str, Traits]
    ) -> None:
        self._lobby = lobby
        self._games = games
        self._traits = traits

    def all(self, db: Connection) -> None:
        """For a server that runs alone, as it starts."""
        lobby, services = self._lobby, self._lobby.services
        services.time.continue_from(sql.game_time(db))
        services.node.last_room = rooms.highest_room(db)
        lobby.presence.announcement = sql.announcement(db)
        lobby.accounts.follow(sql.account_changes(db, 0))
        for stored in sql.load_running(db):
            self.match(stored)
        for state in rooms.waiting_rooms(db):
            self.waiting_room(state)
        services.journal.flush()

    def match(self, stored: StoredMatch, was_idle: bool = False) -> None:
        """Open the match's room again for its players to come back to, or record it as aborted."""
        match, services = stored.summary.id, self._lobby.services
        try:
            rebuilt = _rebuild(stored, self._games)
            players = self.players(stored.summary)
            for player in (players[seat] for seat in rebuilt.referee.position.playing):
                if not player.traits.resumes:
                    raise CannotResume(
                        Reason.INTERRUPTED, f"{player.protocol} cannot resume a match"
                    )
        except CannotResume as error:
            log.info("Match {match} is aborted: {why}", match=match, why=printable(str(error)))
            services.journal.append(MatchClosed(match, error.outcome, services.time.wall()))
            return
        terms = stored.room
        venue = self.venue(terms, rebuilt.referee.rules)
        began_with = stored.opening.time_control
        if began_with not in (None, venue.time_control):  # the listener's has changed since
            venue = replace(venue, chosen_time=began_with)
        room = self._lobby.open_room(venue, terms.name, terms.key, terms.id, stored.opener)
        room.transact(partial(room.restore, stored, players, rebuilt, was_idle))
        for player in filter(self._is_deleted, players):
            room.transact(partial(room.expel, player.id))
        if not venue.is_slow:
            log.info("Match {match} waits for its players to come back", match=match)

    def waiting_room(self, state: str) -> None:
        lobby, stored = self._lobby, STORED_ROOM.validate_json(state)
        if (rules := self._games.get(stored.game)) is None:
            lobby.services.journal.append(RoomWaits(stored.terms.id, None))
            return
        members = tuple(each for each in stored.members if not self._is_deleted(each.player))
        terms, venue = stored.terms, self.venue(stored.terms, rules)
        room = lobby.open_room(venue, terms.name, terms.key, terms.id, stored.opener)
        room.transact(partial(room.restore_waiting, replace(stored, members=members)))

    def _is_deleted(self, player: Player) -> bool:
        if player.account is None:  # the store has taken the account off its seat
            return player.name == DELETED and not player.key
        return self._lobby.accounts.is_deleted(player.account)

    def players(self, summary: MatchSummary) -> list[Player]:
        return [_player(each, self._traits.get(each.protocol, Traits())) for each in summary.seats]

    def venue(self, terms: RoomTerms, rules: Rules) -> Venue:
        """On the listener's terms as they are now, if it is still there."""
        venue = self._lobby.venues.get(terms.venue) or Venue(
            terms.venue, rules, rules.default_options, Policy(terms.policy), RoomSettings()
        )
        try:
            return venue.choosing(terms.choices, terms.time_control)
        except Refuse:  # the game no longer opens these options
            return venue


def _player(seat: SeatTaken, traits: Traits) -> Player:
    traits = OPPONENT_TRAITS if seat.player.startswith(OPPONENT_PREFIX) else traits
    return Player(
        seat.player, seat.name, seat.protocol, traits, seat.account, seat.key, {}, seat.generation
    )


def _rebuild(stored: StoredMatch, games: Mapping[str, Rules]) -> Rebuilt:
    if (rules := games.get(stored.summary.game)) is None:
        why = f"the game {stored.summary.game} is no longer installed"
        raise CannotResume(Reason.RULES_CHANGED, why)
    try:
        return rebuild(rules, stored)
    except RulesChanged as change:
        raise CannotResume(Reason.RULES_CHANGED, str(change)) from None
    except RuleError as error:
        log.error("Replaying failed at {cause}", cause=printable(str(error)))
        raise CannotResume(Reason.RULES_CHANGED, "the rules fail on the stored moves") from None
