"""Cases about maps, starts, moves and ends."""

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
from gameserver.codecs.superlab.messages import Frame, Map, Move, Start, Stop, Win
from gameserver.framework.conformance import check, like, other_than


def is_waiting(t: Run, racers: list[Racer]) -> None:
    """A newcomer gets in, and that is the next thing that the racers hear."""
    Racer(t, "Di").enter(racers)


@case("SL-5.1", "The admin's map goes to every other player")
def _(t: Run) -> None:
    ada, *others = room(t, 3)
    ada.send(Map(2))
    all_get(others, Map(2))


@case("SL-6.1", "The admin's start goes to every other player")
def _(t: Run) -> None:
    start(room(t, 3))


@case("SL-7.1", "Each player's move goes to all, the mover included, with the mover's id")
def _(t: Run) -> None:
    racers = race(t, 3)
    for step, racer in enumerate(racers):
        racer.moves(racers, step, step + 1)


@case("SL-7.3", "Moves may arrive a byte at a time")
def _(t: Run) -> None:
    _ada, bo = racers = race(t, 2)
    bo.trickle(*(Move(x, 1) for x in range(5)))
    all_get(racers, *(Move(x, 1, bo.id) for x in range(5)))


@case("SL-7.4", "A move's unused byte is not taken for its id")
def _(t: Run) -> None:
    ada, bo = racers = race(t, 2)
    bo.send(bytes([0, ada.id, 5, 6]))
    all_get(racers, Move(5, 6, bo.id))


@case("SL-7.5", "Unused bytes are ignored when read, and written as 0", "D")
def _(t: Run) -> None:
    on_trust(t)
    ada, bo = room(t, 2)
    seen = len(bo.raw)
    ada.send(b"\x06\x09\x02\x09", b"\x02\x09\x09\x09", b"\x01\x09\x09\x09")
    bo.find(like(Win))
    check("Bo's bytes", list(bo.raw[seen:]), [6, 0, 2, 0, 2, 0, 0, 0, 1, ada.id, 0, 0])


@case("SL-8.1", "A win goes to all, the winner included, with the winner's id")
def _(t: Run) -> None:
    _ada, bo, _cy = racers = race(t, 3)
    bo.send(Win())
    all_get(racers, Win(bo.id))


@case("SL-9.1", "The admin's stop goes to every other player")
def _(t: Run) -> None:
    ada, *others = race(t, 3)
    ada.send(Stop())
    all_get(others, Stop())


@case.each(
    {
        "SL-16.1": ("A move outside a race is ignored", Move(1, 1)),
        "SL-16.2": ("A win outside a race is ignored", Win()),
        "SL-16.3": ("A stop outside a race is ignored", Stop()),
    }
)
def _(t: Run, frame: Frame) -> None:
    ada, bo = racers = room(t, 2)
    ada.send(frame, Map(1))
    bo.expect(Map(1))
    is_waiting(t, racers)


@case.each(
    {
        "SL-16.4": ("A start in a race is ignored", 0, Start()),
        "SL-16.5": ("A map in a race is ignored", 0, Map(2)),
        "SL-16.6": ("A stop from a player who is not admin is ignored", 1, Stop()),
    }
)
def _(t: Run, sender: int, frame: Frame) -> None:
    ada, bo = racers = race(t, 2)
    racers[sender].send(frame)
    racers[sender].moves(racers)
    ada.send(Stop())
    bo.expect(Stop())
    check("Cy's map", Racer(t, "Cy").enter(racers), other_than(Map(2)))
