"""Brings a stored position up to date in place, and gives the patch for that.

It is the same as to write it anew and `diff` the two, but builds only what has changed.
"""

from typing import Any

from gameserver.framework.patches import UNCHANGED, diff, next_other
from gameserver.framework.rules import exact, snapshots
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.snapshots import EXACT, LOST, SHOWN, Fields
from gameserver.framework.values import Json


def revise(stored: Fields, marks: Fields, rules: Rules, game: Game) -> Fields:
    """`marks` is all of the new position but its state."""
    patch: Fields = {}
    change = None if stored[SHOWN] or stored[LOST] else _revise_state(stored[EXACT], rules, game)
    if change is None:
        marks = marks | snapshots.state_of(rules, game)
    elif change:
        patch[EXACT] = change
    for key, value in marks.items():
        old = stored.get(key, UNCHANGED)
        if old is not value and (changed := diff(old, value)) is not UNCHANGED:
            stored[key], patch[key] = value, changed
    if len(stored) > len(marks) + (0 if change is None else len(snapshots.OF_STATE)):
        for key in [it for it in stored if it not in marks and it not in snapshots.OF_STATE]:
            del stored[key]
            patch[key] = []
    return patch


def _revise_state(state: Fields, rules: Rules, game: Game) -> Fields | None:
    """None, with nothing changed, if it has other fields now, or is no longer plainly exact."""
    kind: Any = rules.game
    reviser, fields = _Reviser(exact.classes_of(kind)), snapshots.fields_of(game)
    try:
        patch = reviser.attributes(state, fields, 0) if _has_names(state, fields, 0) else None
    except exact.Inexact:
        return None
    if reviser.saw_foreign:
        return None
    for holder, key, value in reviser.writes:
        holder[key] = value
    return patch


class _Reviser(exact.Writer):
    """It walks a value beside its written form. Where their shapes differ, it writes and diffs."""

    def __init__(self, classes: dict[str, type]) -> None:
        super().__init__(classes)
        self.writes: list[tuple[Any, Any, Json]] = []

    def attributes(self, old: Fields, parts: list[tuple[str, Any]], depth: int) -> Fields:
        patch: Fields = {}
        for name, part in parts:
            was = old[name]
            if (
                was is not part
                and (new := self._revise(old, name, was, part, depth)) is not UNCHANGED
            ):
                patch[name] = new
        return patch

    def _items(self, old: list[Json], items: list[Any], depth: int) -> dict[int, Json]:
        patch: dict[int, Json] = {}
        at = next_other(old, 1, items, 0, len(items))
        while at < len(items):
            if (new := self._revise(old, at + 1, old[at + 1], items[at], depth)) is not UNCHANGED:
                patch[at + 1] = new
            at = next_other(old, 1, items, at + 1, len(items))
        return patch

    def _revise(self, holder: Any, key: Any, old: Json, value: Any, depth: int) -> Json:
        if type(old) is list and type(value) is list:
            is_alike = len(old) == len(value) + 1 and old[0] == "list"
            if is_alike and not self.has_met(value):
                self.meet(value)
                return self._items(old, value, depth + 1) or UNCHANGED
        elif type(old) is dict:
            shape = exact.shape_of(type(value))
            is_alike = old.get(exact.MUTABLE) == shape.name and self.is_plain(shape)
            if is_alike and not self.has_met(value):
                parts = exact.attributes_by(shape, value)
                if _has_names(old, parts, 1):
                    self.meet(value)
                    return self.attributes(old, parts, depth + 1) or UNCHANGED
        new = self.write_at(value, depth)
        if (patch := diff(old, new)) is not UNCHANGED:
            self.writes.append((holder, key, new))
        return patch


def _has_names(written: Fields, parts: list[tuple[str, Any]], others: int) -> bool:
    return len(written) == len(parts) + others and all(name in written for name, _ in parts)
