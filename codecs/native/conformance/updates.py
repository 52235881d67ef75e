"""Cases about the forms in which a match's news can come: patches, MessagePack, ticks, drawings."""

import json

from gameserver.codecs.native.conformance.guests import (
    RACE,
    Guest,
    Run,
    acted,
    guest,
    host,
    match,
    start,
    watcher,
)
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import ANYTHING, Mismatch, Such, check, matches, show
from gameserver.protocol import Json

MOVES = (1, 1), (2, 2), (3, 3)
MAX_WAITING_INPUTS = 32
MAX_NEWS = 300


def without(*keys: str) -> Such:
    return Such(f"one with no {' or '.join(keys)}", lambda news: not news.keys() & set(keys))


def exactly(value: Json) -> Such:
    return Such(show(value), lambda other: other == value)


@case("NP-18.1", "Each entry has a patch in place of the view, for a player and a watcher")
def _(t: Run) -> None:
    ada, bo = host(t), guest(t, "Bo", patches=True)
    with t.setting_up():
        bo.enters("join", room=ada.room)
        players = start(ada, bo)
    eye = watcher(t, ada, patches=True)
    for number, point in enumerate(MOVES):
        players[number % 2].place(*point)
        whole = exactly(ada.hears("entry")["view"])
        for each in (bo, eye):
            check(f"{each.label}'s entry", each.hears("entry", patch=ANYTHING), without("view"))
            check(f"{each.label}'s patched view", each.view, whole)


@case("NP-18.2", "An entry that leaves the view as it is has no patch")
def _(t: Run) -> None:
    black, _white = match(t, *MOVES)
    eye = watcher(t, black, patches=True)
    black.ask("resign")
    check("the entry", eye.hears("entry", entry={"kind": "departed"}), without("view", "patch"))


@case("NP-18.3", "A view has a patch too, and no on_turn while that stays the same")
def _(t: Run) -> None:
    ada, _bo = match(t, game=RACE)
    eye = watcher(t, ada, patches=True)
    ada.ask("act", action="move", args={"x": 1.5, "y": 2.5, "fx": 0, "fy": 0})
    check("the view", eye.gets("view", patch=ANYTHING), without("view", "on_turn"))
    check("the patched view", eye.view, exactly(ada.look()["view"]))


@case("NP-19.1", "With msgpack, entries say the same, and other news stays text")
def _(t: Run) -> None:
    black, white = match(t)
    eye = watcher(t, black, msgpack=True)
    black.place(7, 7)
    eye.hears("entry", entry=acted(0, 7, 7), view=exactly(white.hears("entry")["view"]))
    black.ask("resign")
    eye.gets("ended")


def ticking(t: Run, **wishes: bool) -> tuple[Guest, Json]:
    """The one player of a running game with ticks, and a request that is an input in it."""
    game, action = t.need("tick_game"), t.need("tick_input")
    t.claim_lobby()
    ada = guest(t, "Ada", **wishes)
    with t.setting_up():
        ada.enters("create_room", game=game, listed=False)
        ada.ask("start")
        ada.gets("started")
    return ada, {"action": action.name, "args": action.args}


@case("NP-20.1", "An input is answered, and its entry has no view, which comes with the tick")
def _(t: Run) -> None:
    ada, an_input = ticking(t)
    ada.ask("act", **an_input)
    ada.gets("entry", entry={"kind": "acted"}, view=None)
    ada.forget()
    ada.gets("entry", entry={"kind": "ticked"}, view=Such("a view", lambda it: it is not None))


@case("NP-20.2", "With patches, an input has no entry, and each tick is a view with its time")
def _(t: Run) -> None:
    ada, an_input = ticking(t, patches=True)
    ada.ask("act", **an_input)
    ada.forget()
    times = [ada.hears("view", at=ANYTHING)["at"] for _ in range(3)]
    check("the ticks' times", times, sorted(set(times)))
    check("the entries", [it for it in ada.heard if matches({"type": "entry"}, it)], [])


@case("NP-20.3", "More inputs than may wait are each answered, in order")
def _(t: Run) -> None:
    ada, an_input = ticking(t)
    idents = [f"input {number}" for number in range(MAX_WAITING_INPUTS + 8)]
    ada.send(*({"type": "act", **an_input, "id": ident} for ident in idents))
    check("the answers", [ada.find({"id": ANYTHING})["id"] for _ in idents], idents)


def without_nulls(drawing: Json) -> Json:
    def filled(pairs: list[tuple[str, Json]]) -> Json:
        return {key: value for key, value in pairs if value is not None}

    return json.loads(json.dumps(drawing), object_pairs_hook=filled)


@case("NP-21.1", "redrawn keeps the drawing as draw gives it, from a scene on")
def _(t: Run) -> None:
    players = match(t)
    eye = watcher(t, players[0], drawings=True)
    for number, point in enumerate(MOVES):
        drawn = without_nulls(eye.ask("draw", "drawing")["drawing"])
        for _ in range(MAX_NEWS):
            if without_nulls(eye.drawing) == drawn:
                break
            eye.gets("redrawn")
        else:
            raise Mismatch(f"the patched drawing: {show(drawn)}", show(eye.drawing))
        players[number % 2].place(*point)
