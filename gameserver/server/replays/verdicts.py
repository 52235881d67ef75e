"""A match's result in words. Every page, file and command takes them from here."""

from collections.abc import Sequence

from gameserver.framework.rules.drawing import with_names
from gameserver.framework.rules.outcome import Outcome, Reason

DROPPING_OUT = {
    Reason.RESIGNED: "resigned",
    Reason.TIMEOUT: "ran out of time",
    Reason.LEFT: "left",
    Reason.DISCONNECTED: "lost the connection",
    Reason.EXPELLED: "broke the protocol",
}
_OTHER_CAUSES = {
    Reason.TIME_UP: "the time was up",
    Reason.STOPPED: "it was stopped",
    Reason.HOST_LEFT: "the host left",
    Reason.ABANDONED: "the players left",
    Reason.INTERRUPTED: "the server restarted",
    Reason.RULE_ERROR: "the rules failed",
    Reason.RULES_CHANGED: "the rules changed",
}
# Stored matches and other programs have these notes as they are, so only their wording changes.
_LOSERS_NOTES = {"own goal": "own goal by {}", "dead end": "{} ran into a dead end"}
_MOST_NAMES = 4


def verdict(outcome: Outcome | None, names: Sequence[str]) -> str:
    """Such as "Ada won 6 to 3", or "Ada and Cy won (Bo ran out of time)"."""
    if outcome is None:
        return "Unfinished"
    outcome = outcome.for_seats(len(names))
    cause = _cause(outcome, names)
    return _who_won(outcome, names) + _scores(outcome) + (f" ({cause})" if cause else "")


def _who_won(outcome: Outcome, names: Sequence[str]) -> str:
    winners = [names[seat] for seat in outcome.winners]
    if outcome.status == "aborted":
        return "Aborted"
    if not winners:
        return "Draw" if "draw" in outcome.results else "Nobody won"
    if len(winners) == 1:
        return f"{winners[0]} won"
    if len(winners) == len(names):
        return "Everyone won"
    if len(winners) > _MOST_NAMES:
        winners[_MOST_NAMES - 1 :] = [f"{len(winners) - _MOST_NAMES + 1} others"]
    return f"{', '.join(winners[:-1])} and {winners[-1]} won"


def _scores(outcome: Outcome) -> str:
    """Both scores if there were two sides, and otherwise the best. A team has its best seat's."""
    if not outcome.scores or len(outcome.ranks) != len(outcome.scores):
        return ""
    places: dict[int, list[float]] = {}
    for rank, score in sorted(zip(outcome.ranks, outcome.scores, strict=True)):
        places.setdefault(rank, []).append(score)
    best = [f"{max(scores):.12g}" for scores in places.values()]
    if len(best) == 1 and len(outcome.scores) == 2 and not outcome.winners:
        return f", {best[0]} to {best[0]}"
    if len(best) == 2 and outcome.winners:
        return f" {best[0]} to {best[1]}"
    return f" with a score of {best[0]}"


def _cause(outcome: Outcome, names: Sequence[str]) -> str:
    losers = [name for name, it in zip(names, outcome.results, strict=False) if it == "loss"]
    loser = losers[0] if len(losers) == 1 else None
    note = with_names(outcome.note, names)
    if outcome.reason in DROPPING_OUT:
        cause = f"{loser or 'a player'} {DROPPING_OUT[outcome.reason]}"
        return f"{cause}: {note}" if note else cause
    if loser and outcome.note in _LOSERS_NOTES:
        return _LOSERS_NOTES[outcome.note].format(loser)
    return note or _OTHER_CAUSES.get(outcome.reason, "")
