"""Cases about observers."""

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    NORTH,
    Bot,
    Run,
    after_one_move,
    game,
    lister,
    news_of,
    observer,
    opponent_for,
    rematch,
    score,
    waiting,
)
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import GameOver, Games, Log, LoggedError, Move
from gameserver.framework.conformance import TEXT, Such, check, in_any_order, like


@case("XB-7.5", "Observers see ill-formed and unexpected messages as errors, on turn or not", "D")
def _(t: Run) -> None:
    starter, follower = game(t)
    eye = observer(t, starter, follower)
    for bot, bad in (starter, b"oops"), (follower, b"<message/>"), (follower, follower.turn(EAST)):
        bot.send(bad)
        eye.expect(news_of(like(LoggedError, name=bot.name)))


@case("XB-10.1", "games lists a running game as A vs. B")
def _(t: Run) -> None:
    starter, follower = game(t)
    eye = Bot(t, "Eye")
    eye.is_accepted(eye.hello_to_observe())
    names = eye.finds_title(starter, follower).split(" vs. ")
    check("the names around vs.", names, in_any_order(starter.name, follower.name))


@case("XB-10.2", "The log has the players, the map and the starter, and no winner yet")
def _(t: Run) -> None:
    starter, follower = game(t)
    names = in_any_order(starter.name, follower.name)
    head = like(Log, names=names, map=starter.params.map, begin=starter.name, winner=None)
    check("the log", Bot(t, "Eye").watches(starter, follower), head)


@case("XB-10.3", "The log has the moves and errors so far, in order")
def _(t: Run) -> None:
    mover, waiter, illegal = after_one_move(t)
    with t.setting_up():
        mover.is_refused(illegal)
        mover.plays(waiter, NORTH)
    first, second = (like(Move, values=mover.turn(s).values, time=TEXT) for s in (EAST, NORTH))
    entries = Bot(t, "Eye").watches(mover, waiter).entries
    check("the entries", entries, [first, like(LoggedError, name=mover.name), second])


@case("XB-19.1", "games follows the hello at once, without games that still wait")
def _(t: Run) -> None:
    ada = waiting(t)
    eye = lister(t)
    eye.ignored = None
    eye.expect(like(Games, titles=without(ada)))
    opponent_for(t, ada)


def without(bot: Bot) -> Such:
    return Such(f"none with {bot.name}", lambda titles: bot.name not in "".join(titles))


@case("XB-19.2", "games comes again when a game starts, and when it ends")
def _(t: Run) -> None:
    eye = lister(t)
    starter, follower = game(t)
    eye.finds_title(starter, follower)
    eye.forget()
    follower.hang_up()
    eye.find(like(Games, titles=without(starter)))


@case("XB-19.3", "games comes no more once the observer has picked")
def _(t: Run) -> None:
    t.claim_lobby(to_the_end=True)
    starter, follower = game(t)
    eye = observer(t, starter, follower)
    eye.forget()
    eye.ignored = None
    rematch(t)
    with t.setting_up():
        starter.plays(follower, EAST)
    eye.expect(like(Move))


@case("XB-19.4", "games leaves out the matches of other games")
def _(t: Run) -> None:
    starter, _follower = game(t, game="gomoku")
    check("games", lister(t).find(like(Games)).titles, without(starter))


@case("XB-19.5", "A live move has time and name, and a live error is a log of only that")
def _(t: Run) -> None:
    mover, waiter, illegal = after_one_move(t)
    eye = observer(t, mover, waiter)
    mover.send(illegal, legal := mover.turn(NORTH))
    error = like(LoggedError, name=mover.name, text=TEXT)
    eye.expect(like(Log, entries=[error], names=[], map=None, begin=None))
    eye.expect(like(Move, values=legal.values, time=TEXT, name=mover.name))


@case("XB-19.6", "An observer who confirms nothing gets the last move, game-over and the close")
def _(t: Run) -> None:
    starter, follower = game(t)
    eye = observer(t, starter, follower)
    with t.setting_up():
        score(t, starter, follower)
    eye.find(like(GameOver))
    moves = [each for each in eye.heard if isinstance(each, Move)]
    relayed = [each for bot in (starter, follower) for each in bot.heard if isinstance(each, Move)]
    check("the number of moves, with the last", len(moves), len(relayed) + 1)
    eye.forget()
    eye.expect_close()
