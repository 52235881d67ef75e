"""Runs one rule on a position: an action or a hook, to its end or to where it waits."""

from collections.abc import Callable
from functools import partial
from inspect import iscoroutine
from typing import Any

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Called, Timer
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.position import Position
from gameserver.framework.rules.ranking import Ending
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.rules.turn import Table, Turn
from gameserver.framework.rules.waiting import Interrupted, Wait


def begin(position: Position) -> None:
    position.seat_everyone()
    position.on_turn = (0,) if position.game.pace == "turns" else position.playing
    position.step = -1
    table = Table(position, position.playing)
    result = guard.run_refusable(position.game.setup, (table,))
    if not _waits(position, result, table, partial(position.settle, table), is_refusable=True):
        position.settle(table)
        if position.outcome is not None:
            raise RuleError("setup ended the match before it began")
    position.turns = 0


def act(
    position: Position,
    seat: int,
    spec: ActionSpec,
    arguments: dict[str, Any],
    transient: bool,
    ms: int,
) -> bool:
    """Run an action, and say whether it ended the seat's turn, as a wait does."""
    turn = _turn(position, seat)
    if transient or not position.has_begun:
        _act_aside(position, turn, spec, arguments)
        return True
    result = guard.run_refusable(spec.rule, (position.game, turn), arguments)
    position.timeouts = 0
    may_wait = result is not None or turn.request is not None
    if may_wait and _waits(position, result, turn, partial(_acted, position, turn, spec), True, ms):
        return True
    turns, is_done = position.turns, _acted(position, turn, spec, ms)
    if turn.is_undoable and turn.generator is None and not is_done:
        position.undo_seat = seat if position.turns == turns and seat in position.on_turn else -1
    return is_done


def try_out(position: Position, seat: int, spec: ActionSpec, arguments: dict[str, Any]) -> None:
    """Run an action only for as long as it may be refused. That changes the state, and no mark."""
    turn = _turn(position, seat)
    result = guard.run_refusable(spec.rule, (position.game, turn), arguments)
    if result is not None:
        spare = position.with_game(position.game)
        if _waits(spare, result, turn, _ignore, True) and spare.wait is not None:
            spare.wait.drop()


def _ignore(_ms: int) -> None:
    pass


def _acted(position: Position, turn: Turn, spec: ActionSpec, ms: int) -> bool:
    seat = turn.seat
    is_kept = turn.is_kept and turn.next_seats is None and seat in turn.playing
    is_done = not is_kept and not spec.is_off_turn
    position.settle(turn, ms, seat if is_done else None, is_shown=spec.is_public)
    return is_done or position.outcome is not None


def arrive(position: Position, seat: int) -> None:
    """A new seat, or one that an earlier player has left."""
    _check_not_waiting(position)
    if seat > position.seat_count or seat in position.playing:
        raise IllegalMove(f"Seat {seat} is not free.")
    position.seat_count = max(position.seat_count, seat + 1)
    position.playing = tuple(sorted((*position.playing, seat)))
    position.dropped = tuple(each for each in position.dropped if each != seat)
    if position.banks:
        position.banks = (
            *position.banks[:seat],
            position.full_bank(seat),
            *position.banks[seat + 1 :],
        )
    turn = _turn(position, seat)
    result = guard.run_refusable(position.game.on_join, (turn,))
    _after_hook(position, result, turn, partial(position.settle, turn), is_refusable=True)


def depart(position: Position, seat: int, cause: Reason) -> None:
    if position.wait is not None:
        _depart_from(position, position.wait, seat, cause)
        return
    position.drop(seat)
    turn = _turn(position, seat)
    turn.eliminate(seat)
    result = guard.run(position.game.on_leave, turn)
    _after_hook(position, result, turn, partial(position.settle, turn, cause=cause))


def time_out(position: Position, seat: int, ms: int) -> None:
    if seat not in position.on_turn:
        raise IllegalMove("That seat's clock is not running.")
    position.timeouts += 1
    if (wait := position.wait) is not None:
        _take_answer(position, wait, seat, ms, partial(_default_for, position, wait, seat))
        position.refill_bank(seat)
    else:
        turn = _turn(position, seat)
        result = guard.run(position.game.on_timeout, turn)
        _after_hook(position, result, turn, partial(_timed_out, position, turn), ms=ms)


def _timed_out(position: Position, turn: Turn, ms: int) -> None:
    if turn.is_dropping_out:
        position.take_events(turn)
        depart(position, turn.seat, Reason.TIMEOUT)
    else:
        position.settle(turn, ms, turn.seat)
        position.refill_bank(turn.seat)


def fire(position: Position, name: str, ms: int) -> None:
    _check_not_waiting(position)
    others = tuple(each for each in position.timers if each.name != name)
    if len(others) == len(position.timers):
        raise IllegalMove("No such timer is set.")
    position.timers = others
    table = Table(position, position.playing)
    result = guard.run(position.game.on_timer, table, name)
    _after_hook(position, result, table, partial(position.settle, table), ms=ms)


def tick(position: Position) -> None:
    _check_not_waiting(position)
    position.last_tick = position.now
    table = Table(position, position.playing)
    _after_hook(
        position, guard.run(position.game.on_tick, table), table, partial(position.settle, table)
    )


def time_up(position: Position) -> None:
    _check_not_waiting(position)
    table = Table(position, position.playing)
    result = guard.run(position.game.on_time_up, table)
    _after_hook(position, result, table, partial(_run_out, position, table))


def _run_out(position: Position, table: Table, _ms: int) -> None:
    table.ending = table.ending or Ending(Reason.TIME_UP, "draw", table.playing)
    position.settle(table)


def _after_hook(
    position: Position,
    result: object,
    table: Table,
    finish: Callable[[int], object],
    is_refusable: bool = False,
    ms: int = 0,
) -> None:
    if not _waits(position, result, table, finish, is_refusable, ms):
        finish(ms)


def _act_aside(position: Position, turn: Turn, spec: ActionSpec, arguments: dict[str, Any]) -> None:
    """A transient action, or one before the match."""
    turn.is_transient = True
    guard.run_refusable(spec.rule, (position.game, turn), arguments)
    guard.run(turn.check_awaited, None)
    position.take_events(turn)
    steers = turn.ending or turn.is_kept or turn.playing != position.playing
    if steers or turn.next_seats is not None or turn.timers is not None:
        raise RuleError(f"{spec.name} is transient or early, so it cannot steer play")
    if position.has_begun:
        position.transient_draws += int(turn.generator is not None)
    elif position.edition > 1:
        position.step += 1
    position.sort_sets()


def _turn(position: Position, seat: int) -> Turn:
    turn = Turn(position, position.playing)
    turn.seat = seat
    return turn


# Rules that wait


def answer(position: Position, seat: int, value: object, ms: int) -> None:
    wait, position.timeouts = position.wait, 0
    assert wait is not None
    _take_answer(position, wait, seat, ms, partial(wait.answer, seat, value))


def take_result(position: Position, called: Called) -> None:
    if (wait := position.wait) is None or wait.call is None:
        raise IllegalMove("No rule is waiting for a call.")
    position.calls, position.is_private = position.calls + 1, True
    _return_to_turn(position, wait)
    wait.go_on_with(called)
    _follow(position, wait)


def _waits(
    position: Position,
    result: Any,
    table: Table,
    finish: Callable[[int], object],
    is_refusable: bool,
    ms: int = 0,
) -> bool:
    """Whether the rule that gave this result has stopped at an await. If so, it is left to
    `finish` later, and the clocks of the seats that are on turn stand still until then."""
    if not iscoroutine(result):
        guard.run(table.check_awaited, None)
        return False
    # During `setup` no turn has begun. Later, one who acts out of turn pays as if it were on turn.
    on_turn = position.on_turn if position.step >= 0 else ()
    owners = (*on_turn, table.seat) if isinstance(table, Turn) else on_turn
    turn = Interrupted(position.playing, position.on_turn, position.is_turn_secret, owners)
    wait = Wait(result, table, finish, turn)
    wait.begin(is_refusable)
    if wait.is_over:
        return False
    position.spend(on_turn, ms or position.now - position.turn_began)
    _follow(position, wait)
    return True


def _take_answer(
    position: Position, wait: Wait, seat: int, ms: int, give: Callable[[], None]
) -> None:
    if seat in wait.turn.owners:
        position.spend((seat,), ms)
    elif position.banks and not position.is_turn_secret:
        position.charge([seat], ms, None, ())
    is_last = len(wait.asked) == 1
    if is_last:
        _return_to_turn(position, wait)
    give()
    if is_last or wait.is_dropped:
        _follow(position, wait)
    else:
        position.on_turn = tuple(wait.asked)


def _default_for(position: Position, wait: Wait, seat: int) -> None:
    """A seat that has run out of time drops out, if the rule cannot go on without its answer."""
    wait.answer_for(seat)
    if wait.is_dropped and seat in wait.table.playing:
        position.drop(seat)
        wait.leavers.append((seat, Reason.TIMEOUT))
        wait.table.eliminate(seat)


def _depart_from(position: Position, wait: Wait, seat: int, cause: Reason) -> None:
    table = wait.table
    is_decided = table.playing != wait.turn.playing and position.last_standing(table.playing, cause)
    if table.ending is None and not is_decided:  # or it has only left a match that it has won
        position.drop(seat)
    wait.leavers.append((seat, cause))
    table.eliminate(seat)
    position.playing = table.playing
    if seat in wait.asked:
        _take_answer(position, wait, seat, 0, partial(wait.answer_for, seat))
    if position.wait is wait and _is_in_vain(position, wait):
        _return_to_turn(position, wait)
        _follow(position, wait)


def _return_to_turn(position: Position, wait: Wait) -> None:
    """The timers have stood still meanwhile."""
    turn, table, waited = wait.turn, wait.table, position.now - position.turn_began
    position.playing, position.on_turn = turn.playing, turn.on_turn
    position.is_turn_secret, position.timers = turn.is_secret, _later(position.timers, waited)
    if table.timers is not None:
        table.timers = _later(table.timers, waited)


def _later(timers: tuple[Timer, ...], ms: int) -> tuple[Timer, ...]:
    return tuple([Timer(each.name, each.due + ms, each.is_public) for each in timers])


def _follow(position: Position, wait: Wait) -> None:
    """The rule has come to an await, or to its end. Either way, a new clock begins."""
    if _is_in_vain(position, wait):
        wait.drop()
    table = wait.table
    position.turns, position.turn_began, position.undo_seat = position.turns + 1, position.now, -1
    if wait.is_over:
        _finish(position, wait)
        return
    position.take_events(table)
    position.used_chance = position.used_chance or table.generator is not None
    position.wait, position.playing, position.on_turn = wait, table.playing, tuple(wait.asked)
    is_public = wait.questions is not None and wait.questions.is_public
    position.is_turn_secret = not is_public and position.has_secrets


def _is_in_vain(position: Position, wait: Wait) -> bool:
    """Whether those who have left have ended the match, so that nobody need answer."""
    if not (wait.asked and wait.leavers) or wait.table.ending is not None:
        return False
    return position.last_standing(wait.table.playing, wait.leavers[-1][1]) is not None


def _finish(position: Position, wait: Wait) -> None:
    """All goes as if those who left meanwhile had left just after the rule."""
    position.wait, table = None, wait.table
    _return_to_turn(position, wait)
    if wait.is_dropped and position.step < 0:  # no rule can be run on half a set-up
        cause = wait.leavers[-1][1] if wait.leavers else None
        position.playing = table.playing
        position.end(
            position.last_standing(table.playing, cause) or Ending(Reason.ABANDONED, "loss")
        )
        return
    table.playing = tuple(sorted([*table.playing, *[seat for seat, _ in wait.leavers]]))
    wait.finish(0)
    for seat, cause in wait.leavers:
        if position.outcome is None and seat in position.playing:
            depart(position, seat, cause)
        else:
            position.playing = tuple([each for each in position.playing if each != seat])


def _check_not_waiting(position: Position) -> None:
    if position.wait is not None:
        raise IllegalMove("The game is waiting for an answer. Try again in a moment.")
