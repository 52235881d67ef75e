"""Cases about a game, from getting ready to its end. Gomoku's rules stand under GJ-21 to GJ-23."""

from itertools import zip_longest
from time import monotonic

from gameserver.codecs.gomokujson.conformance.invariants import DIGITS
from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    Point,
    Run,
    catch_up,
    colours,
    game,
    next_game,
    play,
    room,
    seconds_of,
    start,
    stones,
)
from gameserver.framework.conformance import Skip, Such, check, in_any_order

ROW = [(x, 3) for x in range(1, 6)]
BEFORE_THE_START = ("prepare", "countdown", "onlineInfo")


def alternately(black: list[Point], white: list[Point]) -> list[Point]:
    return [point for pair in zip_longest(black, white) for point in pair if point]


def completing(line: list[Point]) -> list[Point]:
    """A game in which the starter makes this line, and the other never gets two in one."""
    return alternately(line, [(1 + 2 * (n % 4), 7 + 2 * (n // 4)) for n in range(len(line) - 1)])


def needs_countdown(t: Run) -> None:
    if not t.options.countdown:
        raise Skip("It needs a server that counts down.")


@case("GJ-21.1", "The other player gets prepare, and no game starts with only one ready")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.do("prepare")
    ada.gets("prepare", **bo.who)
    ada.record()
    countdown = ada.poll(0, {"action": "countdown"})
    seconds = seconds_of(countdown) + 1 if countdown else 0
    check("the start of a game", ada.poll(seconds, {"action": "startGame"}), None)


@case("GJ-21.2", "With both ready, both get startGame")
def _(t: Run) -> None:
    start(*room(t))


@case("GJ-21.3", "The room hears each prepare, and one countdown a second", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    for each in (bo, ada):
        began = monotonic()
        each.do("prepare")
        bo.next_is("prepare", **each.who)
    for passed, second in enumerate(range(t.options.countdown, 0, -1)):
        bo.expect({"action": "countdown", "second": str(second)}, began + passed)
    bo.expect({"action": "startGame"}, began + t.options.countdown)


@case("GJ-21.4", "chessType, chessboard and playUser follow, and the owner has black", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    with t.setting_up():
        start(ada, bo)
    for each, colour in (ada, "0"), (bo, "1"):
        each.ignored = Such("news from before", lambda it: it["action"] in BEFORE_THE_START)
        each.next_is("chessType", type=colour)
        each.next_is("chessboard", info=stones(t))
        each.next_is("playUser", **ada.who)


@case("GJ-21.5", "A second prepare changes nothing", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.send({"action": "prepare"}, {"action": "prepare"}, {"action": "sendMsg", "msg": "Ready"})
    ada.next_is("prepare", **bo.who)
    ada.next_is("msg")
    ada.do("prepare")
    ada.find({"action": "startGame"}, extra=t.options.countdown)


@case("GJ-21.6", "The countdown is called off if a player leaves", "D")
def _(t: Run) -> None:
    needs_countdown(t)
    ada, bo = room(t)
    with t.setting_up():
        ada.do("prepare")
        bo.gets("prepare")
        bo.send({"action": "prepare"}, {"action": "exitRoom"})
        ada.gets("countdown")
        ada.gets("refreshRoom")
    ada.forget()
    ada.expect_silence(t.options.countdown + 0.5)


@case("GJ-22.1", "The opponent gets drop, and a playUser that names it")
def _(t: Run) -> None:
    black, white = game(t)
    black.drop(3, 8)
    white.gets("drop", step=DIGITS, **black.who, x="3", y="8")
    white.gets("playUser", **white.who)


@case("GJ-22.2", "Both get drop and then playUser, and step counts the moves", "D")
def _(t: Run) -> None:
    players, last = game(t), t.options.size - 1
    for step, (x, y) in enumerate([(0, 0), (last, last), (0, last)], 1):
        mover, waiter = players[1 - step % 2], players[step % 2]
        mover.drop(x, y)
        for each in players:
            each.next_is("drop", step=str(step), **mover.who, x=str(x), y=str(y))
            each.next_is("playUser", **waiter.who)


@case("GJ-22.3", "No playUser follows the last move")
def _(t: Run) -> None:
    *moves, last = completing(ROW)
    black, _white = game(t, *moves)
    black.drop(*last)
    with t.setting_up(), t.judging("GJ-23"):
        black.gets("chessEnd")
    black.record()
    check("playUser", [each for each in black.forget() if each["action"] == "playUser"], [])


@case.each(
    {
        "GJ-23.1": ("After five in a row, each gets chessEnd with its own result", ROW),
        "GJ-23.2": ("Five in a column win", [(1, y) for y in range(1, 6)]),
        "GJ-23.3": ("Five on a diagonal win", [(n, n) for n in range(1, 6)]),
        "GJ-23.4": ("Five on the other diagonal win", [(6 - n, n) for n in range(1, 6)]),
    }
)
@case.each({"GJ-23.5": ("Six in a row win", [(x, 3) for x in (1, 2, 3, 5, 6, 4)])}, "D")
def _(t: Run, line: list[Point]) -> None:
    *moves, last = completing(line)
    black, white = game(t, *moves)
    black.drop(*last)
    black.gets("chessEnd", isWin="true")
    white.gets("chessEnd", isWin="false")


@case("GJ-23.6", "A full board is a draw", "D")
def _(t: Run) -> None:
    cells = [(x, y) for y in range(t.options.size) for x in range(t.options.size)]
    black, white = ([(x, y) for x, y in cells if (x // 2 + y) % 2 == side] for side in (0, 1))
    *moves, last = alternately(black, white)
    players = game(t, *moves)
    players[len(moves) % 2].drop(*last)
    for each in players:
        each.gets("chessEnd", isWin="false", isDraw="true")


@case("GJ-23.7", "The room stays with nobody ready, and colours alternate", "D")
def _(t: Run) -> None:
    black, white = game(t, (7, 7))
    with t.setting_up():
        black.do("concedeDefeat")
        white.gets("chessEnd")
        catch_up(black, white)
    white.do("prepare")
    white.next_is("prepare")
    white.hears_nothing()
    check("who begins next", next_game(t, black, white)[0].label, white.label)
    check("the board", white.board(), stones(t))


@case("GJ-23.8", "A player who runs out of move_time loses", "D")
def _(t: Run) -> None:
    t.takes(t.options.move_time)
    black, white = game(t)
    sent = monotonic()
    with t.setting_up():
        play([black], [(7, 7)])
    black.find({"action": "chessEnd", "isWin": "true"}, sent + t.options.move_time)
    white.gets("chessEnd", isWin="false")


@case("GJ-23.9", "refreshRoom follows chessEnd, and shows that nobody is ready", "D")
def _(t: Run) -> None:
    black, white = game(t)
    black.do("concedeDefeat")
    waiting = in_any_order(*({**each.who, "isPrepare": "false"} for each in (black, white)))
    for each in (black, white):
        each.next_is("userEnd")
        each.next_is("chessEnd")
        each.next_is("refreshRoom", users=waiting)


@case("GJ-24.1", "chessboard has 0 for empty, 1 for white and 2 for black")
def _(t: Run) -> None:
    players = game(t, (1, 2), (3, 4), (5, 6))
    first, second = colours(t, players)
    check("the stones", sorted(players[0].board().replace("0", "")), sorted([first, second, first]))


@case("GJ-24.2", "chessboard goes row by row", "D")
def _(t: Run) -> None:
    _black, white = game(t, (1, 2), (8, 0))
    check("the board", white.board(), stones(t, black=[(1, 2)], white=[(8, 0)]))


@case("GJ-25.1", "refreshLattice gives one cell's digit, as a number")
def _(t: Run) -> None:
    black, _white = players = game(t, (1, 2), (3, 4))
    cells = ("1", "2"), ("3", "4"), ("2", "1")
    for (x, y), digit in zip(cells, [*colours(t, players), "0"], strict=True):
        black.do("getChessboardXY", x=x, y=y)
        check("refreshLattice", black.gets("refreshLattice"), {"x": x, "y": y, "type": int(digit)})


@case("GJ-25.2", "A cell off the board gets 409", "D")
def _(t: Run) -> None:
    black, _white = game(t)
    for x in (-1, t.options.size):
        black.is_refused(409, "getChessboardXY", x=str(x), y="0")


@case("GJ-26.1", "chessType is 0 for one player and 1 for the other")
def _(t: Run) -> None:
    players = game(t)
    for each in players:
        each.do("getChessType")
    answers = [each.gets("chessType") for each in players]
    check("the answers", answers, in_any_order({"type": "0"}, {"type": "1"}))


@case("GJ-27.1", "The opponent gets userEnd, and chessEnd is a loss for who conceded")
def _(t: Run) -> None:
    black, white = game(t)
    black.do("concedeDefeat")
    white.gets("userEnd", **black.who)
    black.gets("chessEnd", isWin="false")
    white.gets("chessEnd", isWin="true")


@case("GJ-27.2", "Both get userEnd and then chessEnd, even out of turn", "D")
def _(t: Run) -> None:
    black, white = game(t)
    white.do("concedeDefeat")
    for each, result in (black, "true"), (white, "false"):
        each.next_is("userEnd", **white.who)
        each.next_is("chessEnd", isWin=result)
