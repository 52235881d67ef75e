"""One play-through: it puts the referee on the clock and on the record."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from gameserver.framework.match.clock import TurnClock
from gameserver.framework.match.decisions import as_recorded
from gameserver.framework.match.event_log import dated
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.match.news import News, Step, ViewChanged
from gameserver.framework.match.recorder import THINNING_TIME, Recorder
from gameserver.framework.match.resuming import Rebuilt
from gameserver.framework.match.schedule import Abandoned, Schedule
from gameserver.framework.match.undo import why_never
from gameserver.framework.players import Player
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Called,
    Departed,
    Entry,
    Failed,
    Faulted,
    Opening,
    Revised,
    RuleStep,
    Ticked,
    TimedOut,
    TimerFired,
    TimeUp,
    Undone,
)
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn
from gameserver.framework.rules.requests import Call
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm, GameTime
from gameserver.framework.values import replace

# So that refusals cannot fill the disk, only the first few of each turn are recorded.
MAX_FAULTS = 5
MAX_FAULT_TEXT = 300
MAX_TURNOVER = 10
"""Past this many seats for each player that a game takes, latecomers get seats that were left."""
NOTICING_TIME = 10.0
"""A player may have been cut off for this long before that is known, so it is given back."""

_BOT_LOST = Outcome(Reason.INTERRUPTED, note="the server lost its bot")


class Host(Protocol):
    """The callbacks by which a match's timers reach its room."""

    def transact(self, work: Callable[[], object]) -> None: ...
    def extra_time(self, seats: Sequence[int] | None, allowed: float, overdue: float) -> float: ...
    def is_deserted(self) -> bool: ...
    def call(self, call: Call, call_id: str, then: Callable[[Called], None]) -> None: ...


class Match:
    """It leaves what happens in `news`, for its room to take. Any method may raise `RuleError`."""

    def __init__(
        self,
        host: Host,
        time: GameTime,
        recorder: Recorder,
        rebuilt: Rebuilt,
        players: Sequence[Player],
        match_time: float | None,
    ) -> None:
        """The match is paused, until it begins or is resumed."""
        referee, at = rebuilt.referee, rebuilt.at
        rules = referee.rules
        dimensions, refereed = guard.run(queries.measures, referee.game)
        traits = dimensions, refereed, why_never(rules, rebuilt.opening.used_chance) is None
        self.info = MatchInfo(
            recorder.match, tuple(players), rebuilt.opening.options, *traits, rules.version
        )
        self.referee = referee
        self.history = rebuilt.history
        self.clock = TurnClock(time, self._set_alarm)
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
        self._failed_step: RuleStep | None = None
        self._last_call = -1
        self._is_stopped = False
        # Until a move is made, the stored match stays as it is, so the old rules can come back.
        self._revision: tuple[Revised, str] | None = None
        self._schedule = Schedule(rules, match_time)
        self._deadline = self._alarm(self._meet_deadline)
        self._thinner: Alarm | None = None
        self.clock.reset((at - referee.position.turn_began) / 1000)
        if (was := rebuilt.revised_from) is not None:
            whole = self.history.chain.after(None, referee, self.history.decisions.numbers)
            self._revision = Revised(at, rules.version, was), whole
            if was != rules.version:
                self._revise()

    @property
    def entries(self) -> int:
        return self._recorder.entries

    @property
    def is_paused(self) -> bool:
        return self._began is None

    @property
    def is_calling(self) -> bool:
        wait = self.referee.position.wait
        return wait is not None and wait.call is not None

    def seconds_left(self) -> float | None:
        return self._schedule.seconds_left(self.at())

    def at(self) -> int:
        """The match's own time, in milliseconds."""
        if self._began is None:
            return self._paused_at
        return _milliseconds(self._time.now() - self._began)

    def next_deadline(self) -> float:
        """The seconds until a clock, a timer or the match's time runs out."""
        if self.is_calling:
            return 0.0
        at = self.at()
        clock_began = at - self.clock.used() * 1000
        return (self._schedule.next_time(self.referee.position, clock_began) - at) / 1000

    # Beginning and ending

    def begin(self, room: RoomTerms, opening: Opening, book: Sequence[Action]) -> None:
        """`book` has opening moves that are played for the players. The rules must take them."""
        self._recorder.open(room, opening, self.info.refereed, self._time.wall())
        for seat, player in enumerate(self.info.players):
            self._recorder.seat(seat, player)
        if opening.lasting is not None:  # or it would take today's `setup` to bring it back
            self._recorder.snapshot(self.history.snapshot(self.referee, 0))
        self.history.events.add(None, opening.events)
        for action in book:
            self._record(self.referee.play(min(self.referee.position.on_turn, default=0), [action]))
        self.news.clear()
        self._run_clocks(self.referee.position.playing)
        self._mark_turn()
        if outcome := self.referee.position.outcome:
            self.end(outcome)

    def pause(self) -> None:
        """Stop the clocks, since the server has cut a player off."""
        self._began, self._paused_at = None, self.at()
        self.clock.reset(max(0.0, self.clock.used() - NOTICING_TIME))
        self._deadline.cancel()
        self.save()

    def resume(self) -> None:
        """Carry on with a match that was paused, or rebuilt from the journal."""
        self._run_clocks(self.referee.position.on_turn)

    def end(self, outcome: Outcome) -> None:
        """The one way in which a match ends. Only the first call counts."""
        if self.outcome is None:
            self.outcome = outcome
            self.stop()
            answered = self.history.decisions.last_answered()
            self._recorder.close(outcome, self._time.wall(), answered)

    def stop(self) -> None:
        """Cancel its timers for good."""
        self.must_confirm, self._is_stopped = None, True
        self.clock.discard()
        for alarm in filter(None, (self._deadline, self._thinner)):
            alarm.discard()

    def save(self) -> None:
        """Store what has been put off."""
        self._flush()
        if self.history.chain.is_behind:
            self.history.chain.is_behind = False
            self._recorder.snapshot(self.history.snapshot(self.referee, self.entries))
        self._recorder.progress(self._began, self.at(), is_urgent=False)

    def record_failure(self) -> None:
        """The rules have failed, at a step or else at a question."""
        rules, step, self._failed_step = self.referee.rules, self._failed_step, None
        if self.outcome is None:
            self._flush()
            is_secret = rules.has_secrets or self.referee.hides_answers or isinstance(step, Called)
            self._recorder.add(Failed(self.at(), step, rules.fingerprint, is_secret))

    # What players do

    def play(
        self, seat: int, actions: Sequence[Action], whole_turn: bool, decision: int | None
    ) -> None:
        """With a `decision`, the move is taken only while that is the seat's open one."""
        at, ms = self.at(), _milliseconds(self.clock.used())
        try:
            if decision is not None and decision != self.decision(seat):
                raise OutOfTurn("That move is for a decision that is not open now.")
            entry = self.referee.play(seat, actions, whole_turn=whole_turn, at=at, ms=ms)
        except OutOfTurn as untimely:
            self.fault(seat, untimely.reason)
            raise
        except IllegalMove as refusal:
            action = next(iter(actions[refusal.step :]), None)
            self.fault(seat, refusal.reason, refusal.step, self._well_formed(action))
            raise
        except RuleError:
            recorded = as_recorded(self.referee.rules, actions)
            self._failed_step = Acted(at, seat, recorded, ms) if recorded else None
            raise
        if entry.transient:
            self._revise()
            self._recorder.add_transient(entry)
            if events := self.referee.position.events:
                self.history.events.add(None, dated(events, entry))
            self.news.append(Step(entry, None, False, (), events))
            self._thinner = self._thinner or self._alarm(self._catch_up, is_deadline=False)
            if self._thinner.due is None:
                self._thinner.after(THINNING_TIME)
        else:
            self._advance(entry)

    def decision(self, seat: int) -> int:
        return self.history.decisions.numbers[seat]

    def fault(
        self, seat: int, reason: str, step: int | None = None, action: Action | None = None
    ) -> None:
        rules = self.referee.rules
        if not rules.is_realtime and self.history.faults.get(seat, 0) < MAX_FAULTS:
            self._flush()
            text = storable(reason, MAX_FAULT_TEXT)
            is_secret = rules.has_secrets or self.referee.hides_answers
            self._record(Faulted(self.at(), seat, text, step, action, is_secret))

    def replace_player(self, old: str, player: Player) -> None:
        players = [player if each.id == old else each for each in self.info.players]
        self.info = replace(self.info, players=tuple(players))

    def pass_seat(self, guest: str, player: Player) -> None:
        self.replace_player(guest, player)
        self._recorder.pass_seat(guest, player)

    def admit(self, player: Player, held: Collection[int | None]) -> int:
        """Seat a latecomer, if the rules will. It gets none of the seats that are `held`."""
        players, position = self.info.players, self.referee.position
        is_crowded = len(players) >= MAX_TURNOVER * self.referee.rules.players[-1]
        left = (*position.dropped, *range(len(players))) if is_crowded else ()
        free = [seat for seat in left if seat not in held and seat not in position.playing]
        seat = free[0] if free else len(players)
        position.identities += [None] * (seat + 1 - len(position.identities))
        position.identities[seat] = player.identity
        self._take(entry := Arrived(self.at(), seat))
        self.info = replace(self.info, players=(*players[:seat], player, *players[seat + 1 :]))
        self._revise()  # now, since the vacating names the next entry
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

    def take_back(self, seat: int, count: int) -> None:
        """Undo the last `count` actions, for this seat."""
        entry = Undone(self.at(), seat, count)
        self.referee = self.history.undo(self.referee, count)
        position, was_running = self.referee.position, not self.is_paused
        self._began, self._paused_at = None, position.now  # the time is taken back too
        self._new_turn((), (position.now - position.turn_began) / 1000)
        self._record(entry)
        self._mark_turn()
        if was_running:
            self.resume()

    def take_back_alone(self, step: Acted) -> None:
        self.referee = self.history.undo(self.referee, 1)
        self._record(Undone(self.at(), step.seat, 1, "undone", True, step.hidden))
        self._set_alarm()

    def time_up(self) -> None:
        self._apply(TimeUp(self.at()))

    def _well_formed(self, action: Action | None) -> Action | None:
        """The action, if it fits its signature and is small enough to keep."""
        checked = as_recorded(self.referee.rules, [action]) if action else None
        return checked[0] if checked and len(repr(checked[0].args)) <= MAX_FAULT_TEXT else None

    # Every change of the position

    def _apply(self, entry: RuleStep, note: str = "") -> None:
        self._take(entry)
        self._advance(entry, note)

    def _take(self, step: RuleStep) -> None:
        try:
            self.referee.apply(step)
        except RuleError:
            self._failed_step = step
            raise

    def _advance(self, entry: Entry, note: str = "") -> None:
        self._record(entry)
        position = self.referee.position
        if position.outcome is not None:
            self.end(position.outcome.noting(note) if note else position.outcome)
            return
        if position.turns != self._turns:
            self._new_turn(position.on_turn, 0.0)
            self._mark_turn()
        self._set_alarm()
        self.make_call()

    def make_call(self) -> None:
        """If a rule waits for one. After a restart it is made again, under the same id."""
        position = self.referee.position
        if position.wait is None or position.wait.call is None:
            return
        if self._last_call != position.calls:
            self._last_call = position.calls
            self._host.call(position.wait.call, f"{self.info.id}-{position.calls}", self._called)

    def _called(self, called: Called) -> None:
        if not self._is_stopped:
            self._host.transact(lambda: self._apply(replace(called, at=self.at())))

    def _record(self, entry: Entry) -> None:
        history, referee, patch = self.history, self.referee, ""
        events = () if isinstance(entry, (Faulted, Undone)) else referee.position.events
        lapsed = history.add(referee, entry)
        if not isinstance(entry, Faulted):
            self._revise()
            patch = history.chain.after(entry, referee, history.decisions.numbers)
        number = self._recorder.add(entry, patch)
        self.news.append(Step(entry, number, referee.position.outcome is not None, lapsed, events))
        if self._revision is None:
            self._recorder.snapshot(history.move_on(referee, self.entries))

    def _flush(self) -> None:
        if (last := self._recorder.last_waiting()) is not None:
            history = self.history
            self._recorder.flush(history.chain.after(last, self.referee, history.decisions.numbers))

    def _revise(self) -> None:
        if self._revision is not None:
            (entry, position), self._revision = self._revision, None
            self._recorder.add(entry, position)
            if entry.version != entry.was:
                self._recorder.upgraded()

    # Time

    def _run_clocks(self, must_confirm: tuple[int, ...]) -> None:
        self._began = began = self._time.now() - self.at() / 1000
        self._recorder.progress(began, self.at(), is_urgent=True)
        self._new_turn(must_confirm, self.clock.used())
        self._set_alarm()
        self.make_call()

    def _new_turn(self, must_confirm: tuple[int, ...], used: float) -> None:
        self._turns = self.referee.position.turns
        self.clock.reset(used)
        has_clock = not self.referee.rules.is_realtime or self.referee.position.wait is not None
        if has_clock and not self.is_paused:
            self.must_confirm = must_confirm

    def _mark_turn(self) -> None:
        if self._is_slow:
            for seat in self.referee.position.on_turn:
                self._recorder.turn_began(seat)

    def _clock_began(self) -> float:
        """In the match's own time."""
        return math.inf if self._began is None else (self.clock.began - self._began) * 1000

    def _set_alarm(self) -> None:
        due = self._schedule.next_time(self.referee.position, self._clock_began())
        if self._began is None or due == math.inf:
            self._deadline.suspend()
        else:
            self._deadline.at(self._began + due / 1000)

    def _next_due(self) -> RuleStep | Abandoned | None:
        return self._schedule.next_after(self.referee.position, self._clock_began(), self.at())

    def _meet_deadline(self) -> None:
        due = self._next_due()
        if isinstance(due, Ticked) and (extra := self._host.extra_time(None, 0.0, math.inf)):
            self._deadline.after(extra)
        elif isinstance(due, (Ticked, TimerFired, TimeUp)):
            self._apply(due)
        else:
            self._time_out()

    def _time_out(self) -> None:
        position = self.referee.position
        late, limit = self._schedule.late_seats(position), self._schedule.turn_limit(position)
        if extra := self._host.extra_time(late, limit, self.clock.overdue(limit)):
            self.clock.put_off(extra, limit)
        elif any(self.info.players[seat].is_opponent for seat in late):
            self.end(_BOT_LOST)
        elif self._host.is_deserted() and not self._is_slow:
            self.end(Outcome(Reason.ABANDONED))
        else:
            turn = self.clock.turn
            self._drop_or_play_for(self._next_due())
            while self.clock.turn == turn and any(seat in position.on_turn for seat in late):
                self._drop_or_play_for(self._next_due())  # now, so that none slips a move in

    def _drop_or_play_for(self, due: RuleStep | Abandoned | None) -> None:
        if due is None or isinstance(due, Abandoned):
            self.end(Outcome(Reason.ABANDONED))
            return
        self._take(due)
        if isinstance(due, TimedOut) and due.seat in self.referee.position.dropped:
            due = replace(due, hidden=False)  # who is playing is no secret
        self._advance(due)

    def _catch_up(self) -> None:
        """Store and show what transient actions have done lately."""
        self._flush()
        self._recorder.snapshot(self.history.move_on(self.referee, self.entries))
        self.news.append(ViewChanged())

    def _alarm(self, work: Callable[[], None], is_deadline: bool = True) -> Alarm:
        return Alarm(self._time, lambda: self._host.transact(work), is_deadline)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 0.5)
