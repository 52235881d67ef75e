"""One play-through: it puts the referee on the clock and on the record."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from gameserver.framework.match.clock import TurnClock
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.match.news import News, Step, UndoNews, ViewChanged
from gameserver.framework.match.recorder import THINNING_TIME, Recorder
from gameserver.framework.match.undo import UndoRequest, entries_to_undo
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.entries import (
    Acted,
    Arrived,
    Departed,
    Entry,
    Faulted,
    Opening,
    Ticked,
    TimeUp,
    Undone,
)
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.storage.records import RoomTerms
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm, GameTime
from gameserver.framework.values import JsonObject, replace

# So that refusals cannot fill the disk, only the first few of each turn are recorded.
MAX_FAULTS = 5
MAX_FAULT_TEXT = 300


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
        players: Sequence[Player],
        options: JsonObject,
        move_time: float,
        match_time: float | None,
        past: Sequence[Entry] = (),
    ) -> None:
        rules = referee.rules
        dimensions, refereed = guard.run(queries.measures, referee.game)
        self.info = MatchInfo(recorder.match, tuple(players), options, dimensions, refereed)
        self.referee = referee
        self.history = [] if rules.is_realtime else list(past)
        self.clock = TurnClock(time, move_time, lambda: host.transact(self._time_out))
        self.outcome: Outcome | None = None
        self.is_paused = True
        self.news: list[News] = []
        self.must_confirm: tuple[int, ...] | None = None
        """Set when a turn begins. The room starts its clock, once these seats have the news."""
        self._host = host
        self._time = time
        self._recorder = recorder
        self._last_at = past[-1].at if past else 0
        self._began = time.now() - self._last_at / 1000
        self._turns = -1
        self._faults: dict[int, int] = {}
        self._undo: UndoRequest | None = None
        self._match_time = match_time or rules.match_time
        self._ticker = self._alarm(self._tick) if rules.tick_time else None
        self._limit = self._alarm(self.time_up) if self._match_time else None
        self._thinner: Alarm | None = None

    @property
    def entries(self) -> int:
        return self._recorder.entries

    # Beginning and ending

    def begin(self, room: RoomTerms, opening: Opening, book: Sequence[Acted]) -> None:
        """`book` is an opening that the referee has played already."""
        self._recorder.open(room, opening, self.info.refereed, self._time.wall())
        for seat, player in enumerate(self.info.players):
            self._recorder.seat(seat, player)
        for entry in book:
            self._recorder.add(entry)
        self.history += book
        self._run_clocks(self.referee.position.playing)
        if outcome := self.referee.position.outcome:
            self.end(outcome)

    def pause(self) -> None:
        """Stop the clocks, since the server has cut a player off."""
        self.is_paused = True
        self.clock.reset()
        for alarm in filter(None, (self._ticker, self._limit)):
            alarm.cancel()

    def resume(self) -> None:
        """Carry on with a match that was paused, or rebuilt from the journal."""
        last = next((each for each in reversed(self.history) if isinstance(each, Acted)), None)
        used = last.ms / 1000 if last and not last.ends_turn else 0
        self._began = self._time.now() - self._last_at / 1000
        self._run_clocks(self.referee.position.on_turn, used)

    def end(self, outcome: Outcome) -> None:
        """The one way in which a match ends. Only the first call counts."""
        if self.outcome is not None:
            return
        self.outcome, self.must_confirm = outcome, None
        self.clock.cancel()
        for alarm in filter(None, (self._ticker, self._limit, self._thinner)):
            alarm.discard()
        if self._undo is not None:
            self._undo.close()
        self._recorder.close(outcome, self._time.wall())

    def flush(self) -> None:
        self._recorder.flush()

    # What players do

    def play(self, seat: int, actions: Sequence[Action], whole_turn: bool) -> Acted:
        now = self._time.now()
        at, ms = _milliseconds(now - self._began), _milliseconds(self.clock.used(now))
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
            self.news.append(step_of(entry, None, self.referee.position))
            self._thinner = self._thinner or self._alarm(self._catch_up, is_deadline=False)
            if self._thinner.due is None:
                self._thinner.at(now + THINNING_TIME)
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
            self._record(Faulted(self._at(), seat, text, step, action, rules.has_secrets))

    def admit(self, player: Player) -> int:
        """Seat a latecomer, if the rules will, and give its seat."""
        entry = Arrived(self._at(), len(self.info.players))
        self.referee.apply(entry)
        self.info = replace(self.info, players=(*self.info.players, player))
        self._recorder.seat(entry.seat, player)
        self._advance(entry)
        return entry.seat

    def is_playing(self, seat: int | None) -> bool:
        return self.outcome is None and seat in self.referee.position.playing

    def depart(self, seat: int | None, cause: Reason, note: str = "") -> None:
        """If that ends the match, the note is shown with its result."""
        if seat is not None and self.is_playing(seat):
            self._apply(Departed(self._at(), seat, cause), note)

    def ask_undo(self, seat: int) -> None:
        """If another player has asked, this agrees."""
        if self._undo is not None:
            self.answer_undo(seat, agree=True)
            return
        count = entries_to_undo(self.referee, self.history, seat)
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
            entry = Undone(self._at(), request.asker, request.count)
            self.referee = self.referee.rewound([*self.history, entry])
            self._undo, self._turns = None, -1
            self._advance(entry)

    def _decline_undo(self) -> None:
        if self._undo is not None:
            self._undo.close()
            self.news.append(UndoNews(self._undo.asker, True))
            self._undo = None

    def _well_formed(self, action: Action | None) -> Action | None:
        """The action if it fits its signature. What does not could be any size, and is not kept."""
        spec = action and self.referee.rules.actions.get(action.name)
        try:
            return spec.bind(action.args)[1] if action and spec else None
        except IllegalMove:
            return None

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
        elif position.turns != self._turns:
            self._new_turn(position.on_turn)

    def _record(self, entry: Entry) -> None:
        number = self._recorder.add(entry)
        self._last_at = entry.at
        if not self.referee.rules.is_realtime and type(entry) is not Ticked:
            self.history.append(entry)
        self.news.append(step_of(entry, number, self.referee.position))

    # Time

    def _run_clocks(self, must_confirm: tuple[int, ...], used: float = 0) -> None:
        self.is_paused = False
        if self._ticker:
            self._ticker.after(self.referee.rules.tick_time or 0)
        if self._limit and self._match_time:
            self._limit.at(self._began + self._match_time)
        self._new_turn(must_confirm, used)

    def _new_turn(self, must_confirm: tuple[int, ...], used: float = 0) -> None:
        self._turns = self.referee.position.turns
        self._faults.clear()
        if not self.referee.rules.is_realtime and not self.is_paused:
            self.clock.reset(used)
            self.must_confirm = must_confirm

    def _time_out(self) -> None:
        position, clock = self.referee.position, self.clock
        late = position.on_turn
        if extra := self._host.extra_time(late, clock.move_time, clock.overdue()):
            clock.put_off(extra)
        elif self._host.is_deserted() or (len(late) > 1 and late == position.playing):
            self.end(Outcome(Reason.ABANDONED))
        else:
            for seat in late:
                self.depart(seat, Reason.TIMEOUT)

    def _tick(self) -> None:
        tick_time = self.referee.rules.tick_time
        assert self._ticker is not None
        assert tick_time is not None
        # Aim at whole multiples, so that ticks do not drift. Those that are overdue are skipped.
        elapsed = self._time.now() - self._began
        self._ticker.at(self._began + (round(elapsed / tick_time) + 1) * tick_time)
        if not self._host.extra_time(None, 0, math.inf):
            self._apply(Ticked(self._at()))

    def time_up(self) -> None:
        self._apply(TimeUp(self._at()))

    def _catch_up(self) -> None:
        """Store and show what transient actions have done lately."""
        self._recorder.flush()
        self.news.append(ViewChanged())

    def _alarm(self, work: Callable[[], None], is_deadline: bool = True) -> Alarm:
        return Alarm(self._time, lambda: self._host.transact(work), is_deadline)

    def _at(self) -> int:
        return _milliseconds(self._time.now() - self._began)


def step_of(entry: Entry, number: int | None, position: Position) -> Step:
    return Step(entry, number, position.on_turn, position.outcome is not None)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 0.5)
