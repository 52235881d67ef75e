"""Whether a turn can be taken back, and how much of the history goes with it."""

from collections.abc import Sequence

from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.rules.referee import Referee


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
