"""Makes a room in memory out of a stored one."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from twisted.logger import Logger

from gameserver.framework.lobby import judging
from gameserver.framework.lobby.registry import Registry
from gameserver.framework.lobby.venues import Venues
from gameserver.framework.match.resuming import CannotRun, Rebuilt
from gameserver.framework.players import OPPONENT_PREFIX, OPPONENT_TRAITS, Player, Traits
from gameserver.framework.rooms import membership, starting
from gameserver.framework.rooms.room import Room
from gameserver.framework.rooms.services import Services
from gameserver.framework.rooms.state import RoomState, load_state
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.account_index import AccountIndex
from gameserver.framework.storage.records import (
    MatchClosed,
    MatchSummary,
    RoomDeleted,
    RoomSuspended,
    SeatTaken,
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
        self.on_suspended: Callable[[], None] = lambda: None
        self._services = services
        self._registry = registry
        self._venues = venues
        self._accounts = accounts
        self._games = games

    def restore(self, stored: StoredRoom) -> None:
        """The room waits for its members to come back. One that cannot go on is suspended."""
        match = stored.match
        try:
            state = self.state_of(stored.state)
        except ValueError as error:
            self.unreadable(stored.id, match.summary.id if match else None, error)
            return
        if state.match is not None and (match is None or match.summary.outcome is not None):
            self._give_up(stored.id, None)
            return
        try:
            newest, rebuilt = judging.prepare(self._games, state.game, match)
        except CannotRun as error:
            self._suspend(stored.id, state.game, str(error))
            return
        venue = self._venues.of_stored(state.terms, newest)
        began_with = match.opening.time_control if match else None
        if began_with not in (None, venue.time_control):  # the listener's has changed since
            venue = dataclasses.replace(venue, chosen_time=began_with)
        if rebuilt is not None and (rules := rebuilt.referee.rules) is not newest:
            options = rebuilt.referee.game.options
            venue = dataclasses.replace(venue, rules=rules, options=options, successor=venue)
        if rebuilt is not None and rebuilt.revised_from is not None:
            change = printable(judging.change_of(newest, rebuilt))
            say = log.warn if rebuilt.notes else log.info
            say("Match {match} goes on by other rules: {change}", match=state.match, change=change)
        room = self._registry.add(venue, state, is_stored=True)
        players = self.players(match.summary) if match else []
        room.transact(partial(self._revive, room, rebuilt, players))
        if room.match is not None and not venue.is_slow:
            log.info("Match {match} waits for its players to come back", match=state.match)

    def _suspend(self, room: int, game: str, reason: str) -> None:
        now = self._services.node.shared_time()
        self._services.journal.append(RoomSuspended(room, game, reason, now))
        self._services.journal.hurry()
        self.on_suspended()

    def unreadable(self, room: int, match: str | None, error: ValueError) -> None:
        log.error("Room {room} cannot be read: {error}", room=room, error=printable(str(error)))
        self._give_up(room, match)

    def _give_up(self, room: int, match: str | None) -> None:
        journal = self._services.journal
        if match is not None:
            log.info("Match {match} is aborted: {why}", match=match, why=_UNREADABLE.note)
            journal.append(MatchClosed(match, _UNREADABLE, self._services.time.wall()))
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
        for player in [each.player for each in room.state.members]:
            membership.rename(room, player.id, self._accounts.name_of(player))
        membership.restore(room)
        membership.erase(room, self._accounts.is_deleted)
