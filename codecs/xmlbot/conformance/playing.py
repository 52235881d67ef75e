"""Cases about moves and endings. Paper soccer's rules, all D, stand under XB-7 and XB-9."""

import re
from itertools import zip_longest

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    NORTH,
    NORTHEAST,
    NORTHWEST,
    SOUTH,
    SOUTHEAST,
    SOUTHWEST,
    WEST,
    Bot,
    Run,
    after_one_move,
    another_game,
    compass,
    game,
    opponent_for,
    play,
    player,
    rematch,
    run_straight,
    score,
)
from gameserver.codecs.xmlbot.conformance.pitch import MEASURES
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import GameOver, Move
from gameserver.framework.conformance import (
    TEXT,
    Blocked,
    Mismatch,
    Skip,
    Such,
    check,
    like,
    other_than,
)

Turns = list[list[int]]

NEAR_SIDE = [[NORTH]] * 3
NEAR_GOAL = [[EAST]] * 4
NEAR_START = [[NORTH], [SOUTHEAST]]


@case("XB-7.2", "An illegal move is refused, goes to nobody and changes nothing")
def _(t: Run) -> None:
    """The first game shows the invariants how the server answers where it has refused nothing."""
    with t.setting_up():
        play(*another_game(t), [[EAST], [NORTH]])
    mover, waiter, _illegal = after_one_move(t)
    mover.is_refused(mover.turn(WEST, NORTH))
    mover.is_refused(mover.turn(NORTH, SOUTH, EAST))
    mover.plays(waiter, NORTH)


def on_usual_pitch(t: Run, before: Turns) -> tuple[Bot, Bot]:
    starter, follower = game(t)
    if starter.params.map != MEASURES or t.choice("goals") != "x":
        raise Skip("It needs the usual pitch, 10 by 8 with goals of 2 at the left and right.")
    with t.setting_up():
        return play(starter, follower, before)


@case.each(
    {
        "XB-7.6": ("A turn goes on from a visited point", NEAR_START, [WEST, WEST]),
        "XB-7.7": ("A turn goes on from the border", NEAR_SIDE, [NORTH, SOUTHEAST]),
        "XB-7.8": ("Diagonals may cross", [[NORTHEAST], [SOUTH]], [NORTHWEST]),
        "XB-7.9": ("The centre of a goal's mouth is an ordinary point", NEAR_GOAL, [EAST]),
    },
    "D",
)
def _(t: Run, before: Turns, turn: list[int]) -> None:
    play(*on_usual_pitch(t, before), [turn])


@case.each(
    {
        "XB-7.10": ("A turn cannot stop on a visited point", NEAR_START, [WEST]),
        "XB-7.11": ("A turn cannot stop on the border", NEAR_SIDE, [NORTH]),
        "XB-7.12": ("A turn cannot stop on a post", NEAR_GOAL, [NORTHEAST]),
        "XB-7.13": ("A turn cannot go on from a fresh point", [], [NORTH, NORTH]),
        "XB-7.14": ("No step runs along the border", NEAR_SIDE, [NORTH, EAST, SOUTH]),
        "XB-7.15": ("No step leaves the pitch", NEAR_SIDE, [NORTH, NORTH]),
        "XB-7.16": ("No step runs along the net", NEAR_GOAL, [NORTHEAST, EAST]),
        "XB-7.17": ("A turn cannot be empty", [], []),
    },
    "D",
)
def _(t: Run, before: Turns, turn: list[int]) -> None:
    mover, waiter = on_usual_pitch(t, before)
    mover.is_refused(mover.turn(*turn))
    mover.plays(waiter, SOUTHWEST)


@case("XB-7.18", "A number that is no direction is refused", "D")
def _(t: Run) -> None:
    starter, follower = game(t)
    starter.is_refused(Move("1", (max(t.options.directions) + 1,)))
    starter.is_refused(Move("1", (min(t.options.directions) - 1,)))
    starter.plays(follower, EAST)


@case("XB-7.19", "A turn is refused as a whole, and the refusal names the step", "D")
def _(t: Run) -> None:
    mover, waiter = on_usual_pitch(t, NEAR_SIDE)
    reason = mover.is_refused(mover.turn(NORTH, WEST, SOUTH)).refusal
    check("the reason", reason, Such("about step 2", re.compile(r"\b2\b|second").search))
    mover.plays(waiter, NORTH, SOUTHEAST)


@case("XB-9.3", "After game-over the server closes both connections")
def _(t: Run) -> None:
    players = game(t)
    score(t, *players)
    for bot in players:
        bot.expect_close(allowing=like(GameOver))


@case("XB-9.4", "A goal wins for the player who attacks that side, whoever has kicked it")
def _(t: Run) -> None:
    def winning_side(serial: int, toward: int, aside: Turns) -> int:
        with t.setting_up():
            players = play(*another_game(t, serial), aside)
        return score(t, *players, toward).params.side

    t.claim_lobby(to_the_end=True)
    east = [winning_side(1, EAST, []), winning_side(2, EAST, [[NORTH], [SOUTHEAST]])]
    west = [winning_side(3, WEST, []), winning_side(4, WEST, [[NORTH], [SOUTHWEST]])]
    check("the sides that win in one goal, by either kicker", east, [east[0]] * 2)
    check("the sides that win in the other goal", west, [-east[0]] * 2)
    number = compass(t)[EAST]
    if t.options.goals == "y":  # which points up in some programs, and down in others
        t.found(f"Side {east[0]} wins in the goal that direction {number} leads to.")
    elif east[0] < 0 and t.is_given("directions"):
        raise Mismatch(f"side 1 wins in the goal at +x, in direction {number}", "side -1")
    elif east[0] < 0:
        mirrored = ",".join(str(compass(t)[-n]) for n in range(8))
        raise Blocked(
            f"Side -1 wins in the goal that direction {number} leads to. Either the defender "
            f"wins, or the directions are {mirrored}. Say what they are with -o directions=…"
        )


@case("XB-9.9", "The goals are at the left and right", "D")
def _(t: Run) -> None:
    turns, has_scored = run_straight(*game(t), t.choice("directions")[EAST])
    check(f"the end of the game after {turns} turns toward +x", has_scored, True)


@case.each(
    {
        "XB-9.6": ("The net is entered aslant from the mouth", [[EAST]] * 5, [SOUTHEAST]),
        "XB-9.7": ("The net is entered from a post", NEAR_GOAL, [NORTHEAST, SOUTHEAST]),
    },
    "D",
)
def _(t: Run, before: Turns, shot: list[int]) -> None:
    mover, waiter = on_usual_pitch(t, before)
    mover.is_accepted(mover.turn(*shot))
    waiter.hears_winner(mover if mover.params.side == 1 else waiter)


@case("XB-9.8", "A player who moves into a corner loses", "D")
def _(t: Run) -> None:
    mover, waiter = on_usual_pitch(t, [[EAST], *[[NORTHEAST]] * 3])
    mover.is_accepted(mover.turn(NORTHEAST))
    waiter.hears_winner(waiter)


@case("XB-15.1", "A player who disconnects loses, on turn or not")
def _(t: Run) -> None:
    for leaver, gather in enumerate((game, rematch)):
        players = gather(t)
        players[leaver].hang_up()
        players[1 - leaver].hears_winner(players[1 - leaver])
        players[1 - leaver].expect_close()


@case("XB-15.2", "A player who is closed for three bad messages loses")
def _(t: Run) -> None:
    mover, waiter, illegal = after_one_move(t)
    mover.send(illegal, illegal, illegal)
    waiter.hears_winner(waiter)


@case("XB-15.3", "A player who is closed for an unexpected message loses")
def _(t: Run) -> None:
    starter, follower = game(t)
    follower.send(follower.turn(EAST))
    starter.hears_winner(starter)


@case("XB-21.1", "game-over has a reason, which tells a goal from a lost connection")
def _(t: Run) -> None:
    starter, follower = game(t)
    score(t, starter, follower)
    goal = next(each for each in starter.heard if isinstance(each, GameOver))
    check("game-over", goal, like(GameOver, reason=TEXT))
    starter, follower = rematch(t)
    follower.hang_up()
    starter.expect(like(GameOver, reason=other_than(None, goal.reason)))


@case("XB-21.2", "After a draw, game-over has no name")
def _(t: Run) -> None:
    players = game(t, game="gomoku")
    size = players[0].params.map.get("width", 15)
    *moves, last = drawn_board(size)
    with t.setting_up():
        for number, point in enumerate(moves):
            players[number % 2].passes(players[1 - number % 2], Move("1", point))
        players[len(moves) % 2].is_accepted(Move("1", last))
    for bot in players:
        bot.expect(like(GameOver, winner=None, reason=TEXT))


def drawn_board(size: int) -> list[tuple[int, int]]:
    """Every cell, in an order that never puts three in a line."""
    cells = [(x, y) for y in range(size) for x in range(size)]
    black, white = ([(x, y) for x, y in cells if (x // 2 + y) % 2 == side] for side in (0, 1))
    return [cell for pair in zip_longest(black, white) for cell in pair if cell]


@case("XB-24.1", "In Gomoku, map gives the board's size, and a move is x then y")
def _(t: Run) -> None:
    ada = player(t)
    ada.sit(game="gomoku")
    black, white = opponent_for(t, ada, game="gomoku")
    size = Such("5 or more", lambda size: size >= 5)
    check("the map", black.params.map, {"width": size, "height": size})
    for x in range(4):
        black.passes(white, Move("1", (x, 0)))
        white.passes(black, Move("1", (x, 1)))
    black.is_accepted(Move("1", (4, 0)))
    white.hears_winner(black)


@case("XB-24.2", "Too few or too many values for the turn's actions are refused")
def _(t: Run) -> None:
    black, white = game(t, game="gomoku")
    black.is_refused(Move("1", (1,)))
    black.is_refused(Move("1", (1, 1, 2, 2)))
    black.passes(white, Move("1", (1, 1)))
