"""Cases about who gets which seat."""

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    REFUSED,
    Bot,
    Run,
    game,
    lister,
    meet,
    opponent_for,
    player,
    rematch,
    waiting,
)
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Games, Hello, Log, Params
from gameserver.framework.conformance import (
    ANYTHING,
    TEXT,
    Skip,
    Such,
    check,
    in_any_order,
    like,
    other_than,
)


@case("XB-4.1", "The first player waits, and the second fills its game")
def _(t: Run) -> None:
    ada = player(t)
    ada.sit()
    ada.expect_silence(0.2)
    starter, follower = opponent_for(t, ada)
    starter.plays(follower, EAST)


def seat_apart(t: Run, first: Bot, second: Bot, stranger: Bot, **extras: str) -> None:
    """The first two get a game of their own, though a stranger arrives between them."""
    first.sit()
    stranger.sit()
    second.sit(**extras)
    first.gets_params()
    second.gets_params()
    stranger.expect_silence(0.2)
    opponent_for(t, stranger)


@case("XB-5.1", "A game that an operator has opened takes its players by name, and no stranger")
def _(t: Run) -> None:
    first, second = t.need("reserved")
    seat_apart(t, player(t, first), Bot(t, "Cy", second), Bot(t, "Stranger"))


@case("XB-6.1", "Both players get params, with opposite sides")
def _(t: Run) -> None:
    ada = waiting(t)
    check("the sides", [bot.params.side for bot in opponent_for(t, ada)], in_any_order(-1, 1))


@case("XB-6.3", "Both get the same map, with its width, height and goal")
def _(t: Run) -> None:
    starter, follower = game(t)
    check("the map", starter.params.map, dict.fromkeys(["width", "height", "goal"], ANYTHING))
    check("the other map", follower.params.map, starter.params.map)


@case("XB-15.4", "A player who leaves while waiting leaves no trace")
def _(t: Run) -> None:
    ghost = waiting(t)
    ghost.leave()
    ada = player(t, ghost.name)
    ada.sit()
    ada.expect_silence(0.2)
    opponent_for(t, ada)


@case("XB-18.1", "The first to arrive begins, and attacks side -1")
def _(t: Run) -> None:
    starter, _follower = game(t)
    check("who begins, and its side", [starter.label, starter.params.side], ["Ada", -1])


@case("XB-18.2", "A name has 1 to 64 characters")
def _(t: Run) -> None:
    ada = player(t, t.unique("").rjust(64, "ż"))
    ada.is_refused(Hello("1", "player", " "))
    ada.is_refused(Hello("1", "player", ada.name + "!"))
    ada.sit()
    opponent_for(t, ada)


@case("XB-18.3", "The waiting opponent's name is refused, saying so, and another is accepted")
def _(t: Run) -> None:
    ada, bo = player(t), Bot(t, "Bo")
    with t.setting_up():
        ada.sit()
    reason = bo.is_refused(ada.hello()).refusal
    bo.sit()
    meet(t, ada, bo)
    check("the reason", reason, Such("about the name", lambda text: "name" in text.lower()))


@case("XB-18.4", "Equal titles get (2) and (3)")
def _(t: Run) -> None:
    t.claim_lobby(to_the_end=True)
    starter, follower = game(t)
    rematch(t)
    rematch(t)
    title = f"{starter.name} vs. {follower.name}"
    eye = lister(t)
    ours = [each for each in eye.find(like(Games)).titles if starter.name in each]
    check("the titles", ours, in_any_order(title, f"{title} (2)", f"{title} (3)"))


@case("XB-18.5", "A connection with no hello in greeting_time is closed")
def _(t: Run) -> None:
    t.takes(t.options.greeting_time)
    mute = Bot(t, "Mute")
    mute.expect_close(mute.opened_at + t.options.greeting_time, allowing=REFUSED)


@case.each(
    {
        "XB-22.1": ("A hello for an unknown game is refused", "game", "no_such_game"),
        "XB-22.2": ("A hello for an unknown room is refused", "room", "999999999"),
        "XB-22.3": ("A hello with an unknown token is refused", "token", "no-such-token"),
        "XB-23.2": ("A hello with an unknown resume is refused", "resume", "no-such-secret"),
    }
)
def _(t: Run, field: str, value: str) -> None:
    ada = player(t)
    ada.is_refused(ada.hello(**{field: value}))
    ada.is_accepted(ada.hello_to_observe())


@case("XB-22.4", "A hello with a room gets a seat in it")
def _(t: Run) -> None:
    room = t.need("room")
    ada = Bot(t, "Ada")
    ada.is_accepted(ada.hello(room=str(room)))
    ada.expect(like(Params))


@case("XB-22.5", "With its token a bot plays as its account, whatever name it gives")
def _(t: Run) -> None:
    token, account = t.need("token"), t.need("account")
    if t.options.challenger:
        raise Skip("It needs an account for which no game is reserved.")
    ada = player(t)
    ada.sit(token=token)
    ada.name = account
    with t.setting_up():
        next(bot for bot in opponent_for(t, ada) if bot is not ada).hang_up()
    ada.hears_winner(ada)


@case("XB-22.6", "A seat reserved for an account needs the token, not the name")
def _(t: Run) -> None:
    token, account, challenger = t.need("token"), t.need("account"), t.need("challenger")
    owner = player(t)
    seat_apart(t, Bot(t, "Cy", challenger), owner, Bot(t, "Namesake", account), token=token)


@case("XB-23.1", "params has a resume secret for each player, and announces no log")
def _(t: Run) -> None:
    starter, follower = game(t)
    check("params", starter.params, like(Params, resume=TEXT, log_follows=False))
    check("the other secret", follower.params.resume, other_than(None, starter.params.resume))


@case("XB-23.3", "After a set opening, params announces the log, and says who moved first")
def _(t: Run) -> None:
    first, second = t.need("opening")
    bots = player(t, first), Bot(t, "Bo", second)
    with t.setting_up():
        for bot in bots:
            bot.sit()
    for bot in bots:
        params = bot.expect(like(Params, log_follows=True))
        log = bot.expect(like(Log, entries=other_than([])))
        check(f"{bot.label}'s begin", params.begin, log.begin == bot.name)
