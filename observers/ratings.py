"""Ratings with their uncertainty (Weng and Lin's, from `openskill`), derived from the journal."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial

from openskill.models import PlackettLuce

from gameserver.protocol import JournalObserver, MatchSummary, Milestone, sql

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


class Ratings(JournalObserver):
    """Rates each match once, in the order in which they end, and stores the standings."""

    name = "ratings"
    batch = 100
    rest = 1
    reads_history = True

    async def handle(self, milestones: Sequence[Milestone]) -> Callable[[sql.Connection], None]:
        ended = [each.match for each in milestones if each.kind == "ended"]
        matches = [match for match in ended if _is_between_accounts(match)]
        rows = await self.core.database.read(_new_standings, matches) if matches else []
        return partial(sql.store_standings, rows=rows)


def leaders(db: sql.Connection, game: str, limit: int, offset: int) -> tuple[list[Standing], int]:
    """A page of the standings, best first, and how many there are."""
    rows, total = sql.best_standings(db, game, limit, offset)
    return [Standing(*row) for row in rows], total


def start_over(db: sql.Connection) -> None:
    sql.forget_place(db, Ratings.name)
    sql.delete_standings(db)


def _is_between_accounts(match: MatchSummary) -> bool:
    accounts = {seat.account for seat in match.seats}
    is_decided = match.status == "finished" and match.refereed
    return is_decided and len(accounts) > 1 and None not in accounts


def _new_standings(db: sql.Connection, matches: Sequence[MatchSummary]) -> list[tuple[object, ...]]:
    by_game = defaultdict(list)
    for match in sql.contested(db, matches):
        by_game[match.game].append(match)
    rows: list[tuple[object, ...]] = []
    for game, played in by_game.items():
        accounts = {seat.name: seat.account or 0 for match in played for seat in match.seats}
        table = {row[0]: Standing(*row) for row in sql.standings_of(db, game, [*accounts.values()])}
        for match in played:
            rate(table, match)
        rows += [(accounts[name], game, *astuple(it)[1:], it.proven) for name, it in table.items()]
    return rows
