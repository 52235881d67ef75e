"""Cases about confirmations, ids, strikes and unexpected messages."""

from collections.abc import Callable

from gameserver.codecs.xmlbot.conformance.bots import (
    ACCEPTED,
    EAST,
    NORTH,
    REFUSED,
    SOUTH,
    Bot,
    Run,
    after_one_move,
    game,
    observer,
    opponent_for,
    player,
    waiting,
)
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import (
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    Message,
    Move,
    Params,
    Pick,
)
from gameserver.framework.conformance import check, either, like

BEFORE_CLOSING = either(like(Confirmation), like(GameOver))


@case("XB-1.1", "A hello is answered by a confirmation", vital=True)
def _(t: Run) -> None:
    eye = Bot(t, "Eye")
    eye.send(eye.hello_to_observe())
    eye.expect(like(Confirmation))


@case("XB-1.4", "A message may arrive a byte at a time")
def _(t: Run) -> None:
    ada = player(t)
    ada.trickle(ada.hello())
    ada.expect(ACCEPTED)
    opponent_for(t, ada)


@case("XB-1.5", "A confirmation and a move may arrive in one write")
def _(t: Run) -> None:
    starter, follower = game(t)
    with t.setting_up():
        starter.is_accepted(starter.turn(EAST))
        follower.expect(like(Move))
    follower.send(follower.receipt(), reply := follower.turn(NORTH))
    follower.expect(ACCEPTED)
    starter.expect(like(Move, values=reply.values))


@case("XB-2.1", "The third bad message in a row closes the connection", disruptive=True)
def _(t: Run) -> None:
    mover, _waiter, illegal = after_one_move(t)
    with t.setting_up():
        mover.is_refused(illegal)
        mover.is_refused(illegal)
    mover.send(illegal)
    mover.expect_close(allowing=BEFORE_CLOSING)


@case("XB-2.2", "Two bad messages do not, and an accepted one sets the count back to 0")
def _(t: Run) -> None:
    mover, waiter, illegal = after_one_move(t)
    for _ in range(2):
        mover.is_refused(illegal)
        mover.is_refused(illegal)
        mover.plays(waiter, NORTH)
        waiter.plays(mover, EAST)


def out_of_turn(t: Run) -> tuple[Bot, Message]:
    _starter, follower = game(t)
    return follower, follower.turn(SOUTH)


def move_before_hello(t: Run) -> tuple[Bot, Message]:
    return Bot(t, "Ada"), Move("1", (1,))


def pick_before_hello(t: Run) -> tuple[Bot, Message]:
    return Bot(t, "Eye"), Pick("1", "A vs. B")


def second_hello(t: Run) -> tuple[Bot, Message]:
    starter, _follower = game(t)
    return starter, starter.hello()


def move_before_params(t: Run) -> tuple[Bot, Message]:
    ada = waiting(t)
    return ada, ada.turn(EAST)


def move_by_observer(t: Run) -> tuple[Bot, Message]:
    eye = observer(t, *game(t))
    return eye, eye.turn(EAST)


def pick_by_player(t: Run) -> tuple[Bot, Message]:
    starter, follower = game(t)
    return starter, Pick("1", f"{starter.name} vs. {follower.name}")


Mistake = Callable[[Run], tuple[Bot, Message]]


@case.each(
    {
        "XB-3.1": ("A move out of turn closes the connection", out_of_turn),
        "XB-3.2": ("A move before the hello closes the connection", move_before_hello),
    },
    disruptive=True,
)
def _(t: Run, mistake: Mistake) -> None:
    bot, message = mistake(t)
    bot.send(message)
    bot.expect_close(allowing=BEFORE_CLOSING)


@case.each(
    {
        "XB-14.1": ("A move before the hello is refused, then closed on", move_before_hello),
        "XB-14.2": ("A game before the hello is refused, then closed on", pick_before_hello),
        "XB-14.3": ("A second hello is refused, then closed on", second_hello),
        "XB-14.4": ("A move out of turn is refused, then closed on", out_of_turn),
        "XB-14.5": ("A move before params is refused, then closed on", move_before_params),
        "XB-14.6": ("An observer's move is refused, then closed on", move_by_observer),
        "XB-14.7": ("A player's game is refused, then closed on", pick_by_player),
    },
    disruptive=True,
)
def _(t: Run, mistake: Mistake) -> None:
    bot, message = mistake(t)
    bot.is_refused(message)
    bot.expect_close()


@case("XB-14.8", "Each type that only servers send is refused, then closed on", disruptive=True)
def _(t: Run) -> None:
    params = Params("1", {"width": 10}, side=1, begin=True)
    for message in (params, GameOver("1", "Me"), Games("1", ()), Log("1", ())):
        bot = Bot(t, type(message).__name__)
        bot.is_refused(message)
        bot.expect_close()


@case("XB-14.9", "Stray confirmations are ignored, before the hello and in a game")
def _(t: Run) -> None:
    strays = [Confirmation("9")] * 4
    eye = Bot(t, "Eye")
    eye.send(*strays, eye.hello_to_observe())
    eye.expect(like(Confirmation, id="1", refusal=None))
    starter, follower = game(t)
    starter.send(*strays)
    starter.plays(follower, EAST)


@case("XB-12.1", "A confirmation repeats the id of the message that it answers, as text")
def _(t: Run) -> None:
    mover, _waiter, illegal = after_one_move(t)
    check("the id", mover.is_refused(Move("007", illegal.values)).id, "007")
    check("the id", mover.is_accepted(Move('a <"ż">', mover.turn(NORTH).values)).id, 'a <"ż">')


@case("XB-12.2", "A missing id is answered with 0")
def _(t: Run) -> None:
    hello = b'<message type="hello"><mod-type>observer</mod-type><name>Eye</name></message>'
    check("the id", Bot(t, "Eye").is_accepted(hello).id, "0")


@case("XB-12.3", "An unreadable id is answered with 0", disruptive=True)
def _(t: Run) -> None:
    check("the id", Bot(t, "Ada").is_refused(b'<message type="hello" id=<7></message>').id, "0")


@case("XB-12.4", "A player's params, moves and game-over carry the id of its hello")
def _(t: Run) -> None:
    ada = player(t)
    with t.setting_up():
        ada.is_accepted(Hello("first", "player", ada.name))
        starter, follower = opponent_for(t, ada)
        starter.plays(follower, EAST)
        follower.plays(starter, NORTH)
        (follower if starter is ada else starter).hang_up()
        ada.expect(like(GameOver))
    check("the ids", [m.id for m in ada.heard if not isinstance(m, Confirmation)], ["first"] * 3)


@case("XB-12.5", "An observer's games, log and moves carry the id of its hello")
def _(t: Run) -> None:
    starter, follower = game(t)
    eye = Bot(t, "Eye")
    with t.setting_up():
        eye.is_accepted(eye.hello_to_observe("first"))
        eye.is_accepted(Pick("second", eye.finds_title(starter, follower)))
        starter.plays(follower, EAST)
        eye.find(like(Move))
    check("the ids", {m.id for m in eye.heard if not isinstance(m, Confirmation)}, {"first"})


@case(
    "XB-13.1",
    "The third bad message is refused before the close, and gets no game-over",
    disruptive=True,
)
def _(t: Run) -> None:
    mover, _waiter, illegal = after_one_move(t)
    mover.send(illegal, b"<message type='dance'/>", b"<message><a></message>")
    for _ in range(3):
        mover.expect(REFUSED)
    mover.expect_close()
