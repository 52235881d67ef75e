"""Makes up values for a JSON Schema, for actions whose arguments are too many to list."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from gameserver.framework.values import Json, JsonObject

_SCALES = (2, 4, 9, 20, 100)
_ODD_NUMBERS = (-1, 1000, 1_000_000)
_ALPHABETS = (
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "abcdefgh12345678",
    "é \n🐢",
)
_MAX_DEPTH = 6


def sample(schema: JsonObject, random: Random, seen: list[Json]) -> Json:
    """A value that probably fits. It favours small numbers and the `seen` ones, such as cards."""
    return _Sampler(schema.get("$defs", {}), random, seen, random.choice(_SCALES)).value(schema, 0)


def scalars(value: Json) -> Iterator[Json]:
    """Every key, number and string in a JSON value."""
    if isinstance(value, dict):
        yield from value
        yield from scalars(list(value.values()))
    elif isinstance(value, list):
        for each in value:
            yield from scalars(each)
    elif value is not None:
        yield value


@dataclass(frozen=True)
class _Sampler:
    definitions: JsonObject
    random: Random
    seen: list[Json]
    scale: int
    """Shared by all numbers of one value, since coordinates come in like sizes."""

    def value(self, schema: JsonObject, depth: int) -> Json:
        random, depth = self.random, depth + 1
        match schema:
            case _ if depth > _MAX_DEPTH:
                return None
            case {"$ref": reference}:
                return self.value(self.definitions[reference.rpartition("/")[2]], depth - 1)
            case {"const": value}:
                return value
            case {"enum": values}:
                return random.choice(values)
            case {"anyOf": branches} | {"oneOf": branches}:
                return self.value(random.choice(branches), depth - 1)
            case {"properties": fields}:
                return {name: self.value(each, depth) for name, each in fields.items()}
            case {"prefixItems": items}:
                return [self.value(each, depth) for each in items]
            case {"type": "array"}:
                length = self._length(schema.get("minItems", 0), schema.get("maxItems"))
                return [self.value(schema.get("items", {}), depth) for _ in range(length)]
            case {"type": "object", "additionalProperties": dict(values)}:
                keys = (str(self.value({}, depth - 1)) for _ in range(random.randrange(3)))
                return {key: self.value(values, depth) for key in keys}
            case {"type": "object"}:
                return {}
            case {"type": "boolean"}:
                return random.random() < 0.5
            case {"type": "null"}:
                return None
            case {"type": "integer" | "number"}:
                return self._number(schema)
            case {"type": "string"}:
                return self._string(schema)
        return self.value({"type": random.choice(("integer", "string"))}, depth - 1)

    def _number(self, schema: JsonObject) -> float:
        random, is_whole = self.random, schema["type"] == "integer"
        low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
        high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
        step = schema.get("multipleOf")
        span = self.scale * (step or 1)
        start = max(low, min(0, high - span))
        value: float = random.uniform(start, start + span)
        match random.randrange(10):
            case 0:
                value = random.choice([*_ODD_NUMBERS, *filter(math.isfinite, (low, high))])
            case 1:
                value = -value
            case 2 | 3 if math.isfinite(high - low):
                value = random.uniform(low, high)
            case 4 if (known := self._recall(int)) is not None:
                value = known + random.randint(-1, 1)
        value = min(max(value, low), high)
        if step:
            value = round(value / step) * step
        return round(value) if is_whole else float(value)

    def _string(self, schema: JsonObject) -> str:
        if self.random.random() < 0.5 and (known := self._recall(str)) is not None:
            return str(known)
        length = self._length(schema.get("minLength", 0), schema.get("maxLength"))
        return "".join(self.random.choices(self.random.choice(_ALPHABETS), k=length))

    def _length(self, least: int, most: int | None) -> int:
        return self.random.randint(least, least + 5 if most is None else min(most, least + 5))

    def _recall(self, kind: type) -> Json:
        known = [each for each in self.seen if type(each) is kind]
        return self.random.choice(known) if known else None
