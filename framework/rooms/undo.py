"""Taking back a turn, which needs the consent of every other player."""

from collections.abc import Callable, Sequence

from gameserver.framework.rooms.commands import Code, Refuse
from gameserver.framework.rooms.events import UndoAsked, UndoDeclined
from gameserver.framework.rooms.players import Member
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rules.entries import Acted, Entry, standing
from gameserver.framework.rules.referee import Referee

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

    def __init__(self, stage: Stage, asker: Member, carry_out: Callable[[], None]) -> None:
        others = [each.player for each in stage.roster.members if each.seat != asker.seat]
        if not all(each.traits.undoes for each in others):
            raise Refuse(Code.CONFLICT, "An opponent's protocol has no way to agree to an undo.")
        self.is_open = True
        self._stage = stage
        self._asker = asker
        self._carry_out = carry_out
        self._undecided = {each.id for each in others}
        self._alarm = stage.alarm(self.decline)
        self._alarm.after(ANSWER_TIME)
        stage.tell_players(UndoAsked(asker))
        self._settle()

    def answer(self, member: Member, agree: bool) -> None:
        if member.player.id not in self._undecided:
            raise Refuse(Code.CONFLICT, "The undo is waiting for another player's answer.")
        if agree:
            self._undecided.remove(member.player.id)
            self._settle()
        else:
            self.decline()

    def decline(self) -> None:
        if self.is_open:
            self.close()
            self._stage.tell_players(UndoDeclined(self._asker))

    def close(self) -> None:
        self.is_open = False
        self._alarm.discard()

    def _settle(self) -> None:
        if not self._undecided:
            self.close()
            self._carry_out()
