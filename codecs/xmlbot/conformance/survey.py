"""Finds out how a server numbers the directions, and where its goals are, by playing on it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, permutations, product

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    NORTH,
    Run,
    another_game,
    run_straight,
)
from gameserver.codecs.xmlbot.conformance.pitch import STEPS, Numbering, usual_numberings
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Move
from gameserver.framework.conformance import Blocked

_USUAL = list(usual_numberings())
_NUMBERS = range(10)


class Surveyor:
    """Each experiment has a game of its own, so that a fault in one cannot mislead the next."""

    def __init__(self, t: Run) -> None:
        self._t = t
        self._serials = count(1)

    def walk(self, numbers: Sequence[int]) -> int:
        """How many of these are accepted, as turns of one step."""
        mover, waiter = players = another_game(self._t, next(self._serials))
        taken = 0
        for number in numbers:
            if not isinstance(mover.tries(waiter, Move("1", (number,))), Move):
                break
            mover, waiter, taken = waiter, mover, taken + 1
        for each in players:
            each.hang_up()
        return taken

    def numberings(self) -> list[Numbering]:
        """The eight that fit. They differ by a turn or a reflection of the pitch."""
        accepted = [number for number in _NUMBERS if self.walk([number])]
        for numbers in dict.fromkeys([tuple(accepted[:8]), tuple(accepted[1:9])]):
            if len(numbers) == 8 and (pairs := self._opposites(list(numbers))):
                return self._narrowed(list(_arrangements(pairs)), numbers)
        return []

    def goals(self, numbering: Numbering) -> tuple[int, str | None] | None:
        """A number that leads into a goal, and the axis of that if the map's size shows it."""
        goal, axis = None, None
        for number in numbering[NORTH], numbering[EAST]:
            players = another_game(self._t, next(self._serials))
            turns, has_scored = run_straight(*players, number)
            for each in players:
                each.hang_up()
            sizes = [players[0].params.map[name] for name in ("width", "height")]
            if has_scored:
                goal = number
            elif sizes.count(across := 2 * (turns + 1)) == 1:
                axis = "yx"[sizes.index(across)]
        return None if goal is None else (goal, axis)

    def _opposites(self, numbers: list[int]) -> list[tuple[int, int]] | None:
        """The one step that cannot follow the first is that which goes straight back."""
        pairs = []
        while numbers:
            first = numbers.pop(0)
            likeliest = sorted(numbers, key=lambda it: (it != first + 4, -it))
            if (back := next((n for n in likeliest if self.walk([first, n]) < 2), None)) is None:
                return None
            numbers.remove(back)
            pairs.append((first, back))
        return pairs

    def _narrowed(self, candidates: list[Numbering], numbers: Sequence[int]) -> list[Numbering]:
        """Three steps that close a triangle are refused, since the turn would have to go on."""
        walks = list(permutations(numbers, 3))
        while len(candidates) > len(STEPS):
            sample = candidates[:: 1 + len(candidates) // 50]
            walk = min(walks, key=lambda w: max(Counter(_taken(c, w) for c in sample).values()))
            walks.remove(walk)
            taken = self.walk(walk)
            candidates = [each for each in candidates if _taken(each, walk) == taken]
        return candidates


def _arrangements(pairs: Sequence[tuple[int, int]]) -> Iterator[Numbering]:
    for order in permutations(pairs):
        for turned in product(*((pair, pair[::-1]) for pair in order)):
            yield tuple(pair[half] for half in (0, 1) for pair in turned)


def _taken(numbering: Numbering, walk: Sequence[int]) -> int:
    points = [(0, 0)]
    for number in walk:
        (x, y), (dx, dy) = points[-1], STEPS[numbering.index(number)]
        if (x + dx, y + dy) in points:
            break
        points.append((x + dx, y + dy))
    return len(points) - 1


def _most_usual(numberings: Sequence[Numbering]) -> Numbering:
    return next((each for each in _USUAL if each in numberings), numberings[0])


def _axis(numbering: Numbering, number: int) -> str:
    return "x" if STEPS[numbering.index(number)][0] else "y"


@case(
    "XB-7.20",
    "Moves are answered and passed on, while the kit finds the directions and the goals",
    finds=["directions", "goals"],
)
def _(t: Run) -> None:
    t.claim_lobby(to_the_end=True)
    surveyor = Surveyor(t)
    fitting = [t.options.directions] if t.is_given("directions") else surveyor.numberings()
    if not fitting:
        raise Blocked(f"The kit could not find this out. {t.options.asking_for('directions')}")
    directions, goals = _most_usual(fitting), None
    try:
        if goals := surveyor.goals(directions):
            number, axis = goals
            axis = t.options.goals if t.is_given("goals") else axis
            directions = _most_usual([it for it in fitting if _axis(it, number) == axis] or fitting)
    finally:
        if not t.is_given("directions"):
            listed = ",".join(map(str, directions))
            t.found(f"The directions are {listed}, clockwise from +y.", directions=directions)
    if goals and not t.is_given("goals"):
        axis = _axis(directions, goals[0])
        ends = "left and right" if axis == "x" else "top and bottom"
        t.found(f"The goals are at the {ends}, on the {axis} axis.", goals=axis)
