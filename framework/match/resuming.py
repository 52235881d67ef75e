"""Rebuilds a running match from the store, at the position that its players last saw.

It is replayed, so that moves can still be taken back. If today's rules come to another position,
the stored one is fitted to them instead, and the match is then revised.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from gameserver.framework.match import positions
from gameserver.framework.match.history import History
from gameserver.framework.patches import UNCHANGED, diff
from gameserver.framework.rules import old_snapshots, queries, snapshots
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Failed, Faulted, Opening, Revised
from gameserver.framework.rules.exact_reader import Misfit
from gameserver.framework.rules.fitting import fit, with_known_options
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.snapshots import EXACT, SHOWN, Fields
from gameserver.framework.storage.records import StoredMatch

RULE_FAILURE = "a rule has failed, and has not been mended"
_OTHER_WAIT = "a rule was waiting for an answer or a call, and these rules play it differently"


class CannotRun(Exception):
    """Anyone may read the message. If the author's code failed, that is its `__cause__`."""


@dataclass(frozen=True)
class Rebuilt:
    """A match that is ready to be played on: a new one, or one from the store."""

    referee: Referee
    history: History
    opening: Opening
    entries: int = 0
    at: int = 0
    """The match's own time, in milliseconds."""
    revised_from: int | None = None
    """The rules' version until now, if its position was fitted and not replayed."""
    notes: tuple[str, ...] = ()
    """What of that position did not come back as it was."""


def rebuild(newest: Rules, stored: StoredMatch) -> Rebuilt:
    """Raises `CannotRun`."""
    version = stored.summary.rules_version
    if (rules := newest.for_version(version)) is None:
        how = "and has no upgrade_state" if version < newest.version else "which is older"
        has = f"the server has version {newest.version}, {how}"
        raise CannotRun(f"it is played by version {version} of the rules, but {has}")
    try:
        rebuilt = (rules.version == version and _replayed(rules, stored)) or _fitted(rules, stored)
        rebuilt.referee.retry(None)
    except Misfit as misfit:
        raise CannotRun(str(misfit)) from misfit.__cause__
    except RuleError as error:
        who = "the rules fail" if rules.version == version else "upgrade_state or a view fails"
        raise CannotRun(f"{who} on its position") from error
    return rebuilt


def check_mended(rebuilt: Rebuilt, stored: StoredMatch, is_retried: bool) -> None:
    """Raises `CannotRun` if it stopped at a failure of these very rules.

    A fingerprint does not cover the modules and files that they read, so the step can be retried.
    """
    for entry in reversed(stored.entries):
        if not isinstance(entry, Failed | Faulted | Revised):
            return
        if isinstance(entry, Failed) and entry.rules == rebuilt.referee.rules.fingerprint:
            if not is_retried:
                raise CannotRun(RULE_FAILURE)
            try:
                rebuilt.referee.retry(entry.step)
            except RuleError as error:
                raise CannotRun(RULE_FAILURE) from error


def standing_after(rules: Rules, stored: StoredMatch, count: int) -> Rebuilt:
    """The match after the first `count` of the entries that were loaded, by its stored position."""
    position = _stored_after(stored, count)
    if position.get(snapshots.WAITING):
        return _waiting_again(rules, stored, count, position)
    fitted = fit(rules, stored.opening, position, stored.summary.outcome)
    referee = Referee(rules, fitted.position)
    history = _history(referee, stored, position.get("decisions", ()))
    earlier = positions.each_stored(stored.positions[:count])
    for entry, after in zip(stored.entries, earlier, strict=False):
        history.recall(entry, after)
    return Rebuilt(referee, history, stored.opening, notes=tuple(fitted.notes))


def _waiting_again(rules: Rules, stored: StoredMatch, count: int, then: Fields) -> Rebuilt:
    """The rule is run again, from the last position at which none was waiting."""
    earlier = enumerate(positions.each_stored(stored.positions[:count]), 1)
    start = max((n for n, it in earlier if it and snapshots.WAITING not in it), default=0)
    try:
        if start or stored.snapshot or not stored.opening.is_waiting:
            base = standing_after(rules, stored, start)
        else:
            referee = Referee.set_up_again(rules, with_known_options(rules, stored.opening))
            base = Rebuilt(referee, _history(referee, stored), stored.opening)
        referee = base.referee
        for entry in stored.entries[start:count]:
            referee = base.history.redo(referee, entry)
    except IllegalMove:
        raise Misfit(_OTHER_WAIT) from None
    seen = snapshots.capture(rules, fit(rules, stored.opening, then).position)
    now, known = snapshots.capture(rules, referee.position), then.get(EXACT) or then[SHOWN]
    pairs = [(seen[key], now[key]) for key in ("playing", "on_turn")]
    pairs += [(it, now[EXACT].get(name)) for name, it in seen[EXACT].items() if name in known]
    if referee.position.wait is None or any(diff(*each) is not UNCHANGED for each in pairs):
        raise Misfit(_OTHER_WAIT)
    return replace(base, referee=referee)


def _history(referee: Referee, stored: StoredMatch, numbers: Sequence[int] = ()) -> History:
    history = History(stored.summary.id, referee, stored.first, numbers)
    history.events.add(None, () if stored.first else stored.opening.events)
    return history


def _stored_after(stored: StoredMatch, count: int) -> Fields:
    if count:
        return positions.stored_after(stored.positions, count)
    if stored.snapshot is None:
        return snapshots.of_opening(_first_version(stored), stored.opening)
    position: Fields = json.loads(stored.snapshot.position)
    return position


def _first_version(stored: StoredMatch) -> int:
    revisions = (each.was for each in stored.entries if isinstance(each, Revised))
    return next(revisions, stored.summary.rules_version)


def _replayed(rules: Rules, stored: StoredMatch) -> Rebuilt | None:
    """None unless the replay comes to the position that was stored."""
    entries = stored.entries
    start = max((n + 1 for n, it in enumerate(entries) if isinstance(it, Revised)), default=0)
    checked = _checked(stored)
    try:
        if start or stored.snapshot:
            base = standing_after(rules, stored, start)
            referee, history = base.referee, base.history
        else:
            referee = Referee.replay(rules, with_known_options(rules, stored.opening))
            history = _history(referee, stored)
        for entry in entries[start:checked]:
            referee = history.redo(referee, entry)
        if not _is_as_stored(referee, stored, checked):
            return None
        for entry in entries[checked:]:
            referee = history.redo(referee, entry)
    except (IllegalMove, RuleError, Misfit):
        return None
    return None if referee.position.outcome else _at_end(referee, history, stored)


def _checked(stored: StoredMatch) -> int:
    """How many of the loaded entries lead up to the last position that can be checked."""
    progress, count = stored.progress, len(stored.entries)
    if _has_only_moves(stored) and progress and progress.digest and progress.checked:
        return min(count, max(0, progress.checked - stored.first))
    return positions.last_stored(stored.positions, count)


def _has_only_moves(stored: StoredMatch) -> bool:
    """As in store format 3."""
    if any(stored.positions) or _is_todays(stored):
        return False
    return any(not isinstance(each, Faulted | Failed) for each in stored.entries)


def _is_todays(stored: StoredMatch) -> bool:
    return stored.snapshot is not None and stored.snapshot.position.startswith('{"version"')


def _is_as_stored(referee: Referee, stored: StoredMatch, count: int) -> bool:
    rules, progress = referee.rules, stored.progress
    is_unedited = progress is None or progress.fingerprint in ("", rules.fingerprint)
    if _has_only_moves(stored):
        if not (progress and progress.digest and progress.checked == stored.first + count):
            return is_unedited
        is_same = progress.digest == old_snapshots.digest(referee.position)
        return is_same and (is_unedited or count == len(stored.entries))
    if is_unedited and any(isinstance(each, Acted) and each.transient for each in stored.entries):
        return True  # they are not all stored, so the replay need not be the same
    then, now = _stored_after(stored, count), snapshots.capture(rules, referee.position)
    if "step" not in then and queries.is_same_json(referee.state(), stored.opening.state):
        return True
    if _is_same(then, now):
        return True
    if then.get(snapshots.WAITING):
        return False
    fitted = fit(rules, stored.opening, then)  # it may only lack fields that are new
    return not fitted.notes and _is_same(snapshots.capture(rules, fitted.position), now)


def _is_same(then: Fields, now: Fields) -> bool:
    return all(diff(then.get(key), now[key]) is UNCHANGED for key in now if key != "rules")


def _fitted(rules: Rules, stored: StoredMatch) -> Rebuilt:
    if _has_only_moves(stored):
        raise Misfit("an earlier release stored only its moves, which these rules play differently")
    count = _checked(stored)
    base = standing_after(rules, stored, count)
    referee, history = base.referee, base.history
    for entry in stored.entries[count:]:  # a second of a real-time match, at most
        with suppress(IllegalMove):
            referee = history.redo(referee, entry)
    if referee.position.outcome is not None:
        raise Misfit("its last second would now end it")
    return _at_end(referee, history, stored, stored.summary.rules_version, base.notes)


def _at_end(
    referee: Referee,
    history: History,
    stored: StoredMatch,
    revised_from: int | None = None,
    notes: tuple[str, ...] = (),
) -> Rebuilt:
    at = max(referee.position.now, stored.progress.at if stored.progress else 0)
    count = stored.first + len(stored.entries)
    return Rebuilt(referee, history, stored.opening, count, at, revised_from, notes)
