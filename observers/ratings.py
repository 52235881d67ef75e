"""Ratings with their uncertainty (Weng and Lin's, from `openskill`), derived from the journal."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import chain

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
    assert match.outcome is not None
    outcome = match.outcome.for_seats(len(match.seats))
    seats = {each.name: each.seat for each in match.seats}  # who rejoined counts by its last
    if len(seats) < 2:
        return
    places = {name: outcome.ranks[seat] for name, seat in seats.items()}
    sides = _sides(places, len(outcome.winners))
    before = [[table.get(name) or Standing(name) for name in side] for side in sides]
    rated = _MODEL.rate(
        [[_MODEL.rating(each.rating, each.uncertainty) for each in side] for side in before],
        ranks=[float(places[side[0]]) for side in sides],
    )
    for old, new in zip(chain(*before), chain(*rated), strict=True):
        result = outcome.results[seats[old.name]]
        table[old.name] = replace(
            old,
            wins=old.wins + (result == "win"),
            draws=old.draws + (result == "draw"),
            losses=old.losses + (result == "loss"),
            rating=new.mu,
            uncertainty=new.sigma,
        )


def _sides(places: Mapping[str, int], winners: int) -> list[list[str]]:
    """They were teams if several won, and every place is shared by that many."""
    sharing = defaultdict(list)
    for name, place in places.items():
        sharing[place].append(name)
    are_teams = len(sharing) > 1 and all(len(names) == winners for names in sharing.values())
    return [*sharing.values()] if are_teams else [[name] for name in places]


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
    # A guest who logs in during a match could otherwise choose to have only its wins rated.
    accounts = {None if seat.was_guest else seat.account for seat in match.seats}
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
