"""Works out each seat's result and rank from the way in which the rules ended a match."""

from collections.abc import Collection, Hashable, Sequence

from gameserver.framework.rules.outcome import Outcome, Reason, Result
from gameserver.framework.values import frozen


@frozen
class Ending:
    """What a rule asks for. The seats that are `ahead` share the `result`, and the rest lose."""

    reason: Reason
    result: Result
    ahead: tuple[int, ...] = ()
    with_teams: bool = True
    """Whether their teams are ahead with them."""
    scores: tuple[float, ...] | None = None
    """If there are any, they decide who is ahead."""
    counts_leavers: bool = False
    note: str = ""


def decide(ending: Ending, teams: Sequence[Hashable], dropped: Collection[int]) -> Outcome:
    """`teams` has each seat's. Whoever has `dropped` out ranks below all who stayed."""
    seats, scores, result = range(len(teams)), ending.scores, ending.result
    is_all_dropped = len(dropped) == len(teams)
    out = set() if ending.counts_leavers or is_all_dropped else set(dropped)
    merit: dict[Hashable, float] = {}
    if scores is not None:  # a team has its best score
        for seat in sorted(set(seats) - out, key=scores.__getitem__):
            merit[teams[seat]] = scores[seat]
        best = max(merit.values())
        leading = {team for team, score in merit.items() if score == best}
        result = "win" if len(leading) == 1 else "draw"
    else:
        leading = {teams[seat] for seat in ending.ahead}
    ahead = set(ending.ahead)
    if ending.with_teams:
        ahead |= {seat for seat in seats if teams[seat] in leading and seat not in out}

    def standing(seat: int) -> tuple[int, float]:
        if seat in out and seat not in ahead:
            return 0, scores[seat] if scores else 0
        return 1 + (seat in ahead), merit.get(teams[seat], 0)

    standings = [standing(seat) for seat in seats]
    order = sorted(standings, reverse=True)
    results: tuple[Result, ...] = tuple(result if seat in ahead else "loss" for seat in seats)
    winner = min(ahead) if result == "win" and len(ahead) == 1 else None
    ranks = tuple(map(order.index, standings))
    return Outcome(ending.reason, winner, scores, "", results, ranks).noting(ending.note)
