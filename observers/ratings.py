"""Ratings with their uncertainty (Weng and Lin's, from `openskill`), derived from the journal."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from openskill.models import PlackettLuce

from gameserver.protocol import MatchSummary, sql

_MODEL = PlackettLuce()


@dataclass(frozen=True)
class Standing:
    name: str
    wins: int = 0
    draws: int = 0
    losses: int = 0
    rating: float = _MODEL.mu
    uncertainty: float = _MODEL.sigma
    """One standard deviation of the rating."""

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    @property
    def proven(self) -> float:
        """A rating that the player almost surely deserves, so that one lucky win tops no list."""
        return self.rating - 3 * self.uncertainty


Table = dict[str, Standing]
"""By name, which no two accounts share."""


def rate(table: Table, match: MatchSummary) -> None:
    """Count a finished match. One that a player had alone says nothing, and is left out."""
    merits = _merits(match)
    if len(merits) < 2:
        return
    before = [table.get(name) or Standing(name) for name in merits]
    teams = [[_MODEL.rating(each.rating, each.uncertainty)] for each in before]
    order = sorted(merits.values(), reverse=True)
    ranks = [order.index(merit) for merit in merits.values()]
    is_draw = ranks.count(0) > 1
    rated = _MODEL.rate(teams, ranks=[float(rank) for rank in ranks])
    for old, rank, (new,) in zip(before, ranks, rated, strict=True):
        table[old.name] = replace(
            old,
            wins=old.wins + (rank == 0 and not is_draw),
            draws=old.draws + (rank == 0 and is_draw),
            losses=old.losses + (rank > 0),
            rating=new.mu,
            uncertainty=new.sigma,
        )


def _merits(match: MatchSummary) -> Mapping[str, float]:
    """Higher is better. A player who rejoined, and so had several seats, counts by its last."""
    outcome = match.outcome
    assert outcome is not None
    return {
        each.name: outcome.scores[each.seat] if outcome.scores else each.seat == outcome.winner
        for each in match.seats
    }


@dataclass
class Ledger:
    """One game's ratings. Matches count in the order that they began, however they end up stored.

    So only those before the oldest running match are settled. Later ones are counted afresh at
    each reading, which keeps the result the same as that of a new ledger.
    """

    game: str
    _settled: Table = field(default_factory=dict)
    _last: str = ""
    _accounts: frozenset[int] = frozenset()

    def read(self, db: sql.Connection) -> list[Standing]:
        """Catch up with the journal, and give the standings, best first."""
        accounts = frozenset(each.id for each in sql.list_accounts(db))
        if not self._accounts <= accounts:  # a deleted account takes its matches with it
            self._settled, self._last = {}, ""
        self._accounts = accounts
        unsettled = min(sql.running_matches(db), default=None)
        table = self._settled
        for match in sql.rated_matches(db, self.game, after=self._last):
            if unsettled is None or match.id < unsettled:
                self._last = match.id
            elif table is self._settled:
                table = dict(table)
            rate(table, match)
        return sorted(table.values(), key=lambda each: (-each.proven, each.name))
