"""Standings, the cross-table and the list of games, all derived from the journal's matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gameserver.observers.ratings import Standing, rate
from gameserver.tools.contests.folder import place_of
from gameserver.tools.contests.terms import Bot
from gameserver.tools.contests.tournament import Results

Row = Sequence[object]


def rank(bots: Sequence[Bot], results: Results) -> list[Standing]:
    """By share of the points, which serves a gauntlet too, and then by rating.

    Matches are rated in the schedule's order, so neither concurrency nor a restart shows in it.
    """
    table = {bot.name: Standing(bot.name) for bot in bots}
    for _, match in results:
        rate(table, match)
    return sorted(table.values(), key=lambda s: (-s.points / (s.played or 1), -s.rating, s.name))


def standings_rows(standings: Sequence[Standing]) -> Iterator[Row]:
    yield "rank", "name", "played", "wins", "draws", "losses", "points", "rating", "uncertainty"
    for place, each in enumerate(standings, 1):
        counts = each.played, each.wins, each.draws, each.losses, _tidy(each.points)
        yield place, each.name, *counts, round(each.rating, 2), round(each.uncertainty, 2)


def crosstable_rows(standings: Sequence[Standing], results: Results) -> Iterator[Row]:
    """The points that each row's bot took from each column's."""
    points: defaultdict[tuple[str, str], float] = defaultdict(float)
    for pairing, match in results:
        assert match.outcome is not None
        winner = match.outcome.winner
        for seat, bot in enumerate(pairing.bots):
            points[bot.name, pairing.bots[1 - seat].name] += (
                0.5 if winner is None else seat == winner
            )
    names = [each.name for each in standings]
    yield "rank", "name", *names
    for place, name in enumerate(names, 1):
        yield place, name, *(_tidy(points[name, o]) if (name, o) in points else "" for o in names)


def games_rows(results: Results) -> Iterator[Row]:
    yield "round", "first", "second", "winner", "reason", "match", "folder"
    for pairing, match in results:
        assert match.outcome is not None
        names, seat = [bot.name for bot in pairing.bots], match.outcome.winner
        reason = match.outcome.reason.value
        winner = "" if seat is None else names[seat]
        yield pairing.round, *names, winner, reason, match.id, place_of(pairing)


def _tidy(points: float) -> float:
    return int(points) if points.is_integer() else points
