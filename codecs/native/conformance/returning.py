"""Cases about lost sockets."""

from time import monotonic

from gameserver.codecs.native.conformance.greeting import account
from gameserver.codecs.native.conformance.guests import (
    DUEL,
    Guest,
    Run,
    acted,
    guest,
    match,
    room,
    start,
)
from gameserver.codecs.native.conformance.rules import case
from gameserver.framework.conformance import check, other_than

WAITING_GRACE = 10


def lose(t: Run, lost: Guest, witness: Guest) -> float:
    """Gives a time before the server can have noticed."""
    when = monotonic()
    lost.hang_up()
    with t.setting_up():
        witness.gets("room", change="away")
    return when


@case("NP-15.1", "The others hear that a lost player is away, and the match goes on")
def _(t: Run) -> None:
    black, white = match(t)
    white.hang_up()
    members = [{"present": True}, {"present": False}]
    black.hears("room", change="away", player=white.who, room={"members": members})
    black.place(1, 1)


@case("NP-15.2", "A hello with the guest's secret gets the scene, with what was missed")
def _(t: Run) -> None:
    black, white = match(t)
    lose(t, white, black)
    black.place(1, 1)
    back = Guest(t, "Back")
    scene = {"seat": 1, "on_turn": [1], "history": [acted(0, 1, 1)]}
    check("welcome", back.hello(secret=white.secret), {"player": white.who, "scene": scene})
    black.gets("room", change="returned", player=white.who)
    back.place(2, 2)


@case("NP-15.3", "A hello as the account gets the scene")
def _(t: Run) -> None:
    (ada, login), bo = account(t), guest(t, "Bo")
    with t.setting_up():
        ada.enters("create_room", game=DUEL)
        bo.enters("join", room=ada.room)
        start(ada, bo)
    lose(t, ada, bo)
    check("welcome", Guest(t, "Back").hello(**login), {"scene": {"room": {"id": ada.room}}})


@case("NP-15.4", "A name alone, or a secret under which no seat is kept, gets no scene")
def _(t: Run) -> None:
    black, white = match(t)
    lose(t, white, black)
    stranger = {"player": {"id": other_than(white.id)}, "scene": None}
    check("welcome", Guest(t, "Namesake").hello(name=white.name), stranger)
    check("welcome", Guest(t, "Guesser").hello(secret=t.unique("wrong")), stranger)


@case("NP-15.5", "An older socket of the same player gets superseded, and is closed")
def _(t: Run) -> None:
    black, white = match(t)
    newer = Guest(t, "Newer")
    with t.setting_up():
        newer.hello(secret=black.secret)
    black.hears("superseded")
    black.expect_close()
    newer.place(1, 1)
    white.hears("entry")


@case("NP-15.6", "After reconnect_grace the seat is given up, and the other wins")
def _(t: Run) -> None:
    t.takes(t.options.reconnect_grace)
    black, white = match(t)
    ended = {"type": "ended", "outcome": {"reason": "disconnected", "winner": 0}}
    black.find(ended, lose(t, white, black) + t.options.reconnect_grace)
    black.gets("room", change="lost")
    check("welcome", Guest(t, "Late").hello(secret=white.secret), {"scene": None})


@case("NP-15.7", "Between matches, a made room keeps a seat too")
def _(t: Run) -> None:
    ada, bo = room(t)
    lose(t, bo, ada)
    scene = {"room": {"id": ada.room, "members": [ada.who, bo.who]}}
    check("welcome", Guest(t, "Back").hello(secret=bo.secret), {"scene": scene})


@case("NP-15.8", "Between matches, a joiner's seat is given up after 10 s")
def _(t: Run) -> None:
    t.takes(grace := min(WAITING_GRACE, t.options.reconnect_grace))
    ada, bo = room(t)
    ada.expect({"type": "room", "change": "lost", "player": bo.who}, lose(t, bo, ada) + grace)


@case("NP-15.9", "The host who made the room keeps its seat for longer than a joiner")
def _(t: Run) -> None:
    t.takes(grace := min(WAITING_GRACE, t.options.reconnect_grace))
    (ada, bo), eye = room(t), guest(t, "Eye")
    with t.setting_up():
        eye.enters("watch", room=ada.room)
    lose(t, ada, eye)
    eye.find({"type": "room", "change": "lost", "player": bo.who}, lose(t, bo, eye) + grace)
    scene = {"room": {"id": ada.room, "members": [ada.who]}}
    check("welcome", Guest(t, "Back").hello(secret=ada.secret), {"scene": scene})
