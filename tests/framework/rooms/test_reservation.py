import pytest

from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.time_control import TimeControl
from tests.support.examples import Whist
from tests.support.rig import Rig


def seated(rig, game, reservation):
    room = rig.operator(commands.Reserve(rig.venue(game), reservation)).id
    players = [rig.player(each.name, secret=each.name) for each in reservation.bookings]
    for player in players:
        player.ok(commands.Join(room))
    return players


def test_reserved_matches_with_one_seed_get_the_same_deal():
    def deal(seed):
        reservation = Reservation(tuple(map(Booking, "ABC")), seed=seed)
        first, *_ = seated(Rig(games=[Whist]), "whist", reservation)
        return first.ok(commands.Look()).view["hands"][0]

    assert deal("one") == deal("one") != deal("two")


@pytest.mark.parametrize("restarts", [False, True])
def test_a_reserved_seat_has_its_own_time(restarts):
    bookings = Booking("A", None, TimeControl(bank=10, increment=2)), Booking("B")
    rig = Rig()
    a, b = seated(rig, "gomoku", Reservation(bookings, time_control=TimeControl(per_move=3)))
    rig.wait(4)
    a.play("place", x=0, y=0)
    if restarts:
        rig = rig.restarted()
        a, b = (rig.player(name, secret=name, reclaim=True) for name in "AB")

    assert b.ok(commands.Look()).clocks.left == (8, 3)
    rig.wait(3.1)
    assert a.heard(events.Ended)[0].outcome.results == ("win", "loss")


@pytest.mark.parametrize("restarts", [False, True])
def test_an_opening_has_its_own_options_and_earns_no_increment(restarts):
    opening = tuple(Action("place", {"x": x, "y": 0}) for x in range(4))
    terms = {"time_control": TimeControl(bank=300, increment=3), "options": {"size": 7}}
    rig = Rig()
    a, _ = seated(rig, "gomoku", Reservation((Booking("A"), Booking("B")), opening, **terms))
    a.play("place", x=0, y=1)
    if restarts:
        a = rig.restarted().player("A", secret="A", reclaim=True)

    scene = a.ok(commands.Look())
    assert (scene.clocks.banks, scene.room.match.options["size"]) == ((303, 300), 7)
