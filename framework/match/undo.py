"""Taking back a turn, which needs the consent of every other player."""

from collections.abc import Sequence

from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.rules.referee import Referee
from gameserver.framework.timing import Alarm

ANSWER_TIME = 30


def why_no_undo(referee: Referee) -> str | None:
    if referee.game.pace != "turns":
        return "There is no undo in a game that is not played turn by turn."
    if referee.rules.has_secrets or referee.position.used_chance:
        return "There is no undo in a game with secrets or chance."
    if len(referee.position.playing) < referee.position.seat_count:
        return "There is no undo once a player is out."
    return None


def entries_to_undo(referee: Referee, line: Sequence[Entry], seat: int) -> int:
    """How many `Acted` entries lie between now and the start of the seat's last turn."""
    if why := why_no_undo(referee):
        raise Refuse(Code.CONFLICT, why)
    count = found = 0
    for entry in reversed(line):
        if isinstance(entry, Acted) and not entry.transient:
            count += 1
            is_turn = entry.actions[0].name not in referee.rules.off_turn_actions
            if found and is_turn and (entry.seat != seat or entry.ends_turn):
                break
            if is_turn and entry.seat == seat:
                found = count
    if not found:
        raise Refuse(Code.CONFLICT, "You have no move to take back.")
    return found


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
