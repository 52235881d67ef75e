"""Cases about seats that are chosen, or that outlast a socket's stay in the room."""

from gameserver.codecs.native.conformance.guests import (
    DUEL,
    Guest,
    Run,
    guest,
    host,
    match,
    room,
    start,
)
from gameserver.codecs.native.conformance.lobby import quick
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import check


@case("NP-23.1", "A player steps away, finds both seats in my_rooms, and joins again")
def _(t: Run) -> None:
    black, white = match(t)
    playing = black.room
    black.ask("step_away")
    white.hears("room", change="away", player=black.who)
    black.enters("create_room", game=DUEL)
    held = [{"id": playing, "your_turn": True}, {"id": black.room, "your_turn": False}]
    black.ask("my_rooms", {"type": "rooms", "rooms": held})
    black.ask("leave")
    check("the scene", black.enters("join", room=playing), {"seat": 0})
    black.place(1, 1)


@case("NP-24.1", "A tab closes no other socket until it enters that socket's room")
def _(t: Run) -> None:
    black, _ = match(t)
    tab = Guest(t, "Tab")
    check(
        "welcome", tab.hello(secret=black.secret, tabs=True), {"player": black.who, "scene": None}
    )
    black.hears_nothing()
    tab.enters("join", room=black.room)
    black.hears("superseded")
    tab.place(1, 1)


def after_a_quick_match(t: Run) -> tuple[Guest, Guest, int, str]:
    """Its players, the first one's seat, and its id."""
    with t.setting_up():
        (ada, _), (bo, _) = quick(t, "Ada"), quick(t, "Bo")
        seat = ada.gets("started")["seat"]
        ada.ask("resign")
        played = ada.gets("ended")["match"]["id"]
        for each in ada, bo:
            each.gets("closed")
    return ada, bo, seat, played


@case("NP-25.1", "Both ask for a rematch, and play again with the other seat beginning")
def _(t: Run) -> None:
    ada, bo, seat, played = after_a_quick_match(t)
    ada.enters("rematch", match=played)
    bo.gets("invited", room={"id": ada.room})
    bo.enters("rematch", match=played)
    ada.gets("started", seat=1 - seat, room={"members": [ada.who, bo.who]})


@case("NP-31.1", "A chosen seat is told to the room, and is its player's in every match")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.ask("take_seat", seat=0)
    members = [{"chosen_seat": None}, {"chosen_seat": 0}]
    ada.hears("room", change="seat", player=bo.who, room={"members": members})
    for _ in range(2):
        check("the first seat", start(ada, bo)[0].who, bo.who)
        ada.ask("resign")


@case("NP-31.2", "A seat that another has chosen, or that the room lacks, is refused")
def _(t: Run) -> None:
    ada, bo = host(t, seat=1), guest(t, "Bo")
    bo.is_refused("conflict", "join", room=ada.room, seat=1)
    bo.is_refused("invalid", "join", room=ada.room, seat=2)
    ada.ask("take_seat", seat=None)
    bo.enters("join", room=ada.room, seat=1)
