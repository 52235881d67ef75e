"""Rebuilds a running match from the store, and checks that the rules still play it the same."""

from dataclasses import dataclass

from gameserver.framework.match.history import History
from gameserver.framework.rules import snapshots
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Opening
from gameserver.framework.rules.referee import Referee
from gameserver.framework.storage.records import StoredMatch


class RulesChanged(Exception):
    pass


@dataclass(frozen=True)
class Rebuilt:
    """A match that is ready to be played on: a new one, or one from the store."""

    referee: Referee
    history: History
    opening: Opening
    entries: int = 0
    at: int = 0
    """The match's own time, in milliseconds."""


def at_base(rules: Rules, stored: StoredMatch) -> tuple[Referee, History]:
    """The match before the entries that were loaded."""
    snapshot = stored.snapshot
    referee = Referee.replay(rules, stored.opening, (), snapshot.position if snapshot else None)
    return referee, History(stored.summary.id, referee, snapshot)


def rebuild(rules: Rules, stored: StoredMatch) -> Rebuilt:
    """Raises `RulesChanged`, or `RuleError` if the rules fail."""
    if rules.game.version != stored.summary.rules_version:
        versions = f"from version {stored.summary.rules_version} to {rules.game.version}"
        raise RulesChanged(f"the rules went {versions}")
    progress, end = stored.progress, stored.first + len(stored.entries)
    has_changed = False
    try:
        referee, history = at_base(rules, stored)
        for number, entry in enumerate(stored.entries, stored.first + 1):
            referee = history.redo(referee, entry)
            is_checked = progress and progress.digest and progress.checked == number
            if progress and is_checked:
                has_changed = progress.digest != snapshots.digest(referee.position)
    except IllegalMove as refusal:
        raise RulesChanged(f"a stored move is refused: {refusal}") from None
    if referee.position.outcome is not None:
        raise RulesChanged("the stored moves now end the match")
    if has_changed:
        raise RulesChanged("the stored moves now give another position")
    is_unchecked = progress and stored.entries and not (progress.digest and progress.checked == end)
    if progress and is_unchecked and progress.fingerprint not in ("", rules.fingerprint):
        raise RulesChanged("the rules were edited, and the last moves cannot be checked")
    at = max(referee.position.now, progress.at if progress else 0)
    return Rebuilt(referee, history, stored.opening, end, at)
