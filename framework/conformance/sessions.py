"""Seeded random sessions against a model of a protocol, and the shortening of one that fails."""

import re
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple

_STEP = re.compile(r"([a-z_]+)(\d{1,9})")


class Step(NamedTuple):
    verb: str
    seed: int
    """For the step's own choices, which so stay the same when other steps are left out."""


class Model:
    """A subclass has a method for each verb, which takes a `Random`.

    That method acts, and expects what the original says must follow. Where its verb is not possible
    now, it does nothing. So any list of steps is a session, and any part of one is too.
    """

    weights: ClassVar[Mapping[str, int]]
    """The verbs, and how many times each comes in a session."""

    def __init__(self, trial: Any) -> None:
        self.t = trial

    def finish(self) -> None:
        """The last checks, after the last step."""

    @classmethod
    def steps(cls, seed: int) -> tuple[Step, ...]:
        random = Random(seed)
        counts = list(cls.weights.values())
        verbs = random.sample(list(cls.weights), sum(counts), counts=counts)
        return tuple(Step(verb, random.randrange(1000)) for verb in verbs)

    def play(self, steps: Sequence[Step]) -> None:
        for step in steps:
            getattr(self, step.verb)(Random(step.seed))
        self.finish()


def write_steps(steps: Sequence[Step]) -> str:
    return ",".join(f"{verb}{seed}" for verb, seed in steps) or ","


def read_steps(text: str) -> tuple[Step, ...]:
    found = [_STEP.fullmatch(word.strip()) for word in text.split(",") if word.strip()]
    if not all(found):
        raise ValueError("give them as a report does, such as join12,move7")
    return tuple(Step(each[1], int(each[2])) for each in found if each)


def shorten(
    steps: tuple[Step, ...], still_fails: Callable[[tuple[Step, ...]], bool]
) -> tuple[Step, ...]:
    """Leave out ever smaller runs of steps, from the end back, where it fails without them."""
    for size in (16, 8, 4, 2, 1):
        for end in range(len(steps), 0, -size):
            if still_fails(fewer := steps[: max(0, end - size)] + steps[end:]):
                steps = fewer
    return steps
