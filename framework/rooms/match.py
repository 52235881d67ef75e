"""One play-through: it puts the referee on the clock and on the record."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace

from gameserver.framework.rooms.clock import TurnClock
from gameserver.framework.rooms.commands import Code, Play, Refuse
from gameserver.framework.rooms.events import Shown, Started
from gameserver.framework.rooms.players import Member, Player
from gameserver.framework.rooms.recorder import THINNING_TIME, Recorder
from gameserver.framework.rooms.snapshots import MatchInfo
from gameserver.framework.rooms.stage import Stage
from gameserver.framework.rooms.undo import UndoRequest, entries_to_undo
from gameserver.framework.rules import asking, guard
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
    visible_line,
)
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import OutOfTurn, Referee
from gameserver.framework.text import storable
from gameserver.framework.timing import Alarm
from gameserver.framework.values import JsonObject

# So that refusals cannot fill the disk, only the first few of each turn are recorded.
MAX_FAULTS = 5
MAX_FAULT_TEXT = 300


class Match:
    """The room ends it, once `outcome` is set. Any method may raise `RuleError`."""

    def __init__(
        self,
        stage: Stage,
        match: str,
        players: Sequence[Player],
        referee: Referee,
        options: JsonObject,
        past: Sequence[Entry] = (),
    ) -> None:
        dimensions, refereed = guard.run(asking.measures, referee.game)
        self.info = MatchInfo(match, tuple(players), options, dimensions, refereed)
        self.referee = referee
        self._is_realtime = referee.rules.is_realtime
        self.history = [] if self._is_realtime else list(past)
        self.clock = TurnClock(
            stage.services.time, stage.venue.settings, lambda: stage.transact(self._time_out)
        )
        self.verdict: Outcome | None = None  # an ending that does not come from the rules
        self.is_paused = True
        self._stage = stage
        self._now = stage.services.time.now
        self._last_at = past[-1].at if past else 0
        self._began = self._now() - self._last_at / 1000
        self._recorder = Recorder(stage, match, len(past))
        self._turns = -1
        self.answers: dict[Hashable, object] = {}
        """What has been worked out about the position, until it changes."""
        self._faults: dict[int, int] = {}
        self._undo: UndoRequest | None = None
        self._tick_time = referee.rules.tick_time
        self._match_time = stage.venue.settings.match_time or referee.rules.match_time
        self._ticker = stage.alarm(self._tick) if self._tick_time else None
        self._limit = stage.alarm(self._time_up) if self._match_time else None
        self._thinner: Alarm | None = None

    @property
    def outcome(self) -> Outcome | None:
        return self.verdict or self.referee.position.outcome

    @property
    def entries(self) -> int:
        return self._recorder.entries

    def begin(self, opening: Opening, by: Member | None, book: Sequence[Acted] = ()) -> None:
        """`book` is an opening that the referee has played already."""
        info, on_turn = self.info, self.referee.position.on_turn
        self._recorder.open(opening, info.refereed)
        for seat, player in enumerate(info.players):
            self._recorder.seat(seat, player)
        for entry in book:
            self._recorder.add(entry)
        self.history += book
        self._stage.show(
            self.referee,
            lambda seat, view: Started(info, by, on_turn, view, visible_line(book, seat)),
        )
        self._run_clocks(self.referee.position.playing)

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
        self._began = self._now() - self._last_at / 1000
        self._run_clocks(self.referee.position.on_turn, used)

    def close(self, outcome: Outcome) -> None:
        self.clock.cancel()
        for alarm in filter(None, (self._ticker, self._limit, self._thinner)):
            alarm.discard()
        if self._undo is not None:
            self._undo.close()
        self._recorder.close(outcome)

    def flush(self) -> None:
        self._recorder.flush()

    def play(self, member: Member, command: Play) -> Acted:
        seat = _seat(member)
        now = self._now()
        try:
            entry = self.referee.play(
                seat,
                command.actions,
                whole_turn=command.whole_turn,
                at=_milliseconds(now - self._began),
                ms=_milliseconds(self.clock.used(now)),
            )
        except OutOfTurn as untimely:
            self.fault(member, untimely.reason)
            raise
        except IllegalMove as refusal:
            action = next(iter(command.actions[refusal.step :]), None)
            self.fault(member, refusal.reason, refusal.step, self._well_formed(action))
            raise
        if entry.transient:
            self.answers.clear()
            self._recorder.add_transient(entry)
            self._stage.report(self.referee, entry, member)
            self._thinner = self._thinner or self._stage.alarm(self._catch_up, is_deadline=False)
            if self._thinner.due is None:
                self._thinner.at(now + THINNING_TIME)
        else:
            self._advance(entry, member)
        return entry

    def fault(
        self, member: Member, reason: str, step: int | None = None, action: Action | None = None
    ) -> None:
        seat, rules = _seat(member), self.referee.rules
        self._faults[seat] = self._faults.get(seat, 0) + 1
        if not rules.is_realtime and self._faults[seat] <= MAX_FAULTS:
            text = storable(reason, MAX_FAULT_TEXT)
            self._record(Faulted(self._at(), seat, text, step, action, rules.has_secrets), member)

    def admit(self, player: Player) -> Arrived:
        """Seat a latecomer, if the rules will. `greet` it once it is a member."""
        entry = Arrived(self._at(), len(self.info.players))
        self.referee.apply(entry)
        self.info = replace(self.info, players=(*self.info.players, player))
        self._recorder.seat(entry.seat, player)
        return entry

    def greet(self, member: Member, entry: Arrived) -> None:
        self._advance(entry, member)

    def is_playing(self, member: Member) -> bool:
        return self.outcome is None and member.seat in self.referee.position.playing

    def depart(self, member: Member, cause: Reason) -> None:
        if self.is_playing(member):
            self._apply(Departed(self._at(), _seat(member), cause), member)

    def ask_undo(self, member: Member) -> None:
        if self._undo is not None and self._undo.is_open:
            self._undo.answer(member, agree=True)
        else:
            count = entries_to_undo(self.referee, self.history, _seat(member))
            self._undo = UndoRequest(self._stage, member, lambda: self._take_back(member, count))

    def answer_undo(self, member: Member, agree: bool) -> None:
        if self._undo is None or not self._undo.is_open:
            raise Refuse(Code.CONFLICT, "Nobody is asking for an undo.")
        self._undo.answer(member, agree)

    def _take_back(self, asker: Member, count: int) -> None:
        entry = Undone(self._at(), _seat(asker), count)
        self.referee = self.referee.rewound([*self.history, entry])
        self._turns = -1
        self._advance(entry, asker)

    def _apply(self, entry: Entry, member: Member | None) -> None:
        self.referee.apply(entry)
        self._advance(entry, member)

    def _advance(self, entry: Entry, member: Member | None) -> None:
        self.answers.clear()
        if self._undo is not None:
            self._undo.decline()
        self._record(entry, member)
        position = self.referee.position
        if position.turns != self._turns and position.outcome is None:
            self._new_turn(position.on_turn)

    def _record(self, entry: Entry, member: Member | None) -> None:
        number = self._recorder.add(entry)
        self._last_at = entry.at
        if not self._is_realtime and type(entry) is not Ticked:
            self.history.append(entry)
        self._stage.report(self.referee, entry, member, number)

    def _run_clocks(self, must_confirm: tuple[int, ...], used: float = 0) -> None:
        self.is_paused = False
        if self._ticker and self._tick_time:
            self._ticker.after(self._tick_time)
        if self._limit and self._match_time:
            self._limit.at(self._began + self._match_time)
        self._new_turn(must_confirm, used)

    def _new_turn(self, must_confirm: tuple[int, ...], used: float = 0) -> None:
        self._turns = self.referee.position.turns
        self._faults.clear()
        if not self._is_realtime and not self.is_paused:
            unconfirmed = self._stage.roster.confirming(must_confirm)
            self._stage.outbox.post(self.clock.start, self.clock.reset(), unconfirmed, used)

    def _time_out(self) -> None:
        position, roster = self.referee.position, self._stage.roster
        late = [member for member in roster.members if member.seat in position.on_turn]
        overdue = self.clock.overdue()
        was_cut_off = self._stage.was_cut_off(late, self.clock.used(self._now()), overdue)
        if was_cut_off is None:
            self.clock.look_again()
        elif was_cut_off:
            self._new_turn(())
        else:
            self._drop_out(late)

    def _drop_out(self, late: list[Member]) -> None:
        position, roster = self.referee.position, self._stage.roster
        others = [m for m in roster.members if m.seat in position.playing and m not in late]
        is_anyone_there = any(member.present for member in roster.members)
        if not is_anyone_there or (len(late) > 1 and not others):
            self.verdict = Outcome(Reason.ABANDONED)
        for member in late:
            self.depart(member, Reason.TIMEOUT)

    def _tick(self) -> None:
        assert self._ticker is not None
        assert self._tick_time is not None
        # Aim at whole multiples, so that ticks do not drift. Those that are overdue are skipped.
        elapsed = self._now() - self._began
        self._ticker.at(self._began + (round(elapsed / self._tick_time) + 1) * self._tick_time)
        present = (member for member in self._stage.roster.members if member.present)
        if not self._stage.was_cut_off(present, 0, math.inf):
            self._apply(Ticked(self._at()), None)

    def _time_up(self) -> None:
        self._apply(TimeUp(self._at()), None)

    def _catch_up(self) -> None:
        """Store and show what transient actions have done lately."""
        self._recorder.flush()
        if self._stage.roster.sees_state:
            self._stage.show(self.referee, lambda _, view: Shown(view))

    def _well_formed(self, action: Action | None) -> Action | None:
        """The action if it fits its signature. What does not could be any size, and is not kept."""
        spec = action and self.referee.rules.actions.get(action.name)
        try:
            return spec.bind(action.args)[1] if action and spec else None
        except IllegalMove:
            return None

    def _at(self) -> int:
        return _milliseconds(self._now() - self._began)


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 0.5)


def _seat(member: Member) -> int:
    assert member.seat is not None, "every member of a room has a seat while its match runs"
    return member.seat
