"""Makes a room in memory out of a stored one."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import partial

from twisted.logger import Logger

from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.match.resuming import Rebuilt, RulesChanged, rebuild
from gameserver.framework.players import OPPONENT_PREFIX, OPPONENT_TRAITS, Player, Traits
from gameserver.framework.rooms import membership, starting
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState, load_state
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.records import (
    MatchClosed,
    MatchSummary,
    RoomDeleted,
    SeatTaken,
    StoredMatch,
    StoredRoom,
)
from gameserver.framework.text import printable
from gameserver.framework.values import replace

_UNREADABLE = Outcome(Reason.INTERRUPTED, note="it could not be read from the store")

log = Logger(namespace="gameserver")


class Restorer:
    def __init__(
        self,
        services: Services,
        registry: Registry,
        venues: Venues,
        accounts: AccountIndex,
        games: Mapping[str, Rules],
    ) -> None:
        self.traits: dict[str, Traits] = {}
        """Of each installed protocol."""
        self._services = services
        self._registry = registry
        self._venues = venues
        self._accounts = accounts
        self._games = games

    def restore(self, stored: StoredRoom) -> None:
        """The room waits for its members to come back. One that cannot go on is closed."""
        match = stored.match
        try:
            state = self.state_of(stored.state)
        except ValueError as error:
            self.unreadable(stored.id, match.summary.id if match else None, error)
            return
        if state.match is not None and (match is None or match.summary.outcome is not None):
            self._give_up(stored.id, None, _UNREADABLE)
            return
        try:
            if (rules := self._games.get(state.game)) is None:
                raise RulesChanged(f"the game {state.game} is no longer installed")
            rebuilt = _rebuild(rules, match) if match else None
        except RulesChanged as change:
            self._give_up(stored.id, state.match, Outcome(Reason.RULES_CHANGED).noting(str(change)))
            return
        venue = self._venues.of_stored(state.terms, rules)
        began_with = match.opening.time_control if match else None
        if began_with not in (None, venue.time_control):  # the listener's has changed since
            venue = dataclasses.replace(venue, chosen_time=began_with)
        room = self._registry.add(venue, state, is_stored=True)
        players = self.players(match.summary) if match else []
        room.transact(partial(self._revive, room, rebuilt, players))
        if room.match is not None and not venue.is_slow:
            log.info("Match {match} waits for its players to come back", match=state.match)

    def unreadable(self, room: int, match: str | None, error: ValueError) -> None:
        log.error("Room {room} cannot be read: {error}", room=room, error=printable(str(error)))
        self._give_up(room, match, _UNREADABLE)

    def _give_up(self, room: int, match: str | None, outcome: Outcome) -> None:
        journal = self._services.journal
        if match is not None:
            log.info("Match {match} is aborted: {why}", match=match, why=printable(outcome.note))
            journal.append(MatchClosed(match, outcome, self._services.time.wall()))
        journal.append(RoomDeleted(room))
        journal.hurry()

    def state_of(self, text: str) -> RoomState:
        """Its members have the traits that their protocols have now."""
        state = load_state(text)
        for player in [each.player for each in state.members]:
            traits = self._traits_of(player.id, player.protocol)
            state = state.with_member(player.id, player=replace(player, traits=traits))
        return state

    def players(self, summary: MatchSummary) -> list[Player]:
        """By seat, those who have left included."""
        return [self._player(each) for each in summary.seats]

    def _player(self, s: SeatTaken) -> Player:
        traits = self._traits_of(s.player, s.protocol)
        return Player(s.player, s.name, s.protocol, traits, s.account, s.key, {}, s.generation)

    def _traits_of(self, player: str, protocol: str) -> Traits:
        is_opponent = player.startswith(OPPONENT_PREFIX)
        return OPPONENT_TRAITS if is_opponent else self.traits.get(protocol, Traits())

    def _revive(self, room: Room, rebuilt: Rebuilt | None, players: Sequence[Player]) -> None:
        if rebuilt is not None and room.state.match is not None:
            starting.go_on(room, room.state.match, rebuilt, players)
        for player in [each.player for each in room.state.members if each.player.account is None]:
            membership.rename(room, player.id, self._accounts.guest_name(player.name))
        membership.restore(room)
        membership.erase(room, self._accounts.is_deleted)


def _rebuild(rules: Rules, stored: StoredMatch) -> Rebuilt:
    try:
        return rebuild(rules, stored)
    except RuleError as error:
        log.error("Replaying failed at {cause}", cause=printable(str(error)))
        raise RulesChanged("the rules fail on the stored moves") from None
