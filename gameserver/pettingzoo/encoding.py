"""Turns a JSON Schema into a function that writes its values as a fixed count of numbers.

Samples give the sizes that the schema leaves open. A value that does not fit raises `ValueError`.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from pydantic_core import to_json

from gameserver.framework.rules.specs import values_of
from gameserver.framework.values import Json, JsonObject

Write = Callable[[Any, int, Json, int], None]
"""Takes a buffer of zeros, the place in it, the value and the observer's seat."""

_MAX_EXACT = 2**24  # of the integers, in a float32
_MAX_FLOAT = 3e38
_MAX_COUNTED = 256
_ENOUGH_SAMPLES = 100
_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}


class Code(NamedTuple):
    size: int
    write: Write
    values: Sequence[Json] = ()
    """All that it takes, if they are few."""
    parts: Mapping[str, slice] = {}
    """Where an object's fields are."""


class Compiler:
    """In its methods, `seen` is the samples of a value, and `path` is its name for an error."""

    def __init__(self, definitions: JsonObject, players: int, words: Sequence[str]) -> None:
        self._definitions = definitions
        self._players = players
        self._words = words
        self._open: set[str] = set()

    def compile(self, schema: JsonObject, seen: list[Json], path: str) -> Code:
        if (reference := schema.get("$ref")) is not None:
            if reference in self._open:
                raise _unfit(path, "has a type that holds itself")
            self._open.add(reference)
            code = self.compile(self._resolved(schema), seen, path)
            self._open.remove(reference)
            return code
        if values := self._listed(schema):
            return _one_of([*values, *sorted(seen, key=to_json)], path)  # a view may add a "?"
        arms = _arms(schema)
        if None in seen and not self._fits(schema, None):  # or hide a value as None
            arms = [*(arms or [schema]), {"type": "null"}]
        if arms:
            return self._union(arms, seen, path)
        if schema.get("type") not in _TYPES:
            raise _unfit(path, "has no declared type")
        kinds = _TYPES[schema["type"]]
        if strays := [each for each in seen if type(each) not in kinds]:
            raise _misfit(path, strays[0])
        match schema:
            case {"type": "null"}:
                return Code(0, lambda *_: None)
            case {"type": "boolean" | "integer" | "number"}:
                return _number(values_of(schema), path)
            case {"type": "string"}:
                return self._text(schema, seen, path)
            case {"prefixItems": list(items)}:
                return self._record(dict(enumerate(items)), seen, path)
            case {"type": "array"}:
                return self._list(schema, seen, path)
            case {"title": "Grid", "properties": {"cells": _}} if code := self._grid(seen, path):
                return code
            case {"properties": dict(fields)}:
                return self._record(fields, seen, path)
        return self._dict(schema, seen, path)

    def _resolved(self, schema: JsonObject) -> JsonObject:
        name = schema.get("$ref", "").rpartition("/")[2]
        return self._definitions[name] if name else schema

    def _listed(self, schema: JsonObject) -> Sequence[Json]:
        """The values of a literal or an enum, or of a union of those and None."""
        schema = self._resolved(schema)
        if arms := _arms(schema):
            lists = [[None] if it.get("type") == "null" else self._listed(it) for it in arms]
            return [value for each in lists for value in each] if all(lists) else ()
        return values_of(schema) if "enum" in schema or "const" in schema else ()

    def _fits(self, schema: JsonObject, value: Json) -> bool:
        """Enough of a check to tell the members of a union apart."""
        schema = self._resolved(schema)
        if arms := _arms(schema):
            return any(self._fits(arm, value) for arm in arms)
        if values := self._listed(schema):
            return _key(value) in map(_key, values)
        if type(value) not in _TYPES.get(schema.get("type", ""), (type(value),)):
            return False
        if fields := schema.get("properties"):
            return value.keys() == fields.keys() and all(
                self._fits(each, value[name]) for name, each in fields.items() if "const" in each
            )
        if items := schema.get("prefixItems"):
            return len(value) == len(items)
        return "items" not in schema or not value or self._fits(schema["items"], value[0])

    def _union(self, arms: list[JsonObject], seen: list[Json], path: str) -> Code:
        """A flag for each member, followed by a place for its value."""

        def arm_of(value: Json) -> int:
            for index, arm in enumerate(arms):
                if self._fits(arm, value):
                    return index
            raise _misfit(path, value)

        shares: list[list[Json]] = [[] for _ in arms]
        for value in seen:
            shares[arm_of(value)].append(value)
        codes = [self.compile(arm, share, path) for arm, share in zip(arms, shares, strict=True)]
        starts = _starts(1 + code.size for code in codes)

        def write(out: Any, at: int, value: Json, seat: int) -> None:
            arm = arm_of(value)
            out[at + starts[arm]] = 1.0
            codes[arm].write(out, at + starts[arm] + 1, value, seat)

        return Code(starts[-1], write)

    def _text(self, schema: JsonObject, seen: list[str], path: str) -> Code:
        """One of the words that actions take, or else its length and its bytes."""
        if "maxLength" not in schema and not set(seen).isdisjoint(self._words):
            return _one_of([*self._words, *sorted(set(seen))], path)
        lengths = [len(each.encode()) for each in seen]
        most = max([schema.get("maxLength") or room_for(lengths), *lengths])

        def write(out: Any, at: int, value: Json, _seat: int) -> None:
            if type(value) is not str:
                raise _misfit(path, value)
            spelled = value.encode()
            out[at] = _length(spelled, most, path)
            for place, byte in enumerate(spelled, at + 1):
                out[place] = byte / 255

        return Code(1 + most, write)

    def _record(self, fields: Mapping[Any, JsonObject], seen: list[Json], path: str) -> Code:
        """The fields of an object, or the items of a tuple, one after another."""
        codes = {}
        for name, schema in fields.items():
            try:
                values = [each[name] for each in seen]
            except LookupError:
                raise _unfit(path, f"does not always have {name}") from None
            codes[name] = self.compile(schema, values, f"{path}.{name}")
        starts = _starts(code.size for code in codes.values())
        plan = [(name, starts[i], code.write) for i, (name, code) in enumerate(codes.items())]

        def write(out: Any, at: int, value: Json, seat: int) -> None:
            try:
                if len(value) != len(plan):
                    raise _misfit(path, value)
                for name, start, write_field in plan:
                    write_field(out, at + start, value[name], seat)
            except (LookupError, TypeError):
                raise _misfit(path, value) from None

        parts = {name: slice(starts[i], starts[i + 1]) for i, name in enumerate(codes)}
        return Code(starts[-1], write, parts=parts)

    def _grid(self, seen: list[Json], path: str) -> Code | None:
        """A plane for each seat, the observer's first. None if it is no board of seats."""
        players, sizes = self._players, {(each["width"], each["height"]) for each in seen}
        held = {cell for each in seen for cell in each["cells"]}
        if len(sizes) != 1 or not held <= {None, *range(players)}:
            return None
        [(width, height)] = sizes
        area, seats = width * height, range(players)
        planes = [{it: (it - seat) % players * area for it in seats} for seat in seats]

        def write(out: Any, at: int, value: Json, seat: int) -> None:
            plane = planes[seat]
            if value["width"] != width or len(value["cells"]) != area:
                raise _unfit(path, f"is no longer {width} by {height}")
            try:
                for place, cell in enumerate(value["cells"], at):
                    if cell is not None:
                        out[place + plane[cell]] = 1.0
            except KeyError as error:
                raise _unfit(path, f"holds {error}, which is not a seat") from None

        return Code(players * area, write)

    def _list(self, schema: JsonObject, seen: list[Json], path: str) -> Code:
        items = [item for each in seen for item in each]
        item = self.compile(schema.get("items", {}), items, f"{path}[]")
        lengths, is_set = [len(each) for each in seen], schema.get("uniqueItems", False)
        is_fixed = len(lengths) >= _ENOUGH_SAMPLES and min(lengths) == max(lengths) > 0
        most = schema.get("maxItems") or (lengths[0] if is_fixed else room_for(lengths))
        if item.values and (is_set or not is_fixed):
            return _counts(item.values, None if is_set else most, path)
        return _row(item, most, to_json if is_set else None, path)

    def _dict(self, schema: JsonObject, seen: list[Json], path: str) -> Code:
        """A flag and a value for each possible key, or else a row of keys with their values."""
        if not isinstance(declared := schema.get("additionalProperties"), dict):
            raise _unfit(path, "does not declare the type of its values")
        item = self.compile(declared, [it for each in seen for it in each.values()], f"{path}[]")
        names, seats = [name for each in seen for name in each], map(str, range(self._players))
        if listed := self._listed(schema.get("propertyNames", {})):
            texts = [it if isinstance(it, str) else to_json(it).decode() for it in listed]
            key = _one_of([*texts, *sorted(set(names))], path)
        elif names and set(names) <= set(numerals := list(seats)):
            key = _one_of(numerals, path)
        else:
            key = self._text({}, names, f"a key of {path}")
        if key.values:
            return _table(key.values, item, path)

        def write_pair(out: Any, at: int, pair: Json, seat: int) -> None:
            key.write(out, at, pair[0], seat)
            item.write(out, at + key.size, pair[1], seat)

        most = schema.get("maxProperties") or room_for([len(each) for each in seen])
        row = _row(Code(key.size + item.size, write_pair), most, lambda pair: pair[0], path)

        def write(out: Any, at: int, value: Json, seat: int) -> None:
            if type(value) is not dict:
                raise _misfit(path, value)
            row.write(out, at, list(value.items()), seat)

        return Code(row.size, write)


def room_for(lengths: Iterable[int]) -> int:
    """Good players make longer matches than random ones. It is a power of two, and at least 8."""
    return 1 << max(3 * max(lengths, default=0) - 1, 7).bit_length()


def _number(values: Sequence[Json], path: str) -> Code:
    def write(out: Any, at: int, value: Json, _seat: int) -> None:
        kind = type(value)
        if kind is not int and kind is not float and kind is not bool:
            raise _misfit(path, value)
        if abs(value) > (_MAX_FLOAT if kind is float else _MAX_EXACT):
            raise _unfit(path, f"is {value}, which a float32 cannot hold")
        out[at] = value

    return Code(1, write, values if len(values) <= _MAX_COUNTED else ())


def _one_of(values: Iterable[Json], path: str) -> Code:
    distinct = list({_key(each): each for each in values}.values())
    place_of = _finder(distinct, path)

    def write(out: Any, at: int, value: Json, _seat: int) -> None:
        out[at + place_of(value)] = 1.0

    return Code(len(distinct), write, distinct)


def _counts(values: Sequence[Json], most: int | None, path: str) -> Code:
    """How often each value is there. Then, but for a set, which one is at each place."""
    place_of, count = _finder(values, f"{path}[]"), len(values)

    def write(out: Any, at: int, value: Json, _seat: int) -> None:
        if type(value) is not list:
            raise _misfit(path, value)
        if most is not None:
            _length(value, most, path)
        for order, place in enumerate(map(place_of, value), at + count):
            out[at + place] += 1.0
            if most is not None:
                out[order] = (place + 1) / count

    return Code(count + (most or 0), write)


def _row(item: Code, most: int, order: Callable[[Json], Any] | None, path: str) -> Code:
    """The length, and then a place for each item."""
    size, write_item = item.size, item.write

    def write(out: Any, at: int, value: Json, seat: int) -> None:
        if type(value) is not list:
            raise _misfit(path, value)
        out[at] = _length(value, most, path)
        for index, each in enumerate(value if order is None else sorted(value, key=order)):
            write_item(out, at + 1 + index * size, each, seat)

    return Code(1 + most * size, write)


def _table(keys: Sequence[Json], item: Code, path: str) -> Code:
    place_of, size = _finder(keys, f"a key of {path}"), 1 + item.size

    def write(out: Any, at: int, value: Json, seat: int) -> None:
        if type(value) is not dict:
            raise _misfit(path, value)
        for key, each in value.items():
            start = at + place_of(key) * size
            out[start] = 1.0
            item.write(out, start + 1, each, seat)

    return Code(len(keys) * size, write)


def _finder(values: Sequence[Json], path: str) -> Callable[[Json], int]:
    places = {_key(each): place for place, each in enumerate(values)}

    def place_of(value: Json) -> int:
        if (place := places.get(_key(value))) is None:
            raise _unfit(path, f"is {value!r:.60}, which is not one of its known values")
        return place

    return place_of


def _key(value: Json) -> Hashable:
    return value if type(value) is str else to_json(value)


def _arms(schema: JsonObject) -> list[JsonObject]:
    return schema.get("anyOf") or schema.get("oneOf") or []


def _starts(sizes: Iterable[int]) -> list[int]:
    """Of each part, and then the end of the last."""
    return list(accumulate(sizes, initial=0))


def _length(value: Sequence[Any], most: int, path: str) -> int:
    if len(value) > most:
        remedy = "Declare its limit with Field(max_length=...), or give"
        raise _unfit(path, f"has a length of {len(value)}, and room for {most}", remedy)
    return len(value)


def _misfit(path: str, value: Json) -> ValueError:
    return _unfit(path, f"is {value!r:.60}, which does not fit its declared type")


def _unfit(path: str, problem: str, remedy: str = "Give") -> ValueError:
    return ValueError(
        f"The observation cannot be made: {path} {problem}. {remedy} env() an observe= function."
    )
