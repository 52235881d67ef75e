"""Cases about a match: actions, secrets, watchers and undo."""

from random import Random
from time import monotonic

from gameserver.codecs.native.conformance.guests import (
    Guest,
    Run,
    acted,
    catch_up,
    guest,
    match,
    watcher,
)
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import Blocked, Such, check
from gameserver.protocol import Json

ANSWER_TIME = 30
MOVES = (1, 1), (2, 2), (3, 3)
MAX_ACTIONS = 200


@case("NP-9.1", "An accepted act goes to the actor, the opponent and the watchers")
def _(t: Run) -> None:
    black, white = match(t)
    eye = watcher(t, black)
    black.place(3, 8)
    for each in (black, white, eye):
        each.hears("entry", entry=acted(0, 3, 8), player=black.id, on_turn=[1])


@case.each(
    {
        "NP-9.2": (
            "An act out of turn is out_of_turn",
            0,
            "out_of_turn",
            "place",
            {"x": 2, "y": 2},
        ),
        "NP-9.3": ("An act against the rules is illegal", 1, "illegal", "place", {"x": 1, "y": 1}),
        "NP-9.4": ("An act that names no action is illegal", 1, "illegal", "dance", {}),
        "NP-9.5": ("An act with wrong arguments is illegal", 1, "illegal", "place", {"x": "?"}),
    }
)
def _(t: Run, seat: int, code: str, action: str, args: Json) -> None:
    players = match(t, (1, 1))
    before = players[seat].look()
    players[seat].is_refused(code, "act", action=action, args=args)
    check("the scene", players[seat].look(), {key: before[key] for key in ("view", "on_turn")})
    players[1].place(2, 2)


@case("NP-9.6", "The winning act is an entry too, and ended follows it")
def _(t: Run) -> None:
    black, white = match(t, *((x, y) for x in range(4) for y in (0, 1)))
    black.place(4, 0)
    white.hears("entry", entry=acted(0, 4, 0))
    white.hears("ended", status="finished", outcome={"reason": "win", "winner": 0})


def secretive(t: Run) -> tuple[Guest, Guest, Guest]:
    """Someone on turn, the other player, and a watcher."""
    players = match(t, game=t.need("secret_game"))
    with t.setting_up():
        first = players[0].look()["on_turn"][0]
    return players[first], players[1 - first], watcher(t, players[0])


def act_somehow(t: Run, actor: Guest, seed: int = 0) -> Json:
    with t.setting_up():
        action = Random(seed).choice(actor.ask("legal", "legal")["actions"])
        actor.ask("act", action=action["name"], args=action["args"])
    return action


@case("NP-10.1", "A secret action's name and arguments reach its player alone")
def _(t: Run) -> None:
    actor, *others = secretive(t)
    action = act_somehow(t, actor)
    actor.hears("entry", entry={"actions": [action]})
    bare = {"kind": "acted", "actions": []}
    for each in others:
        each.hears("entry", entry=bare)
        check(f"{each.label}'s history", each.look()["history"], [bare])


@case("NP-10.2", "Neither the opponent nor a watcher gets the player's view")
def _(t: Run) -> None:
    actor, *others = secretive(t)
    act_somehow(t, actor)
    own = actor.look()["view"]
    another = Such("not the actor's own", lambda view: view != own)
    for each in others:
        each.hears("entry", view=another)
        check(f"{each.label}'s view", each.look()["view"], another)


@case("NP-10.3", "Another seat's refusals do not come at all")
def _(t: Run) -> None:
    actor, *others = secretive(t)
    with t.setting_up():
        actor.is_refused("illegal", "act", action="no_such_action")
    for each in others:
        check(f"{each.label}'s history", each.look()["history"], [])
        each.hears_nothing()


@case("NP-10.4", "The action that ends the match comes with its arguments")
def _(t: Run) -> None:
    *players, eye = secretive(t)
    for number in range(MAX_ACTIONS):
        scenes = [each.look() for each in players]
        if scenes[0]["room"]["match"] is None:
            break
        eye.catch_up()
        last = act_somehow(t, players[scenes[0]["seat"] not in scenes[0]["on_turn"]], number)
    else:
        raise Blocked(f"The game was not over in {MAX_ACTIONS} actions.")
    eye.hears("entry", entry={"actions": [last]})


@case("NP-11.1", "A watcher gets the history in its scene, and then the news")
def _(t: Run) -> None:
    black, white = match(t, *MOVES)
    eye = guest(t, "Eye")
    history = [acted(n % 2, *point) for n, point in enumerate(MOVES)]
    check("the scene", eye.enters("watch", room=black.room), {"seat": None, "history": history})
    white.place(4, 4)
    eye.hears("entry", entry=acted(1, 4, 4))
    black.ask("resign")
    eye.gets("ended")


@case("NP-11.2", "There is no gap and no repeat when it arrives together with a move")
def _(t: Run) -> None:
    players, eye = match(t), guest(t, "Eye")
    for number in range(6):
        move = {"type": "act", "action": "place", "args": {"x": number, "y": 0}}
        players[number % 2].send(move)
        seen = eye.enters("watch", room=players[0].room)["history"]
        players[number % 2].gets("ok")
        seen += [news["entry"] for news in eye.catch_up()]
        check("the moves seen", seen, [acted(n % 2, n, 0) for n in range(number + 1)])
        eye.ask("leave")


@case("NP-11.3", "A watcher cannot act or chat")
def _(t: Run) -> None:
    black, _white = match(t)
    eye = watcher(t, black)
    eye.is_refused("forbidden", "act", action="place", args={"x": 1, "y": 1})
    eye.is_refused("forbidden", "chat", text="Play the centre!")
    eye.is_refused("forbidden", "resign")
    black.hears_nothing()


@case("NP-11.4", "A watcher hears no chat")
def _(t: Run) -> None:
    black, _white = match(t)
    eye = watcher(t, black)
    black.ask("chat", text="Between us")
    eye.hears_nothing()


@case("NP-11.5", "history gives the entries before the newest ones")
def _(t: Run) -> None:
    black, _white = match(t, *MOVES)
    before = [acted(0, *MOVES[0]), acted(1, *MOVES[1])]
    watcher(t, black).ask("history", {"type": "history", "history": before, "earlier": 0}, skip=1)


@case.each(
    {
        "NP-12.1": ("Of two players, the other wins when one resigns", "resign", "resigned"),
        "NP-12.2": ("Of two players, the other wins when one leaves", "leave", "left"),
    }
)
def _(t: Run, request: str, reason: str) -> None:
    black, white = match(t)
    white.ask(request)
    black.hears("entry", entry={"kind": "departed", "seat": 1})
    black.hears("ended", status="finished", outcome={"reason": reason, "winner": 0})


def asking(t: Run, seat: int = 0) -> tuple[Guest, Guest]:
    players = match(t, *MOVES)
    with t.setting_up():
        players[seat].ask("undo")
        catch_up(*players)
    return players


@case("NP-13.1", "undo sends the players undo_asked")
def _(t: Run) -> None:
    black, white = match(t, *MOVES)
    black.ask("undo")
    for each in (black, white):
        each.hears("undo_asked", player=black.who)


@case("NP-13.2", "When the other agrees, the asker's last turn is undone, with all after it")
def _(t: Run) -> None:
    black, white = asking(t, seat=1)
    black.ask("answer_undo", agree=True)
    for each in (black, white):
        each.hears("entry", entry={"kind": "undone", "seat": 1, "count": 2}, on_turn=[1])
    check("the history", white.look()["history"][0], acted(0, *MOVES[0]))
    white.place(*MOVES[2])


@case("NP-13.3", "A refusal gives undo_declined, and the asker cannot answer for the other")
def _(t: Run) -> None:
    black, white = asking(t)
    black.is_refused("conflict", "answer_undo", agree=True)
    white.ask("answer_undo", agree=False)
    black.hears("undo_declined", player=black.who)
    check("who is on turn", black.look()["on_turn"], [1])


@case("NP-13.4", "A move gives undo_declined")
def _(t: Run) -> None:
    black, white = asking(t)
    white.place(4, 4)
    black.gets("undo_declined")
    white.is_refused("conflict", "answer_undo", agree=True)


@case("NP-13.5", "No answer in 30 s gives undo_declined")
def _(t: Run) -> None:
    t.takes(ANSWER_TIME)
    black, _white = match(t, *MOVES)
    asked = monotonic()
    black.ask("undo")
    black.find({"type": "undo_declined"}, asked + ANSWER_TIME)


@case("NP-13.6", "With no turn of one's own, undo is a conflict")
def _(t: Run) -> None:
    _black, white = match(t, (1, 1))
    white.is_refused("conflict", "undo")


@case("NP-13.7", "In a game with secrets, undo is a conflict")
def _(t: Run) -> None:
    actor = secretive(t)[0]
    act_somehow(t, actor)
    actor.is_refused("conflict", "undo")


@case("NP-13.8", "Against an opponent whose protocol cannot agree, undo is a conflict")
def _(t: Run) -> None:
    number, ada = t.need("bot_room"), guest(t)
    with t.setting_up():
        ada.enters("join", room=number)
        ada.ask("ready")
        started = ada.gets("started")
        if started["seat"] not in started["on_turn"]:
            ada.gets("entry")
    act_somehow(t, ada)
    ada.is_refused("conflict", "undo")
