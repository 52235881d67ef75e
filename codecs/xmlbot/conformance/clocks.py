"""Cases about time. Their bounds come from the kit's own readings, so a slow link breaks none."""

import re
from time import monotonic
from typing import cast

from gameserver.codecs.xmlbot.conformance.bots import EAST, NORTH, WEST, Bot, Run, game, observer
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Log, Move
from gameserver.framework.conformance import Such, check, like

THOUGHT = 0.6
_TIME = re.compile(r"(\d+):([0-5]\d\.\d\d)")


def move_time(t: Run) -> float:
    return t.options.move_time or 30


def ack_grace(t: Run) -> float:
    return min(move_time(t) / 10, 1) if t.options.ack_grace is None else t.options.ack_grace


def between(least: float, most: float) -> Such:
    low, high = round(1000 * least), round(1000 * most) + 20
    return Such(f"{low} to {high} ms", lambda ms: ms is not None and low <= ms <= high)


def unconfirmed_move(t: Run, starter: Bot, follower: Bot) -> float:
    """Gives a time before the server can have sent it on."""
    sent = monotonic()
    with t.setting_up():
        starter.is_accepted(starter.turn(EAST))
        follower.expect(like(Move))
    return sent


def thinking_time(t: Run, starter: Bot, follower: Bot) -> int | None:
    """The follower replies now. Gives the `ms` that it is charged."""
    with t.setting_up():
        follower.plays(starter, NORTH)
        log = Bot(t, "Eye").watches(starter, follower)
        check("the log's last entry", log.entries[-1:], [like(Move)])
        return cast(Move, log.entries[-1]).ms


@case("XB-8.1", "A clock starts when the confirmation of the opponent's move arrives")
def _(t: Run) -> None:
    t.takes(t.need("move_time"))
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    t.sleep(delay := ack_grace(t) / 2)
    follower.confirm()
    starter.expect(like(GameOver), sent + delay + move_time(t))


@case("XB-8.2", "The starter's first clock starts when both have confirmed params")
def _(t: Run) -> None:
    t.takes(t.need("move_time"))
    starter, follower = game(t, confirm=False)
    starter.confirm()
    t.sleep(delay := ack_grace(t) / 2)
    follower.confirm()
    seated = max(starter.opened_at, follower.opened_at)
    follower.expect(like(GameOver), seated + delay + move_time(t))


@case("XB-8.3", "A clock stops when the move arrives")
def _(t: Run) -> None:
    t.takes(t.need("move_time"))
    starter, follower = game(t)
    t.sleep(move_time(t) / 10)
    sent = unconfirmed_move(t, starter, follower)
    follower.confirm()
    starter.hears_winner(starter, sent + move_time(t))


@case("XB-8.4", "The time before a prompt confirmation is not charged", "X")
def _(t: Run) -> None:
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    t.sleep(delay := min(THOUGHT, ack_grace(t) / 2))
    follower.confirm()
    check("ms", thinking_time(t, starter, follower), between(0, monotonic() - sent - delay))


@case("XB-15.5", "A player who runs out of move_time loses, and both hear so")
def _(t: Run) -> None:
    t.takes(move_time(t))
    starter, follower = game(t)
    for bot in (follower, starter):
        bot.hears_winner(follower, follower.opened_at + move_time(t))
        bot.expect_close()


@case("XB-16.1", "A player who never confirms runs out of time all the same")
def _(t: Run) -> None:
    t.takes(move_time(t))
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    starter.hears_winner(starter, sent + ack_grace(t) + move_time(t))


@case("XB-16.2", "The clock runs on through a refusal")
def _(t: Run) -> None:
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    with t.setting_up():
        follower.confirm()
        follower.is_refused(follower.turn(WEST))
        t.sleep(THOUGHT)
        follower.is_refused(follower.turn(WEST))
    check("ms", thinking_time(t, starter, follower), between(THOUGHT / 2, monotonic() - sent))


@case("XB-16.3", "With no confirmation, the clock starts after ack_grace")
def _(t: Run) -> None:
    t.takes(grace := ack_grace(t))
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    t.sleep(grace + 2 * THOUGHT)
    ms = thinking_time(t, starter, follower)
    check("ms", ms, between(THOUGHT / 2, monotonic() - sent - grace))


@case("XB-16.4", "A move is accepted though no confirmation came first")
def _(t: Run) -> None:
    starter, follower = game(t)
    unconfirmed_move(t, starter, follower)
    follower.plays(starter, NORTH)


@case("XB-16.5", "The starter may move before the opponent has confirmed params")
def _(t: Run) -> None:
    starter, follower = game(t, confirm=False)
    starter.confirm()
    starter.plays(follower, EAST)


@case("XB-16.6", "A client's refusal counts as a receipt")
def _(t: Run) -> None:
    starter, follower = game(t)
    sent = unconfirmed_move(t, starter, follower)
    follower.send(Confirmation("1", "I do not like that move."))
    follower.is_refused(follower.turn(WEST))  # so the receipt has been read
    t.sleep(THOUGHT)
    check("ms", thinking_time(t, starter, follower), between(THOUGHT / 2, monotonic() - sent))


@case("XB-20.1", "time is minutes:seconds.hundredths since the game began")
def _(t: Run) -> None:
    starter, follower = game(t)
    t.sleep(THOUGHT)
    with t.setting_up():
        starter.plays(follower, EAST)
        follower.plays(starter, NORTH)
        log = Bot(t, "Eye").watches(starter, follower)
    span = between(THOUGHT / 2, monotonic() - follower.opened_at)

    def fits(text: str | None) -> object:
        parts = _TIME.fullmatch(text or "")
        return parts and span.test(1000 * (60 * int(parts[1]) + float(parts[2])))

    timed = like(Move, time=Such(f"{span.description}, as m:ss.hh", fits))
    check("the log", log, like(Log, entries=[timed, timed]))


@case("XB-21.3", "A live move and a logged one have ms, the thinking time")
def _(t: Run) -> None:
    starter, follower = game(t)
    eye = observer(t, starter, follower)
    t.sleep(THOUGHT)
    with t.setting_up():
        starter.plays(follower, EAST)
    live = eye.expect(like(Move, ms=between(THOUGHT / 2, monotonic() - follower.opened_at)))
    log = Bot(t, "Late").watches(starter, follower)
    check("the log", log, like(Log, entries=[like(Move, ms=live.ms)]))
