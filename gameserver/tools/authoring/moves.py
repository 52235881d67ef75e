"""Random play of any game. A step of it is one of the journal's entries."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from random import Random

from gameserver.framework.match.schedule import Abandoned, Schedule
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.entries import Acted, Departed, Entry, TimedOut, TimerFired, TimeUp
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import ANSWER, Question
from gameserver.framework.rules.specs import ActionSpec, values_of
from gameserver.framework.values import Json
from gameserver.tools.authoring.samples import sample, scalars
from gameserver.tools.authoring.stand_ins import StandIns, supplied

STEPS = 5000
GUESSES = 10_000
_TRIES_TO_ANSWER = 100
"""Then the question's time runs out, so the match goes on."""
_TRIES_PER_TICK = 10
_TRIES_TO_INTERRUPT = 20
_TRIES_TO_AVOID = 10
_STRETCH = 100
_SAMPLE = 10
_WAITING_RATE = 0.1
_INTERRUPTING_RATE = 0.2


def take(referee: Referee, step: Entry) -> Entry:
    """Carry out a step, and give it as the journal would hold it. Raises `IllegalMove`."""
    if isinstance(step, Acted):
        now = referee.position.now
        return referee.play(step.seat, step.actions, at=now, ms=now - referee.position.turn_began)
    referee.apply(step)
    return step


class Players:
    """Random players of one match.

    With even chances, a game such as Uno hardly ends, since cards are drawn as fast as they are
    played. So after each stretch of moves they choose one of their moves so far, probably a
    frequent one, and avoid it for the next stretch.
    """

    def __init__(self, random: Random) -> None:
        self._random = random
        self._taken: list[Action] = []
        self._avoided: Action | None = None

    def advance(self, referee: Referee, attempt: Callable[[Entry], object]) -> bool:
        """Offer `attempt` steps until it takes one without `IllegalMove`, and say if it did."""
        for step in _steps(referee, self._random, self._avoided):
            try:
                attempt(step)
            except IllegalMove:
                continue
            if isinstance(step, Acted):
                self._taken.append(step.actions[0])
                if len(self._taken) % _STRETCH == 0:
                    some = self._random.sample(self._taken, _SAMPLE)
                    self._avoided = max(some, key=some.count)
            return True
        return False


def play_out(referee: Referee, random: Random, limit: int, calls: StandIns) -> bool:
    """Take up to `limit` random steps, and say whether the match is then over."""
    players = Players(random)
    for _ in range(limit):
        if (called := supplied(calls, referee.position)) is not None:
            referee.apply(called)
        elif referee.position.outcome or not players.advance(referee, partial(take, referee)):
            break
    return referee.position.outcome is not None


def next_deadline(referee: Referee) -> Entry | None:
    """Random players never abandon a match, and in a world they let only its ticks pass."""
    has_limits = referee.rules.tick_time is None or referee.position.wait is not None
    due = Schedule(referee.rules, limits=has_limits).next(referee.position)
    return None if isinstance(due, Abandoned) else due


def make_up(spec: ActionSpec, random: Random, seen: list[Json]) -> Action:
    """A call that probably fits the signature, whatever the rules will say to it."""
    if spec.candidates:
        return random.choice(spec.candidates)
    return Action(spec.name, sample(spec.schema, random, seen))


def answers(question: Question, view: Json, random: Random) -> Iterator[Action]:
    """Its choices in a random order, or else some values that probably fit its type."""
    schema = question.schema or {}
    if listed := question.choices or values_of(schema):
        return _shuffled([Action(ANSWER, {"value": each}) for each in listed], random)
    seen = list(dict.fromkeys(scalars(view)))
    values = (sample(schema, random, seen) for _ in range(_TRIES_TO_ANSWER))
    return (Action(ANSWER, {"value": each}) for each in values)


def guesses(referee: Referee, seat: int, random: Random) -> Iterator[Action]:
    rules = referee.rules
    if referee.position.wait is not None:
        question = referee.position.question_for(seat)
        return iter(()) if question is None else answers(question, referee.view(seat), random)
    specs = [spec for spec in rules.actions.values() if spec.is_for_play]
    specs = [spec for spec in specs if not (rules.waits and spec.name == ANSWER)]
    specs = [spec for spec in specs if spec.is_off_turn or seat in referee.position.on_turn]
    seen = list(dict.fromkeys(scalars(referee.view(seat))))
    return (make_up(random.choice(specs), random, seen) for _ in range(GUESSES if specs else 0))


def _steps(referee: Referee, random: Random, avoided: Action | None) -> Iterator[Entry]:
    rules, position = referee.rules, referee.position
    deadline = next_deadline(referee)
    if rules.tick_time is not None and position.wait is None:
        yield from islice(_moves(referee, random, avoided), random.choice((0, _TRIES_PER_TICK)))
    elif not isinstance(deadline, TimerFired | TimedOut) or random.random() > _WAITING_RATE:
        yield from _moves(referee, random, avoided)
    # Time passes when nobody can move, but a seat that is on turn must have a move.
    if deadline is not None and (position.timers or not isinstance(deadline, Departed | TimeUp)):
        yield deadline


def _moves(referee: Referee, random: Random, avoided: Action | None) -> Iterator[Acted]:
    position = referee.position
    seats = random.sample(position.on_turn, len(position.on_turn))
    if referee.rules.off_turn_actions:
        others = [seat for seat in position.playing if seat not in seats]
        random.shuffle(others)
        seats = others + seats if random.random() < _INTERRUPTING_RATE else seats + others
    for seat in seats:
        listed = referee.candidates(seat)
        actions = guesses(referee, seat, random) if listed is None else _shuffled(listed, random)
        if (
            listed is None
            and seat not in position.on_turn
            and (position.on_turn or position.timers)
        ):
            actions = islice(actions, _TRIES_TO_INTERRUPT)  # the match goes on without it
        yield from (Acted(0, seat, (action,)) for action in _put_off(actions, avoided))


def _put_off(actions: Iterator[Action], avoided: Action | None) -> Iterator[Action]:
    """It comes last in a list. Among guesses it comes sooner, since it may be the only move."""
    skipped: list[Action] = []
    for action in actions:
        if action == avoided and len(skipped) < _TRIES_TO_AVOID:
            skipped.append(action)
        else:
            yield action
    yield from skipped[:1]


def _shuffled(actions: list[Action], random: Random) -> Iterator[Action]:
    """Lazily, since the first is usually the only one needed."""
    left = list(actions)
    while left:
        yield left.pop(random.randrange(len(left)))
