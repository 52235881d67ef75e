"""Finds out how a client numbers the directions, by playing it until one numbering is left."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from math import sqrt
from random import Random

from gameserver.codecs.xmlbot.conformance.bots import ACCEPTED, Run
from gameserver.codecs.xmlbot.conformance.clients import Host
from gameserver.codecs.xmlbot.conformance.pitch import Numbering, Pitch, usual_numberings
from gameserver.codecs.xmlbot.messages import Confirmation, Move
from gameserver.framework.conformance import Mismatch, Trial, like
from gameserver.framework.conformance.trial import Bench

ABOUT_MOVES = {"XB-6.C2", "XB-6.C3", "XB-7.C1", "XB-7.C2"}
ENOUGH_TURNS = 40
MAX_GAMES = 30
_TRIES = 6


def advise(bench: Bench, failed: set[str]) -> str | None:
    if not failed & ABOUT_MOVES or "XB-6.C1" in failed:
        return None
    given: Numbering = Trial(bench).options.directions
    search = Search([given, *usual_numberings()])
    for number in range(MAX_GAMES):
        trial: Run = Trial(bench)
        try:
            search.play(Host(trial), begin=number % 2 == 0)
        except Mismatch:
            return None
        finally:
            trial.end()
        if not search.candidates:
            break
        if search.turns[best := search.candidates[0]] >= ENOUGH_TURNS:
            return None if best == given else _advice(search.facing_its_goal(best))
    return "The client's moves fit none of the usual ways to number the directions."


def _advice(numbering: Numbering) -> str:
    return (
        "The client's moves fit another numbering of the directions. "
        f"Test it with -o directions={','.join(map(str, numbering))}, "
        f"and give its listener directions = {list(numbering)}"
    )


class Search:
    """A numbering is ruled out when, by its reading, a legal game got no legal answer."""

    def __init__(self, candidates: Sequence[Numbering]) -> None:
        self.candidates = list(dict.fromkeys(candidates))
        self.turns: Counter[Numbering] = Counter()
        """How many of the client's turns each one has read as legal."""
        self._gain: Counter[Numbering] = Counter()
        """How far those took the ball toward the goal that the client attacks."""
        self._random = Random(1)

    def play(self, host: Host, begin: bool) -> None:
        """One game, which goes on while it is legal by any candidate."""
        host.send(*host.opening(begin))
        host.expect(ACCEPTED)
        pitches = {each: Pitch(each) for each in self.candidates}
        if begin:
            self._judge(_answer(host, None), pitches, side=-1)
        while pitches:
            turn = self._choose(list(pitches.values()))
            pitches = {n: p for n, p in pitches.items() if not (p.why_illegal(turn) or p.is_over)}
            if pitches:
                self._judge(_answer(host, turn), pitches, side=-1 if begin else 1)

    def facing_its_goal(self, numbering: Numbering) -> Numbering:
        """The same turns are legal on a pitch that is turned round, so only the aim can tell."""
        plays_backward = self._gain[numbering] < -2 * sqrt(self.turns[numbering])
        return numbering[4:] + numbering[:4] if plays_backward else numbering

    def _choose(self, pitches: Sequence[Pitch]) -> tuple[int, ...]:
        """A turn that is legal by the first candidate, and by as many others as can be found."""
        turns = [deepcopy(pitches[0]).play_at_random(self._random) for _ in range(_TRIES)]
        return max(turns, key=lambda turn: sum(not deepcopy(p).why_illegal(turn) for p in pitches))

    def _judge(self, turn: Sequence[int], pitches: dict[Numbering, Pitch], side: int) -> None:
        for numbering, pitch in list(pitches.items()):
            x = pitch.ball[0]
            if is_illegal := pitch.why_illegal(turn):
                self.candidates.remove(numbering)
            else:
                self.turns[numbering] += 1
                self._gain[numbering] += side * (pitch.ball[0] - x)
            if is_illegal or pitch.is_over:
                del pitches[numbering]


def _answer(host: Host, turn: tuple[int, ...] | None) -> tuple[int, ...]:
    """The client's next turn. If it makes none, an empty one, which is never legal."""
    with suppress(Mismatch):
        if turn:
            host.send(Move(host.id, turn))
            host.expect(ACCEPTED)
        move = host.expect(like(Move))
        host.send(Confirmation(move.id))
        return move.values
    return ()
