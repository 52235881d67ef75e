"""Taking back a turn, which needs the consent of every other player."""

from collections.abc import Sequence

from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules.entries import Acted, Entry, standing
from gameserver.framework.rules.referee import Referee
from gameserver.framework.timing import Alarm

ANSWER_TIME = 30


def entries_to_undo(referee: Referee, history: Sequence[Entry], seat: int) -> int:
    """How many `Acted` entries lie between now and the start of the seat's last turn."""
    if referee.game.pace != "turns" or referee.rules.tick_time:
        raise Refuse(Code.CONFLICT, "There is no undo in a game that is not played turn by turn.")
    if referee.rules.has_secrets or referee.position.used_chance:
        raise Refuse(Code.CONFLICT, "There is no undo in a game with secrets or chance.")
    if len(referee.position.playing) < referee.position.seat_count:
        raise Refuse(Code.CONFLICT, "There is no undo once a player is out.")
    acted = [entry for entry in standing(history) if isinstance(entry, Acted)]
    start = max((i for i, entry in enumerate(acted) if entry.seat == seat), default=None)
    if start is None:
        raise Refuse(Code.CONFLICT, "You have no move to take back.")
    while start and acted[start - 1].seat == seat and not acted[start - 1].ends_turn:
        start -= 1
    return len(acted) - start


class UndoRequest:
    """Open from the asking until everyone agrees, anyone declines or moves, or time runs out."""

    def __init__(self, asker: int, count: int, playing: Sequence[int], timeout: Alarm) -> None:
        self.asker = asker
        self.count = count
        self.undecided = set(playing) - {asker}
        self._timeout = timeout
        timeout.after(ANSWER_TIME)

    def answer(self, seat: int) -> None:
        if seat not in self.undecided:
            raise Refuse(Code.CONFLICT, "The undo is waiting for another player's answer.")
        self.undecided.remove(seat)

    def close(self) -> None:
        self._timeout.discard()
