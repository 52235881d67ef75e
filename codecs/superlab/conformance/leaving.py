"""Cases about leaving."""

from gameserver.codecs.superlab.conformance.racers import (
    Host,
    Racer,
    Run,
    all_get,
    on_trust,
    race,
    room,
    start,
)
from gameserver.codecs.superlab.conformance.rules import case
from gameserver.codecs.superlab.messages import JoinReply, Leave, Map
from gameserver.framework.conformance import check, like


@case("SL-10.1", "The others hear of a player who leaves a waiting room")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    bo.send(Leave())
    all_get([ada, cy], Leave(bo.id))


@case("SL-10.3", "A closed socket counts as leaving", "D")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    bo.hang_up()
    all_get([ada, cy], Leave(bo.id))


def admin_leaves(racers: list[Racer]) -> None:
    """The others then hang up, as the original's clients do."""
    ada, *others = racers
    ada.send(Leave())
    for racer in others:
        racer.find(Leave(racer.id))
    for racer in racers:
        racer.has_left = True
        racer.leave()


@case("SL-11.1", "When the admin leaves a waiting room, each player gets its own id", final=True)
def _(t: Run) -> None:
    admin_leaves(room(t, 3))
    t.shared(Host).find_out(t)


@case("SL-11.2", "When the admin leaves a race, each gets its own id, and it ends", final=True)
def _(t: Run) -> None:
    admin_leaves(race(t, 3))
    if (reply := t.shared(Host).next_reply(t)) or t.options.reopens:
        check("the next joiner's reply", reply, like(JoinReply, accepted=True))


@case("SL-11.3", "The admin's closed socket counts as leaving", "D")
def _(t: Run) -> None:
    ada, bo = room(t, 2)
    ada.hang_up()
    bo.expect(Leave(bo.id))


@case("SL-12.1", "The other connections are closed after the admin has left")
def _(t: Run) -> None:
    ada, *others = room(t, 3)
    ada.send(Leave())
    for racer in others:
        racer.expect_close(allowing=like(Leave))


@case("SL-12.2", "The next joiner is the admin of a fresh room, with no race and map 0")
def _(t: Run) -> None:
    on_trust(t)
    ada, bo = racers = room(t, 2)
    with t.setting_up():
        ada.send(Map(2))
        bo.expect(Map(2))
        start(racers)
        ada.send(Leave())
        bo.expect(like(Leave))
    cy = Racer(t, "Cy")
    cy.join(admin=True)
    check("Di's map", Racer(t, "Di").enter([cy]), Map(0))
