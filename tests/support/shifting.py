"""Games whose state is any JSON value, changed at random. A daemon can load this file."""

from random import Random
from typing import Any

from gameserver import Game, action


def mutated(value, random, depth=0):
    """A random change somewhere in a JSON value."""
    if depth > 3 or not isinstance(value, dict | list) or (depth and random.random() < 0.2):
        return random.choice([None, True, 1, 1.5, 10**30, "text", [], {}, [1, 2, 3], {"k0": [0]}])
    if isinstance(value, dict):
        key = f"k{random.randrange(4)}"
        others = {name: each for name, each in value.items() if name != key}
        changed = {key: mutated(value.get(key), random, depth + 1)}
        return others if random.random() < 0.2 else others | changed
    at, size = random.randint(0, len(value)), random.randrange(3)
    inner = value[at] if at < len(value) else None
    return [
        *value[:at],
        *[mutated(inner, random, depth + 1)] * random.randrange(3),
        *value[at + size :],
    ]


class Shifting(Game):
    name = "shifting"
    seats = ("first", "second")

    shown: Any = {}

    @action
    def shift(self, turn, seed: int):
        self.shown = mutated(self.shown, Random(seed))


class Hiding(Shifting):
    name = "hiding"

    hands: list[str] = ["hand-0-", "hand-1-"]

    def view(self, seat):
        return {"shown": self.shown, "hand": None if seat is None else self.hands[seat]}

    @action
    def shift(self, turn, seed: int):
        super().shift(turn, seed)
        self.hands[turn.seat] = f"hand-{turn.seat}-{seed}"
        turn.pass_to(1 - turn.seat)
