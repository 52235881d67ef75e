"""Takes up the matches that were running when the last daemon stopped."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from twisted.logger import Logger

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.match.resuming import Rebuilt, RulesChanged, rebuild
from gameserver.framework.players import OPPONENT_PREFIX, OPPONENT_TRAITS, Player, Traits
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings, Venue
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchClosed, SeatTaken, StoredMatch
from gameserver.framework.text import printable

log = Logger(namespace="gameserver")


class CannotResume(Exception):
    def __init__(self, reason: Reason, why: str) -> None:
        super().__init__(why)
        self.outcome = Outcome(reason).noting(why)


def recover_all(
    lobby: Lobby, db: Connection, games: Mapping[str, Rules], traits: Mapping[str, Traits]
) -> None:
    lobby.services.time.continue_from(sql.game_time(db))
    lobby.presence.announcement = sql.announcement(db)
    lobby.accounts.follow(sql.account_changes(db, 0))
    for stored in sql.load_running(db):
        recover(lobby, stored, games, traits)
    lobby.services.node.last_room = max(lobby.rooms, default=0)
    lobby.services.journal.flush()


def recover(
    lobby: Lobby, stored: StoredMatch, games: Mapping[str, Rules], traits: Mapping[str, Traits]
) -> None:
    """Open the match's room again for its players to come back to, or record it as aborted."""
    match = stored.summary.id
    try:
        rebuilt = _rebuild(stored, games)
        referee = rebuilt.referee
        players = [_player(s, traits.get(s.protocol, Traits())) for s in stored.summary.seats]
        for player in (players[seat] for seat in referee.position.playing):
            if not player.traits.resumes:
                raise CannotResume(Reason.INTERRUPTED, f"{player.protocol} cannot resume a match")
    except CannotResume as error:
        log.info("Match {match} is aborted: {why}", match=match, why=printable(str(error)))
        now = lobby.services.time.wall()
        lobby.services.journal.append(MatchClosed(match, error.outcome, now))
        return
    terms = stored.room
    venue = lobby.venues.get(terms.venue) or Venue(
        terms.venue, referee.rules, referee.game.options, Policy(terms.policy), RoomSettings()
    )
    if terms.choices or terms.time_control:
        chosen = {name: getattr(referee.game.options, name) for name in terms.choices}
        options = venue.options.model_copy(update=chosen)
        venue = replace(
            venue, options=options, choices=terms.choices, chosen_time=terms.time_control
        )
    room = lobby.open_room(venue, terms.name, terms.key, terms.id)
    room.transact(partial(room.restore, stored, players, rebuilt))
    log.info("Match {match} waits for its players to come back", match=match)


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
