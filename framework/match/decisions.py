"""Numbers each seat's decisions, so that a move can be told from a late one and a repeated one.

A seat's number goes up by one when it acts. It also goes up when its decision lapses: its clock
runs out, its turn is taken away, or moves are undone. The seat knows of all these, so its number
tells it nothing new.
"""

from collections.abc import Sequence
from typing import Final
from zlib import crc32

from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry, Undone
from gameserver.framework.rules.position import Position

_ANSWERS_KEPT: Final = 32


class Decisions:
    def __init__(self, match: str, position: Position, numbers: Sequence[int] = ()) -> None:
        """`numbers` are those of a stored position."""
        self._first: int = crc32(match.encode())  # so that the room's next match has others
        self.numbers = list(numbers)
        """By seat, that of its open decision, or else of its next one."""
        self._answers: list[list[tuple[int, tuple[Action, ...]]]] = [[] for _ in numbers]
        self._note(position)

    def follow(self, entry: Entry, position: Position) -> tuple[int, ...]:
        """The position has taken this entry. Gives the seats whose decisions have lapsed."""
        actor = -1
        if isinstance(entry, Acted) and not entry.transient:
            actor = entry.seat
            answers = self._answers[actor]
            answers.append((self.numbers[actor], entry.actions))
            if len(answers) > _ANSWERS_KEPT:
                del answers[0]
            self.numbers[actor] += 1
        lapsed: tuple[int, ...] = ()
        if isinstance(entry, Undone):
            lapsed = (entry.seat,) if entry.alone else position.playing
        elif position.turns != self._turns or position.on_turn != self._on_turn:
            still = position.on_turn if position.turns == self._turns else ()
            lapsed = tuple([seat for seat in self._on_turn if seat != actor and seat not in still])
        for seat in lapsed:
            self.numbers[seat] += 1
        self._note(position)
        return lapsed

    def recall(self, entry: Entry, numbers: Sequence[int]) -> None:
        """Of an entry from before the position. They stood at `numbers` after it, if known."""
        if isinstance(entry, Acted) and not entry.transient and numbers:
            answer = numbers[entry.seat] - 1, entry.actions
            self._answers[entry.seat] = [*self._answers[entry.seat], answer][-_ANSWERS_KEPT:]

    def answers(self, seat: int) -> list[tuple[int, tuple[Action, ...]]]:
        """The last decisions that the seat has answered, each with its actions."""
        return self._answers[seat]

    def last_answered(self) -> tuple[int | None, ...]:
        """By seat."""
        return tuple([each[-1][0] if each else None for each in self._answers])

    def _note(self, position: Position) -> None:
        self._on_turn, self._turns = position.on_turn, position.turns
        while len(self.numbers) < position.seat_count:
            self.numbers.append(self._first)
            self._answers.append([])


def as_recorded(rules: Rules, actions: Sequence[Action]) -> tuple[Action, ...] | None:
    """The actions as an entry would hold them, or None if they do not fit their signatures."""
    try:
        return tuple([rules.actions[each.name].bind(each.args)[1] for each in actions])
    except (KeyError, IllegalMove):
        return None
