"""Cases about acts that name the decision that they answer."""

from gameserver.codecs.native.conformance.guests import Guest, Run, acted, catch_up, match, room
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import Such, check, other_than
from gameserver.protocol import Json

NUMBER = Such("a number", lambda it: type(it) is int)


def placing(decision: int, x: int, y: int) -> Json:
    return {"action": "place", "args": {"x": x, "y": y}, "decision": decision}


def open_decision(t: Run, player: Guest) -> int:
    with t.setting_up():
        check("the scene", scene := player.look(), {"decision": NUMBER})
    decision: int = scene["decision"]
    return decision


@case("NP-26.1", "started, a scene and an ok give the decision, which others' moves leave alone")
def _(t: Run) -> None:
    players = room(t)
    with t.setting_up():
        for each in players:
            each.ask("ready")
    starts = [each.gets("started", decision=NUMBER) for each in players]
    black, white = players if starts[0]["seat"] == 0 else players[::-1]
    first, second = (it["decision"] for it in sorted(starts, key=lambda it: it["seat"]))
    ok = black.ask("act", {"type": "ok", "decision": NUMBER}, **placing(first, 1, 1))
    check("the next decision", ok["decision"], other_than(first))
    white.ask("act", **placing(second, 2, 2))
    check("the scene", black.look(), {"decision": ok["decision"]})
    black.ask("act", **placing(ok["decision"], 3, 3))


@case("NP-26.2", "Another act for a decision that was answered is out_of_turn, even on turn")
def _(t: Run) -> None:
    black, white = match(t)
    decision = open_decision(t, black)
    with t.setting_up():
        black.ask("act", **placing(decision, 1, 1))
        white.place(2, 2)
    black.is_refused("out_of_turn", "act", **placing(decision, 3, 3))
    check("the scene", black.look(), {"on_turn": [0]})


@case("NP-26.3", "A repeated act gets the same ok and is not played, on a new socket too")
def _(t: Run) -> None:
    black, white = match(t)
    act, back = placing(open_decision(t, black), 1, 1), Guest(t, "Back")
    with t.setting_up():
        ok = black.ask("act", **act)
        white.place(2, 2)
        back.hello(secret=black.secret)
    back.ask("act", {"type": "ok", "decision": ok.get("decision")}, **act)
    check("the history", back.look()["history"], [acted(0, 1, 1), acted(1, 2, 2)])


@case("NP-26.4", "The act that ended the match can be repeated after it")
def _(t: Run) -> None:
    black, _white = match(t, *((x, y) for x in range(4) for y in (0, 1)))
    act = placing(open_decision(t, black), 4, 0)
    with t.setting_up():
        ok = black.ask("act", **act)
        black.gets("ended")
    black.ask("act", {"type": "ok", "decision": ok.get("decision")}, **act)


@case("NP-26.5", "An undo makes a decision lapse, and its entry has the next")
def _(t: Run) -> None:
    black, white = match(t, (1, 1), (2, 2))
    lapsed = open_decision(t, black)
    with t.setting_up():
        black.ask("undo")
        catch_up(black, white)
        white.ask("answer_undo", agree=True)
    undone = black.gets("entry", entry={"kind": "undone"}, decision=NUMBER)
    black.is_refused("out_of_turn", "act", **placing(lapsed, 3, 3))
    black.ask("act", **placing(undone["decision"], 3, 3))
