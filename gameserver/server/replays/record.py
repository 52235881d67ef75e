"""A match as the viewer knows it, whether it came from the store or from a file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from gameserver.framework.rules.entries import Entry, Opening, standing, visible_line
from gameserver.framework.rules.outcome import Outcome, Reason, Status
from gameserver.framework.storage.records import StoredMatch
from gameserver.framework.values import JsonObject, frozen

_ENDINGS = {
    Reason.SCORE: "on points",
    Reason.TIME_UP: "the time is up",
    Reason.RESIGNED: "by resignation",
    Reason.TIMEOUT: "on time",
    Reason.LEFT: "the opponent left",
    Reason.DISCONNECTED: "the opponent lost its connection",
    Reason.EXPELLED: "the opponent broke the protocol",
    Reason.STOPPED: "it was stopped",
    Reason.HOST_LEFT: "the host left",
    Reason.ABANDONED: "the players left",
    Reason.INTERRUPTED: "the server restarted",
    Reason.RULE_ERROR: "the rules failed",
    Reason.RULES_CHANGED: "the rules changed",
}


@frozen
class Contestant:
    name: str
    protocol: str = ""
    guest: bool = True


@frozen
class Record:
    id: str
    game: str
    rules_version: int
    refereed: bool
    players: tuple[Contestant, ...]
    started_at: float | None
    options: JsonObject
    opening: Opening | None
    entries: tuple[Entry, ...]
    outcome: Outcome | None

    @classmethod
    def stored(cls, match: StoredMatch) -> Self:
        summary = match.summary
        return cls(
            summary.id,
            summary.game,
            summary.rules_version,
            summary.refereed,
            tuple(Contestant(s.name, s.protocol, s.account is None) for s in summary.seats),
            summary.started_at,
            match.opening.options,
            match.opening,
            match.entries,
            summary.outcome,
        )

    @property
    def status(self) -> Status:
        return "running" if self.outcome is None else self.outcome.status

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def verdict(self) -> str:
        return verdict(self.outcome, self.names)

    def public(self) -> Self:
        """The line of play that stands. Until the end, it has no opening, seed or secret."""
        if self.outcome is None:
            return replace(self, opening=None, entries=visible_line(self.entries, None))
        return replace(self, entries=tuple(standing(self.entries)))


def verdict(outcome: Outcome | None, names: Sequence[str]) -> str:
    """The result in words, such as "Ada won (own goal)"."""
    if outcome is None:
        return "Unfinished"
    if outcome.winner is not None:
        words = f"{names[outcome.winner]} won"
    elif outcome.status == "aborted":
        words = "Aborted"
    else:
        words = "Nobody won" if outcome.reason is Reason.LOSS else "Draw"
    detail = outcome.note or _ENDINGS.get(outcome.reason)
    return f"{words} ({detail})" if detail else words
