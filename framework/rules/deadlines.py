"""What the passing of time does next to a position. Tests and `check` step from one to the next."""

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Departed, Entry, Ticked, TimedOut, TimerFired, TimeUp
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.position import Position


def timer_entry(rules: Rules, position: Position, at: int, ms: int) -> TimerFired:
    """For the timer that is due first."""
    timer = position.timers[0]
    is_hidden = rules.has_secrets and not timer.is_public
    return TimerFired(at, timer.name, 0 if position.is_turn_secret else ms, is_hidden)


def timeout_entry(rules: Rules, position: Position, seat: int, at: int, ms: int) -> Entry:
    if not rules.handles_timeouts:
        return Departed(at, seat, Reason.TIMEOUT, ms=0 if position.is_turn_secret else ms)
    return TimedOut(at, seat, ms, position.is_turn_secret)


def next_deadline(rules: Rules, position: Position, *, limits: bool = True) -> Entry | None:
    """The next timer or tick. With `limits`, a clock or the match's time may run out first."""
    due: list[Entry] = []
    now, began = position.now, position.turn_began
    if position.timers:
        at = max(now, position.timers[0].due)
        due.append(timer_entry(rules, position, at, at - began))
    if rules.tick_time:
        ticks = round(position.last_tick / 1000 / rules.tick_time) + 1
        due.append(Ticked(max(now, round(ticks * rules.tick_time * 1000))))
    if limits and rules.match_time:
        due.append(TimeUp(max(now, round(rules.match_time * 1000))))
    if limits and position.on_turn and not rules.is_realtime:
        seat = min(position.on_turn, key=position.allowance)
        at = max(now, began + round(position.allowance(seat) * 1000))
        due.append(timeout_entry(rules, position, seat, at, at - began))
    return min(due, key=lambda entry: entry.at, default=None)
