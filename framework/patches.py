"""The difference between two JSON values.

A patch is a scalar, which replaces the value; `[value]`, which does so too; or an object with a
patch for each key or index that has changed. There, `[]` deletes a key, and the key "splice" has a
list's change of length.
"""

from typing import Any, Final

from gameserver.framework.values import Json

UNCHANGED: Final = object()
_SPLICE: Final = "splice"


def diff(old: Json, new: Json) -> Json:
    """The patch that makes `old` into `new`, or `UNCHANGED`."""
    if old is new:
        return UNCHANGED
    if isinstance(new, dict):
        return _diff_objects(old, new) if isinstance(old, dict) else [new]
    if isinstance(new, list):
        return _diff_lists(old, new) if isinstance(old, list) else [new]
    # In Python, True equals 1, and NaN does not equal itself.
    is_same = type(old) is type(new) and (old == new or (old != old and new != new))
    return UNCHANGED if is_same else new


def _diff_objects(old: dict[Any, Json], new: dict[Any, Json]) -> Json:
    patch: dict[Any, Json] = {}
    kept = 0
    for key, value in new.items():
        before = old.get(key, UNCHANGED)
        if before is not UNCHANGED:
            kept += 1
        if before is not value and (change := diff(before, value)) is not UNCHANGED:
            patch[key] = change
    if kept < len(old):
        for key in old:
            if key not in new:
                patch[key] = []
    return patch or UNCHANGED


def _diff_lists(old: list[Json], new: list[Json]) -> Json:
    shorter, tail = min(len(old), len(new)), 0
    if len(old) != len(new):  # items after an insertion or a removal have only moved
        while tail < shorter and diff(old[-1 - tail], new[-1 - tail]) is UNCHANGED:
            tail += 1
    patch: dict[str, Json] = {}
    paired, replaced = shorter - tail, 0
    for index, (before, value) in enumerate(zip(old, new)):  # noqa: B905, as it is then a C loop
        if before is value or index >= paired:
            continue
        if (change := diff(before, value)) is not UNCHANGED:
            patch[str(index)] = change
            replaced += int(not isinstance(change, dict))
    if 2 * replaced > len(new):
        return [new]
    if len(old) != len(new):
        patch[_SPLICE] = [paired, len(old) - shorter, *new[paired : len(new) - tail]]
    return patch or UNCHANGED


def apply_patch(old: Json, patch: Json) -> Json:
    """The new value. It shares with `old` whatever has not changed, and `old` stays as it is."""
    if isinstance(patch, list):
        return patch[0]
    if not isinstance(patch, dict):
        return patch
    new = old.copy()
    for key, change in patch.items():
        if isinstance(old, dict):
            if change == []:
                del new[key]
            else:
                new[key] = apply_patch(old.get(key), change)
        elif key != _SPLICE:
            new[int(key)] = apply_patch(old[int(key)], change)
    if isinstance(old, list) and _SPLICE in patch:
        start, removed, *items = patch[_SPLICE]
        new[start : start + removed] = items
    return new
