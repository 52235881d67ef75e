"""Cases about leaving."""

from collections.abc import Callable

from gameserver.codecs.superlab.conformance.racers import (
    Racer,
    Run,
    all_get,
    on_trust,
    race,
    room,
    start,
)
from gameserver.codecs.superlab.conformance.rules import case
from gameserver.codecs.superlab.messages import Leave, Map
from gameserver.framework.conformance import check, like


@case("SL-10.1", "The others hear of a player who leaves a waiting room")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    bo.send(Leave())
    all_get([ada, cy], Leave(bo.id))


@case("SL-10.2", "The others hear of a player who leaves a race, and race on")
def _(t: Run) -> None:
    ada, bo, cy = race(t, 3)
    bo.send(Leave())
    all_get([ada, cy], Leave(bo.id))
    cy.moves([ada, cy])


@case("SL-10.3", "A closed socket counts as leaving", "D")
def _(t: Run) -> None:
    ada, bo, cy = room(t, 3)
    bo.hang_up()
    all_get([ada, cy], Leave(bo.id))


@case.each(
    {
        "SL-11.1": ("When the admin leaves a waiting room, each player gets its own id", room),
        "SL-11.2": ("When the admin leaves a race, each player gets its own id", race),
    }
)
def _(t: Run, gather: Callable[[Run, int], list[Racer]]) -> None:
    ada, *others = gather(t, 3)
    ada.send(Leave())
    for racer in others:
        racer.expect(Leave(racer.id))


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
