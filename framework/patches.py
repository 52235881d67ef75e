"""The difference between two JSON values. The order of an object's keys counts.

A patch is a scalar, which replaces the value; `[value]`, which does so too; or an object with a
patch for each key or index that has changed. There, `[]` deletes a key, and the key "splice" has a
list's change of length. A key that is a small whole number is given as one, which JSON writes as
text again, and MessagePack in fewer bytes. New keys go at the end, but an object whose keys are
whole numbers in rising order stays so.
"""

from typing import Any, Final

from mypy_extensions import i64

from gameserver.framework.values import Json

UNCHANGED: Final = object()
_SPLICE: Final = "splice"
NUMERALS: Final = [str(number) for number in range(1024)]
"""As keys, these are quicker to make and to compare than new strings."""
_NUMBERS: Final[dict[str, Any]] = {text: number for number, text in enumerate(NUMERALS)}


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
    keys, index = list(old), 0
    for key, value in new.items():
        while index < len(keys) and keys[index] is not key and keys[index] != key:
            if keys[index] in new:  # a patch can only remove keys, and add others at the end
                return _diff_numbered(old, new) if _rises(old) and _rises(new) else [new]
            patch[_NUMBERS.get(keys[index], keys[index])] = []
            index += 1
        before = old.get(key, UNCHANGED)
        index += 1
        if before is not value and (change := diff(before, value)) is not UNCHANGED:
            patch[_NUMBERS.get(key, key)] = change
    if index > len(keys) and keys and _rises(old) and not _rises(new):
        return [new]
    while index < len(keys):
        patch[_NUMBERS.get(keys[index], keys[index])] = []
        index += 1
    return patch or UNCHANGED


def _diff_numbered(old: dict[Any, Json], new: dict[Any, Json]) -> Json:
    patch: dict[Any, Json] = {_NUMBERS.get(key, key): [] for key in old if key not in new}
    for key, value in new.items():
        before = old.get(key, UNCHANGED)
        if before is not value and (change := diff(before, value)) is not UNCHANGED:
            patch[_NUMBERS.get(key, key)] = change
    return patch


def _rises(value: dict[Any, Json]) -> bool:
    """Whether its keys are small whole numbers in rising order, as JavaScript always has them."""
    last = -1
    for key in value:
        number: int = _NUMBERS.get(key, -1)
        if number <= last:
            return False
        last = number
    return True


def _diff_lists(old: list[Json], new: list[Json]) -> Json:
    shorter, tail = min(len(old), len(new)), 0
    if len(old) != len(new):  # items after an insertion or a removal have only moved
        while tail < shorter and diff(old[-1 - tail], new[-1 - tail]) is UNCHANGED:
            tail += 1
    patch: dict[int | str, Json] = {}
    paired, replaced = shorter - tail, 0
    index = _next_other(old, new, 0, paired)
    while index < paired:
        if (change := diff(old[index], new[index])) is not UNCHANGED:
            patch[index] = change
            replaced += int(not isinstance(change, dict))
        index = _next_other(old, new, index + 1, paired)
    if 2 * replaced > len(new):
        return [new]
    if len(old) != len(new):
        patch[_SPLICE] = [paired, len(old) - shorter, *new[paired : len(new) - tail]]
    return patch or UNCHANGED


def _next_other(old: list[Json], new: list[Json], index: i64, end: i64) -> int:
    """Compiled code tests for None without counting references, and most cells of a board are."""
    while index < end and ((old[index] is None and new[index] is None) or old[index] is new[index]):
        index += 1
    return index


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
                del new[str(key)]
            else:
                new[str(key)] = apply_patch(old.get(str(key)), change)
        elif key != _SPLICE:
            new[int(key)] = apply_patch(old[int(key)], change)
    if isinstance(old, dict) and old and _rises(old) and not _rises(new):
        return dict(sorted(new.items(), key=lambda item: _NUMBERS.get(item[0], len(NUMERALS))))
    if isinstance(old, list) and _SPLICE in patch:
        start, removed, *items = patch[_SPLICE]
        new[start : start + removed] = items
    return new
