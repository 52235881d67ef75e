"""Whether a turn can be taken back, and how much of the history goes with it."""

from collections.abc import Sequence

from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.rules.referee import Referee


def why_never(rules: Rules, used_chance: bool) -> str | None:
    if rules.game.pace != "turns":
        return "There is no undo in a game that is not played turn by turn."
    if rules.waits:
        return "There is no undo in a game whose rules ask questions."
    if rules.has_secrets or used_chance:
        return "There is no undo in a game with secrets or chance."
    return None


def own_step(referee: Referee, line: Sequence[Entry], seat: int) -> Acted | None:
    """The step that the rules let this seat take back by itself."""
    if referee.position.undo_seat != seat:
        return None
    steps = (each for each in reversed(line) if isinstance(each, Acted) and not each.transient)
    return next(steps, None)


def entries_to_undo(referee: Referee, line: Sequence[Entry], seat: int) -> int:
    """How many `Acted` entries lie between now and the start of the seat's last turn."""
    position = referee.position
    if why := why_never(referee.rules, position.used_chance):
        raise Refuse(Code.CONFLICT, why)
    if len(position.playing) < position.seat_count:
        raise Refuse(Code.CONFLICT, "There is no undo once a player is out.")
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
