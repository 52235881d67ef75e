"""One match as a line of decisions: who decides next, among what, and with which reward.

A decision takes no time. Time passes only when every seat waits, or has nothing that it can do.
"""

from gameserver.framework.match.schedule import Abandoned, Schedule
from gameserver.framework.rules import guard, secrecy
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Entry
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import Json
from gameserver.pettingzoo.numbering import Numbering, choices_of

_MAX_IDLE_STEPS = 100_000
"""Timers and ticks in a row with no decision, after which the match is given up."""
_BY_RESULT = {"win": 1.0, "draw": 0.0, "loss": -1.0}


class Episode:
    def __init__(self, referee: Referee, numbering: Numbering) -> None:
        self.referee = referee
        self.seat: int | None = None
        """The one that decides now. None when the match is over."""
        self.legal: list[int] = []
        self._numbering = numbering
        self._refused: set[tuple[int, int]] = set()  # seats and their answers
        self._passed: dict[int, tuple[Json, set[int]]] = {}  # what each saw, and was offered
        self._round = -1
        self._round_views: dict[int, Json] = {}
        self._move_on()

    def view(self, seat: int) -> Json:
        """Seats that move at the same time all see the position in which their round began."""
        return self._round_views[seat] if seat in self._round_views else self.referee.view(seat)

    def take(self, index: int) -> None:
        """The seat decides for one of `legal`."""
        referee, seat = self.referee, self.seat
        assert seat is not None
        question = referee.position.question_for(seat)
        is_on_turn = seat in referee.position.on_turn
        action = self._numbering.action(index, question)
        self._round_views.pop(seat, None)
        if action is not None:
            try:
                entry = referee.play(seat, [action])
            except IllegalMove:
                if question is None:
                    raise
                self._refused.add((seat, index))  # as on a server, it learns this only by trying
            else:
                self._refused.clear()
                if self._passed and is_on_turn:
                    self._wake(entry)
        if action is None or not is_on_turn:
            offered = self._passed.get(seat, (None, set()))[1]
            self._passed[seat] = referee.view(seat), offered.union(self.legal)
        self._move_on()

    def rewards(self) -> list[float] | None:
        """The share of its rivals that a seat beat, less the share that beat it.

        None if the match came to no result.
        """
        outcome = self.referee.position.outcome
        if outcome is None or outcome.status == "aborted":
            return None
        ranks = outcome.ranks
        if len(set(ranks)) == 1:
            return [_BY_RESULT[result] for result in outcome.results]
        teams = [guard.run(self.referee.game.team_of, seat) for seat in range(len(ranks))]
        sides, rewards = list(zip(ranks, teams, strict=True)), []
        for rank, team in sides:
            partners = 1 if team is None else sides.count((rank, team))
            lead = sum((other > rank) - (other < rank) for other in ranks)
            rewards.append(lead / (len(ranks) - partners))
        return rewards

    def _move_on(self) -> None:
        for _ in range(_MAX_IDLE_STEPS):
            position = self.referee.position
            if position.outcome is not None:
                break
            is_due = position.timers and position.timers[0].due <= position.now
            if (position.wait is not None or not is_due) and self._select():
                return
            if not self._let_time_pass():
                break
        self.seat, self.legal = None, []
        self._round_views.clear()

    def _select(self) -> bool:
        """Seats that are not on turn come first, or the turn's move would take their chance."""
        referee = self.referee
        position = referee.position
        seats = position.on_turn
        if position.turns != self._round:
            self._round = position.turns
            for seat in seats:
                self._passed.pop(seat, None)
            self._round_views = {it: referee.view(it) for it in seats} if len(seats) > 1 else {}
        if referee.rules.off_turn_actions and position.wait is None:
            seats = (*[seat for seat in position.playing if seat not in seats], *seats)
        for seat in seats:
            if legal := self._open_to(seat):
                self.seat, self.legal = seat, legal
                return True
        return False

    def _open_to(self, seat: int) -> list[int]:
        numbering, position = self._numbering, self.referee.position
        if (question := position.question_for(seat)) is not None:
            first = numbering.first_answer
            answers = range(first, first + len(choices_of(question)))
            return [index for index in answers if (seat, index) not in self._refused]
        legal = numbering.indexes(self.referee.legal_actions(seat) or ())
        if numbering.wait is None or not legal:
            return legal
        if seat in self._passed and self._passed[seat][1].issuperset(legal):
            return []
        may_wait = numbering.has_time or seat not in position.on_turn
        return [*legal, numbering.wait] if may_wait else legal

    def _let_time_pass(self) -> bool:
        referee = self.referee
        entry = Schedule(referee.rules).next(referee.position)
        if entry is None or isinstance(entry, Abandoned):
            return False
        referee.apply(entry)
        self._refused.clear()
        self._round_views.clear()
        self._wake(entry)
        return True

    def _wake(self, entry: Entry) -> None:
        """A seat decides again only after what it can notice, or it could count secret steps."""
        for seat, (view, _) in list(self._passed.items()):
            if secrecy.visible(entry, seat) or self.referee.view(seat) != view:
                del self._passed[seat]
