"""Takes up the matches that were running when the last daemon stopped."""

from collections.abc import Mapping
from functools import partial

from twisted.logger import Logger

from gameserver.framework.lobby.lobby import Lobby
from gameserver.framework.players import Player, Traits
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings, Venue
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import Referee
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
        referee = _rebuild(stored, games)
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
    room = lobby.open_room(venue, terms.name, terms.key, terms.id)
    room.transact(partial(room.restore, stored, players, referee))
    log.info("Match {match} waits for its players to come back", match=match)


def _player(seat: SeatTaken, traits: Traits) -> Player:
    return Player(
        seat.player, seat.name, seat.protocol, traits, seat.account, seat.key, {}, seat.generation
    )


def _rebuild(stored: StoredMatch, games: Mapping[str, Rules]) -> Referee:
    summary = stored.summary
    rules = games.get(summary.game)
    if rules is None:
        raise CannotResume(Reason.RULES_CHANGED, f"the game {summary.game} is no longer installed")
    if rules.game.version != summary.rules_version:
        versions = f"from version {summary.rules_version} to {rules.game.version}"
        raise CannotResume(Reason.RULES_CHANGED, f"the rules went {versions}")
    try:
        referee = Referee.replay(rules, stored.opening, stored.entries)
    except IllegalMove as refusal:
        raise CannotResume(Reason.RULES_CHANGED, f"a stored move is refused: {refusal}") from None
    except RuleError as error:
        log.error("Replaying failed at {cause}", cause=printable(str(error)))
        raise CannotResume(Reason.RULES_CHANGED, "the rules fail on the stored moves") from None
    if referee.position.outcome is not None:
        raise CannotResume(Reason.RULES_CHANGED, "the stored moves now end the match")
    return referee
