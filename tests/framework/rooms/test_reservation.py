import pytest

from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.reservation import Booking, Reservation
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
