"""Cases about joining: replies, rosters, ids, names and rooms."""

from dataclasses import replace

from gameserver.codecs.superlab.conformance.racers import (
    ADA,
    WIRE,
    Racer,
    Run,
    all_get,
    on_trust,
    opens_room,
    race,
    room,
    start,
)
from gameserver.codecs.superlab.conformance.rules import case
from gameserver.codecs.superlab.messages import (
    Frame,
    Join,
    JoinReply,
    Leave,
    Map,
    Move,
    Start,
    Stop,
    Win,
)
from gameserver.framework.conformance import Peer, check, in_any_order, like
from gameserver.framework.conformance.rooms import need_one_room, need_several_rooms

REFUSAL = JoinReply(0, accepted=False, admin=False)


@case("SL-1.1", "A join is answered by a join reply", vital=True)
def _(t: Run) -> None:
    ada = Racer(t, "Ada")
    ada.send(ADA)
    ada.expect(like(JoinReply))


@case("SL-1.2", "The first joiner is accepted, as admin", vital=True)
def _(t: Run) -> None:
    opens_room(t)


@case("SL-1.4", "A join may arrive a byte at a time")
def _(t: Run) -> None:
    (ada,) = room(t, 1)
    bo = Racer(t, "Bo")
    bo.trickle(Join(b"Bo the patient", 2))
    bo.is_accepted()
    ada.expect(Join(b"Bo the patient", 2, bo.id))


@case("SL-1.5", "A join and the next frame may arrive in one write")
def _(t: Run) -> None:
    (ada,) = room(t, 1)
    Racer(t, "Bo").send(Join(b"Bo"), Leave())
    all_get([ada], Leave(ada.expect(like(Join, name=b"Bo")).id))


@case("SL-2.1", "A join during a race is refused, and the racers hear nothing of it")
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    racers = race(t, 2)
    cy = Racer(t, "Cy")
    cy.send(Join(b"Cy"))
    cy.expect(like(JoinReply, accepted=False))
    racers[0].moves(racers)


@case("SL-3.1", "A joiner gets each earlier player's id, name and picture, then a map")
def _(t: Run) -> None:
    (ada,), bo, cy = room(t, 1), Racer(t, "Bo"), Racer(t, "Cy")
    with t.setting_up():
        bo.enter([ada], Join(b"Bo", 6))
        cy.join()
    roster = [cy.expect(like(Join)) for _ in range(2)]
    check("Cy's roster", roster, in_any_order(replace(ADA, id=ada.id), Join(b"Bo", 6, bo.id)))
    cy.expect(like(Map))


@case("SL-4.1", "Every earlier player gets the newcomer's id, name and picture")
def _(t: Run) -> None:
    racers = room(t, 2)
    all_get(racers, Join(b"Cy", 9, Racer(t, "Cy").join(picture=9).id))


@case("SL-13.1", "Ids count from 1")
def _(t: Run) -> None:
    check("the ids", [racer.id for racer in room(t, 3)], [1, 2, 3])


@case("SL-13.2", "A joiner gets the lowest free id")
def _(t: Run) -> None:
    ada, bo, _cy = room(t, 3)
    with t.setting_up():
        bo.send(Leave())
        ada.expect(Leave(bo.id))
    Racer(t, "Di").join(id=bo.id)


@case("SL-13.3", "A room takes room_size players, and refuses the next", disruptive=True)
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    room(t, 1)
    for number in range(2, t.options.room_size + 1):
        Racer(t, f"P{number}").join()
    extra = Racer(t, "Extra")
    extra.send(Join(b"Extra"))
    extra.expect(REFUSAL)
    extra.expect_close()


@case("SL-13.4", "A refusal during a race is 7 0 0 0, and then the server closes")
def _(t: Run) -> None:
    need_one_room(t.options.rooms)
    race(t, 2)
    cy = Racer(t, "Cy")
    cy.send(Join(b"Cy"))
    check("the refusal", cy.expect_bytes(4), b"\x07\x00\x00\x00")
    cy.expect_close(allowing=REFUSAL)


@case("SL-14.1", "The admin gets no map frame on joining")
def _(t: Run) -> None:
    (ada,) = room(t, 1)
    ada.ignored = None
    ada.expect(like(Join, id=Racer(t, "Bo").join().id))


@case("SL-14.2", "The map is 0 until the admin picks one")
def _(t: Run) -> None:
    racers = room(t, 1)
    check("Bo's map", Racer(t, "Bo").enter(racers), Map(0))


@case("SL-14.3", "The map stays from race to race")
def _(t: Run) -> None:
    on_trust(t)
    ada, bo = racers = room(t, 2)
    with t.setting_up():
        ada.send(Map(2))
        bo.expect(Map(2))
        start(racers)
        ada.send(Stop())
        bo.expect(Stop())
    check("Cy's map", Racer(t, "Cy").enter(racers), Map(2))


@case("SL-14.4", "Players are listed in the order they joined, not by id")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    with t.setting_up():
        bo.send(Leave())
        all_get([ada, cy], Leave(bo.id))
        Racer(t, "Di").enter([ada, cy])
    ed = Racer(t, "Ed")
    ed.join()
    for name in (b"Ada", b"Cy", b"Di"):
        ed.expect(like(Join, name=name))


@case("SL-15.1", "A name that is no UTF-8 is passed on as it is")
def _(t: Run) -> None:
    (ada,), name = room(t, 1), b"T\xf5nu\x00\xff\r\n"
    introduction = Join(name, 255, Racer(t, "Bo").join(name, 255).id)
    ada.expect(introduction)
    cy = Racer(t, "Cy")
    cy.join()
    cy.find(introduction)


@case.each(
    {
        "SL-17.1": ("A frame of type 7 closes its sender's connection", b"\x07\x00\x01\x01"),
        "SL-17.2": ("A frame of type 255 closes its sender's connection", b"\xff\x00\x00\x00"),
        "SL-17.3": ("A second join closes its sender's connection", Join(b"Again")),
    },
    disruptive=True,
)
def _(t: Run, frame: Frame | bytes) -> None:
    ada, bo = room(t, 2)
    bo.send(frame)
    bo.expect_close()
    ada.expect(Leave(bo.id))


@case("SL-17.4", "Any frame before the join closes the connection", disruptive=True)
def _(t: Run) -> None:
    for frame in (Move(1, 1), Win(), Start(), Stop(), Leave(), Map(1)):
        stranger = Racer(t, type(frame).__name__)
        stranger.send(frame)
        stranger.expect_close()


@case("SL-17.5", "A connection with no whole join in greeting_time is closed")
def _(t: Run) -> None:
    t.takes(t.options.greeting_time)
    mute, slow = Peer(t, "Mute", WIRE), Peer(t, "Slow", WIRE)
    slow.send(b"\x04\x00\x04\x00Sl")
    for peer in (mute, slow):
        peer.expect_close(peer.opened_at + t.options.greeting_time)


@case("SL-18.1", "Each joiner opens a room while the others race, until all are in use")
def _(t: Run) -> None:
    need_several_rooms(t.options.rooms)
    for number in range(1, t.options.rooms + 1):
        admin, other = Racer(t, f"Admin{number}"), Racer(t, f"Other{number}")
        admin.join(admin=True)
        other.enter([admin])
        start([admin, other])
    extra = Racer(t, "Extra")
    extra.send(Join(b"Extra"))
    extra.expect(REFUSAL)


@case("SL-18.2", "A joiner gets the oldest room that waits")
def _(t: Run) -> None:
    need_several_rooms(t.options.rooms)
    ada, bo = race(t, 2)
    Racer(t, "Cy").join(admin=True)
    ada.send(Stop())
    bo.expect(Stop())
    Racer(t, "Di").enter([ada, bo])


@case("SL-18.3", "A joiner opens a room when the waiting one is full")
def _(t: Run) -> None:
    need_several_rooms(t.options.rooms)
    room(t, 1)
    for number in range(2, t.options.room_size + 1):
        Racer(t, f"P{number}").join(admin=False)
    Racer(t, "Extra").join(admin=True)
