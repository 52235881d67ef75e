"""A position as it once stood, to be brought back any number of times."""

import pickle
from typing import Final

from gameserver.framework.rules import guard, pickling, queries, steps
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.position import Position

_MIN_SPAN: Final = 64
_BYTES_PER_ENTRY: Final = 32


class Checkpoint:
    def __init__(self, position: Position, sets_up: bool = False) -> None:
        """With `sets_up`, the position is one just before a `setup` that may wait."""
        self.sets_up = sets_up
        # Pickle is the quickest exact copy. These bytes never leave the process.
        self._state = _pickled(position.game)
        self._marks = position.with_game(position.game)
        self.span = max(_MIN_SPAN, len(self._state) // _BYTES_PER_ENTRY)
        """Entries until the next. A large state has more, so that the cost per entry is flat."""

    def restore(self) -> Position:
        position = self.as_taken()
        if self.sets_up:
            steps.begin(position)
        return position

    def as_taken(self) -> Position:
        game = queries.with_contents(self._marks.game, *pickle.loads(self._state))
        return self._marks.with_game(game)

    def restore_around(self, game: Game) -> Position | None:
        """The position with this very game and no copy, or None if its state has changed."""
        try:
            return self._marks.with_game(game) if _pickled(game) == self._state else None
        except guard.RuleError:  # it was left with something that cannot be pickled
            return None


def _pickled(game: Game) -> bytes:
    return guard.run(pickling.dumps, queries.contents(game))
