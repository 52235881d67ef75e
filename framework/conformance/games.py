"""A real match in memory, for the kit of a protocol that carries any game."""

from functools import cache
from pathlib import Path
from random import Random

from gameserver.framework.engine import Question
from gameserver.framework.match.schedule import Schedule
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules import steps
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.tables import pick


@cache
def load_rules(game: str, file: Path | None) -> Rules:
    """Raises `ConfigError`."""
    return pick(Plugins.load([file] if file else []).games, game, "game", "-o")


class SampleMatch:
    """The client has one seat, and the others play at random."""

    def __init__(self, rules: Rules, seat: int) -> None:
        self.seats = max(rules.players[0], min(2, rules.players[-1]))
        self.seat = seat % self.seats
        self.referee = Referee.start(rules, rules.default_options, "sample", self.seats)
        self._random = Random(seat)

    def advance(self, has_acted: bool, most: int = 1000) -> list[Entry]:
        """Play on until it is the client's turn, and give what its seat sees of that."""
        referee, entries = self.referee, list[Entry]()
        awaits_tick = has_acted and bool(referee.rules.is_realtime and referee.rules.tick_time)
        while (position := referee.position).outcome is None and len(entries) < most:
            if self.seat in position.on_turn and not awaits_tick:
                break
            mover = None if awaits_tick else min(position.on_turn, default=None)
            legal = referee.legal_actions(mover) if mover is not None else None
            if mover is not None and legal:
                entries.append(referee.play(mover, [self._random.choice(legal)]))
            elif isinstance(entry := Schedule(referee.rules).next(position), Entry):
                referee.apply(entry)
                entries.append(entry)
            else:
                break
            awaits_tick = False
        return [seen for each in entries if (seen := visible(each, self.seat))]

    def question(self, seconds: float) -> Question | None:
        """None if the client has nothing more to do."""
        referee, position, seat = self.referee, self.referee.position, self.seat
        if seat not in position.on_turn or (legal := referee.legal_actions(seat)) == []:
            return None
        return Question(
            seat,
            referee.view(seat),
            legal,
            history=(),
            playing=position.playing,
            on_turn=position.on_turn_for(seat),
            time_left=seconds,
            banks=(),
            time_control=position.time_control,
            is_optional=referee.rules.is_realtime and position.wait is None,
            asked=position.question_for(seat),
        )

    def time_up(self) -> None:
        position = self.referee.position
        if position.wait is None:
            steps.time_up(position)
        if position.outcome is None:  # a rule waits, which a match's time does not cut short
            position.abandon(position.now)

    def play(self, action: Action) -> Acted | str:
        """The client's action as an entry, or the reason for refusing it."""
        try:
            return self.referee.play(self.seat, [action])
        except IllegalMove as refusal:
            return refusal.reason
