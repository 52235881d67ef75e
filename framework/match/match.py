"""One play-through: it puts the referee on the clock and on the record."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from gameserver.framework.match.clock import TurnClock
from gameserver.framework.match.history import History
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.match.news import News, Step, UndoNews, ViewChanged
from gameserver.framework.match.recorder import THINNING_TIME, Recorder
from gameserver.framework.match.undo import UndoRequest, entries_to_undo, why_no_undo
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules import guard, queries, snapshots
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.deadlines import timeout_entry, timer_entry
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Departed,
    Entry,
    Faulted,
    Opening,
    Ticked,
    TimedOut,
    TimeUp,
    Undone,
)
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm, GameTime
from gameserver.framework.values import JsonObject, replace

# So that refusals cannot fill the disk, only the first few of each turn are recorded.
MAX_FAULTS = 5
MAX_FAULT_TEXT = 300
MAX_TURNOVER = 10
"""Past this many seats for each player that a game takes, latecomers get seats that were left."""
DIGEST_TIME = 1.0
NOTICING_TIME = 10.0
"""A player may have been cut off for this long before that is known, so it is given back."""

_BOT_LOST = Outcome(Reason.INTERRUPTED, note="the server lost its bot")


class Host(Protocol):
    """The callbacks by which a match's timers reach its room."""

    def transact(self, work: Callable[[], object]) -> None: ...
    def extra_time(self, seats: Sequence[int] | None, allowed: float, overdue: float) -> float: ...
    def is_deserted(self) -> bool: ...


class Match:
    """It leaves what happens in `news`, for its room to take. Any method may raise `RuleError`."""

    def __init__(
        self,
        host: Host,
        time: GameTime,
        recorder: Recorder,
        referee: Referee,
        history: History,
        players: Sequence[Player],
        options: JsonObject,
        match_time: float | None,
        at: int = 0,
    ) -> None:
        """It stands paused, `at` so many milliseconds."""
        rules = referee.rules
        dimensions, refereed = guard.run(queries.measures, referee.game)
        traits = dimensions, refereed, why_no_undo(referee) is None
        self.info = MatchInfo(recorder.match, tuple(players), options, *traits)
        self.referee = referee
        self.history = history
        self.clock = TurnClock(time, lambda: host.transact(self._time_out))
        self.outcome: Outcome | None = None
        self.news: list[News] = []
        self.must_confirm: tuple[int, ...] | None = None
        """Set when a turn begins. The room starts its clock, once these seats have the news."""
        self._host = host
        self._time = time
        self._recorder = recorder
        self._began: float | None = None  # in game time, while the match's own time runs
        self._paused_at = at
        self._is_slow = referee.position.time_control.is_slow and not rules.is_realtime
        self._turns = referee.position.turns
        self._faults: dict[int, int] = {}
        self._undo: UndoRequest | None = None
        self._match_time = match_time or rules.match_time
        self._ticker = self._alarm(self._tick) if rules.tick_time else None
        self._timer = self._alarm(self._fire_timer) if rules.has_timers else None
        self._limit = self._alarm(self.time_up) if self._match_time else None
        self._thinner: Alarm | None = None
        self._digester: Alarm | None = None
        self.clock.reset((at - referee.position.turn_began) / 1000)

    @property
    def entries(self) -> int:
        return self._recorder.entries

    @property
    def is_paused(self) -> bool:
        return self._began is None

    @property
    def undo_asker(self) -> int | None:
        return None if self._undo is None else self._undo.asker

    def at(self) -> int:
        """The match's own time, in milliseconds."""
        if self._began is None:
            return self._paused_at
        return _milliseconds(self._time.now() - self._began)

    def next_deadline(self) -> float:
        """The seconds until a clock, a timer or the match's time runs out."""
        alarms = [each.due for each in (self._timer, self._limit) if each and each.due is not None]
        return min(
            [self.clock.limit - self.clock.used(), *(due - self._time.now() for due in alarms)]
        )

    # Beginning and ending

    def begin(self, room: RoomTerms, opening: Opening, book: Sequence[Acted]) -> None:
        """`book` is an opening that the referee has played already."""
        self._recorder.open(room, opening, self.info.refereed, self._time.wall())
        for seat, player in enumerate(self.info.players):
            self._recorder.seat(seat, player)
        for entry in book:
            self._recorder.add(entry)
            self.history.add(entry)
        self._run_clocks(self.referee.position.playing)
        self._mark_turn()
        if outcome := self.referee.position.outcome:
            self.end(outcome)

    def pause(self) -> None:
        """Stop the clocks, since the server has cut a player off."""
        self._began, self._paused_at = None, self.at()
        self.clock.reset(max(0.0, self.clock.used() - NOTICING_TIME))
        for alarm in filter(None, (self._ticker, self._timer, self._limit)):
            alarm.cancel()
        self.save()

    def resume(self) -> None:
        """Carry on with a match that was paused, or rebuilt from the journal."""
        self._run_clocks(self.referee.position.on_turn)

    def end(self, outcome: Outcome) -> None:
        """The one way in which a match ends. Only the first call counts."""
        if self.outcome is None:
            self.outcome = outcome
            self.stop()
            self._recorder.close(outcome, self._time.wall())

    def stop(self) -> None:
        """Cancel its timers for good."""
        self.must_confirm = None
        self.clock.cancel()
        alarms = self._ticker, self._timer, self._limit, self._thinner, self._digester
        for alarm in filter(None, alarms):
            alarm.discard()
        if self._undo is not None:
            self._undo.close()

    def save(self) -> None:
        """Store what has been put off, and the digest by which a restart checks its replay."""
        self._recorder.flush()
        # Transient actions are not all stored, so a replay need not give the same state.
        digest = snapshots.digest(self.referee.position) if self._thinner is None else ""
        self._recorder.progress(self._began, self.at(), digest, is_urgent=False)

    # What players do

    def play(self, seat: int, actions: Sequence[Action], whole_turn: bool) -> Acted:
        at, ms = self.at(), _milliseconds(self.clock.used())
        try:
            entry = self.referee.play(seat, actions, whole_turn=whole_turn, at=at, ms=ms)
        except OutOfTurn as untimely:
            self.fault(seat, untimely.reason)
            raise
        except IllegalMove as refusal:
            action = next(iter(actions[refusal.step :]), None)
            self.fault(seat, refusal.reason, refusal.step, self._well_formed(action))
            raise
        if entry.transient:
            self._recorder.add_transient(entry)
            self.news.append(Step(entry))
            self._thinner = self._thinner or self._alarm(self._catch_up, is_deadline=False)
            if self._thinner.due is None:
                self._thinner.after(THINNING_TIME)
        else:
            self._advance(entry)
        return entry

    def fault(
        self, seat: int, reason: str, step: int | None = None, action: Action | None = None
    ) -> None:
        rules = self.referee.rules
        self._faults[seat] = self._faults.get(seat, 0) + 1
        if not rules.is_realtime and self._faults[seat] <= MAX_FAULTS:
            text = storable(reason, MAX_FAULT_TEXT)
            self._record(Faulted(self.at(), seat, text, step, action, rules.has_secrets))

    def rename(self, player: Player) -> None:
        players = [player if each.id == player.id else each for each in self.info.players]
        self.info = replace(self.info, players=tuple(players))

    def admit(self, player: Player, held: Collection[int | None]) -> int:
        """Seat a latecomer, if the rules will. It gets none of the seats that are `held`."""
        players, position = self.info.players, self.referee.position
        is_crowded = len(players) >= MAX_TURNOVER * self.referee.rules.players[-1]
        left = (*position.dropped, *range(len(players))) if is_crowded else ()
        free = [seat for seat in left if seat not in held and seat not in position.playing]
        seat = free[0] if free else len(players)
        self.referee.apply(entry := Arrived(self.at(), seat))
        self.info = replace(self.info, players=(*players[:seat], player, *players[seat + 1 :]))
        if free:
            self._recorder.vacate(seat)
        self._recorder.seat(seat, player)
        self._advance(entry)
        return seat

    def is_playing(self, seat: int | None) -> bool:
        return self.outcome is None and seat in self.referee.position.playing

    def depart(self, seat: int | None, cause: Reason, note: str = "") -> None:
        """If that ends the match, the note is shown with its result."""
        if seat is None or not self.is_playing(seat):
            return
        if self.info.players[seat].is_opponent:
            self.end(_BOT_LOST)
        else:
            self._apply(Departed(self.at(), seat, cause), note)

    def ask_undo(self, seat: int) -> None:
        """If another player has asked, this agrees."""
        if self._undo is not None:
            self.answer_undo(seat, agree=True)
            return
        count = entries_to_undo(self.referee, self.history.line, seat)
        playing = self.referee.position.playing
        self._undo = UndoRequest(seat, count, playing, self._alarm(self._decline_undo))
        self.news.append(UndoNews(seat, False))
        self._undo_if_agreed(self._undo)

    def answer_undo(self, seat: int, agree: bool) -> None:
        if self._undo is None:
            raise Refuse(Code.CONFLICT, "Nobody is asking for an undo.")
        self._undo.answer(seat)
        if agree:
            self._undo_if_agreed(self._undo)
        else:
            self._decline_undo()

    def _undo_if_agreed(self, request: UndoRequest) -> None:
        if not request.undecided:
            request.close()
            entry = Undone(self.at(), request.asker, request.count)
            self._undo = None
            self.referee = self.history.undo(self.referee, request.count)
            position, was_running = self.referee.position, not self.is_paused
            self._began, self._paused_at = None, position.now  # the time is taken back too
            self._new_turn((), (position.now - position.turn_began) / 1000)
            self._record(entry)
            self._mark_turn()
            if was_running:
                self.resume()

    def _decline_undo(self) -> None:
        if self._undo is not None:
            self._undo.close()
            self.news.append(UndoNews(self._undo.asker, True))
            self._undo = None

    def _well_formed(self, action: Action | None) -> Action | None:
        """The action, if it fits its signature and is small enough to keep."""
        spec = action and self.referee.rules.actions.get(action.name)
        try:
            checked = spec.bind(action.args)[1] if action and spec else None
        except IllegalMove:
            return None
        return checked if checked and len(repr(checked.args)) <= MAX_FAULT_TEXT else None

    # Every change of the position

    def _apply(self, entry: Entry, note: str = "") -> None:
        self.referee.apply(entry)
        self._advance(entry, note)

    def _advance(self, entry: Entry, note: str = "") -> None:
        self._decline_undo()
        self._record(entry)
        position = self.referee.position
        if position.outcome is not None:
            self.end(position.outcome.noting(note) if note else position.outcome)
            return
        if position.turns != self._turns:
            self._new_turn(position.on_turn, 0.0)
            self._mark_turn()
        self._set_deadlines()

    def _record(self, entry: Entry) -> None:
        number = self._recorder.add(entry)
        if not isinstance(entry, Undone):
            self.history.add(entry)
        self.news.append(Step(entry, number, self.referee.position.outcome is not None))
        self._follow_up()

    def _follow_up(self) -> None:
        """The journal has grown."""
        if (snapshot := self.history.move_on(self.referee, self.entries)) is not None:
            self._recorder.snapshot(self.history.first, snapshot)
        if self._digester is None:
            self._digester = self._alarm(self.save, is_deadline=False)
        if self._digester.due is None:
            self._digester.after(DIGEST_TIME)

    # Time

    def _run_clocks(self, must_confirm: tuple[int, ...]) -> None:
        self._began = began = self._time.now() - self.at() / 1000
        self._recorder.progress(began, self.at(), None, is_urgent=True)
        if self._ticker:
            self._ticker.after(self.referee.rules.tick_time or 0)
        if self._limit and self._match_time:
            self._limit.at(began + self._match_time)
        self._new_turn(must_confirm, self.clock.used())
        self._set_deadlines()

    def _new_turn(self, must_confirm: tuple[int, ...], used: float) -> None:
        self._turns = self.referee.position.turns
        self._faults.clear()
        self.clock.reset(used)
        if not self.referee.rules.is_realtime and not self.is_paused:
            self.must_confirm = must_confirm

    def _mark_turn(self) -> None:
        if self._is_slow:
            for seat in self.referee.position.on_turn:
                self._recorder.turn_began(seat)

    def _set_deadlines(self) -> None:
        position = self.referee.position
        if not self.referee.rules.is_realtime:
            # Nobody's absence ends a slow match, so one that waits for nothing needs a limit.
            is_stuck = self._is_slow and not (position.on_turn or position.timers)
            limit = float(position.time_control.per_move or 0) if is_stuck else math.inf
            for seat in position.on_turn:
                limit = min(limit, position.allowance(seat))
            self.clock.set_limit(limit)
        if self._timer is not None and self._began is not None:
            if position.timers:
                self._timer.at(self._began + position.timers[0].due / 1000)
            else:
                self._timer.suspend()

    def _time_out(self) -> None:
        rules, position, clock = self.referee.rules, self.referee.position, self.clock
        late = tuple(seat for seat in position.on_turn if position.allowance(seat) <= clock.limit)
        are_all_out = len(late) > 1 and late == position.playing and not rules.handles_timeouts
        if extra := self._host.extra_time(late, clock.limit, clock.overdue()):
            clock.put_off(extra)
        elif any(self.info.players[seat].is_opponent for seat in late):
            self.end(_BOT_LOST)
        elif (self._host.is_deserted() and not self._is_slow) or are_all_out or not late:
            self.end(Outcome(Reason.ABANDONED))
        else:
            turn, ms = position.turns, _milliseconds(clock.limit)
            for seat in late:
                if self.outcome is None and position.turns == turn and seat in position.on_turn:
                    self._drop_or_play_for(seat, ms)

    def _drop_or_play_for(self, seat: int, ms: int) -> None:
        entry = timeout_entry(self.referee.rules, self.referee.position, seat, self.at(), ms)
        self.referee.apply(entry)
        if isinstance(entry, TimedOut) and seat in self.referee.position.dropped:
            entry = replace(entry, hidden=False)  # who is playing is no secret
        self._advance(entry)

    def _fire_timer(self) -> None:
        position, ms = self.referee.position, _milliseconds(self.clock.used())
        at = max(self.at(), position.timers[0].due)
        self._apply(timer_entry(self.referee.rules, position, at, ms))

    def _tick(self) -> None:
        tick_time, began = self.referee.rules.tick_time, self._began
        assert self._ticker is not None
        assert tick_time is not None
        assert began is not None
        # Aim at whole multiples, so that ticks do not drift. Those that are overdue are skipped.
        self._ticker.at(began + (round((self._time.now() - began) / tick_time) + 1) * tick_time)
        if not self._host.extra_time(None, 0.0, math.inf):
            self._apply(Ticked(self.at()))

    def time_up(self) -> None:
        self._apply(TimeUp(self.at()))

    def _catch_up(self) -> None:
        """Store and show what transient actions have done lately."""
        self._recorder.flush()
        self._follow_up()
        self.news.append(ViewChanged())

    def _alarm(self, work: Callable[[], None], is_deadline: bool = True) -> Alarm:
        return Alarm(self._time, lambda: self._host.transact(work), is_deadline)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 0.5)
