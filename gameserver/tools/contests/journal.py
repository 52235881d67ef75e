"""A tournament's accounts and finished games, in its daemon's store."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gameserver.framework.keys import digest, new_secret
from gameserver.framework.rules.entries import Departed
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import HASHER
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary
from gameserver.tools.contests.schedule import Key, Pairing
from gameserver.tools.contests.standings import Result

_FORFEITS = Reason.TIMEOUT, Reason.DISCONNECTED, Reason.EXPELLED, Reason.LEFT


@dataclass(frozen=True)
class Played:
    key: Key
    match: MatchSummary
    forfeited: frozenset[int]

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.match.seats]

    def result(self, pairing: Pairing) -> Result:
        assert self.match.outcome is not None
        absent = frozenset(each.seat for each in self.match.seats if not each.protocol)
        return Result(pairing, self.match.outcome, self.match.id, absent, self.forfeited | absent)


def add_accounts(db: Connection, names: Sequence[str], tokens: Mapping[str, str]) -> dict[str, int]:
    password_of_nobody, now = HASHER.hash(new_secret()), time.time()
    for name in names:
        sql.add_account(db, name, password_of_nobody, now)
    for account in sql.list_accounts(db):
        token = tokens.get(account.name)
        if token is None or sql.token_holder(db, digest(token), now) is None:
            sql.end_sessions(db, account.id)  # a token whose file is gone is void
            if token is not None and (found := sql.find_account(db, account.name)):
                sql.add_token(db, digest(token), found[0], None)
    return {account.name: account.id for account in sql.list_accounts(db)}


def all_played(db: Connection, game: str) -> list[Played]:
    """Oldest first."""
    return list(filter(None, (_played(db, each) for each in sql.matches_of_accounts(db, game))))


def find_played(db: Connection, match: str) -> Played | None:
    summary = sql.find_match(db, match)
    return _played(db, summary) if summary else None


def seed_if_ended(db: Connection, match: str) -> str | None:
    stored = sql.load_match(db, match, skip=2**31 - 1)
    return stored.opening.seed if stored and stored.summary.outcome else None


def _played(db: Connection, match: MatchSummary) -> Played | None:
    """None for a game of visitors."""
    if not (room := sql.room_terms(db, match.id)).reserved or (outcome := match.outcome) is None:
        return None
    if len(match.seats) == 2:
        is_forfeit = outcome.reason in _FORFEITS
        seats = [seat for seat, its in enumerate(outcome.results) if is_forfeit and its == "loss"]
    else:  # the others have played on, so the outcome does not tell
        entries = stored.entries if (stored := sql.load_match(db, match.id)) else ()
        seats = [it.seat for it in entries if isinstance(it, Departed) and it.cause in _FORFEITS]
    return Played((room.name, *(seat.name for seat in match.seats)), match, frozenset(seats))
