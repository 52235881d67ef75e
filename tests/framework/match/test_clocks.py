import pytest

from gameserver.framework.players import Traits
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Outcome, Reason
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.rig import Rig, play

CONFIRMS = Traits(confirms=True)


@pytest.fixture
def rig():
    rig = Rig(listen("native", move_time=10), GAMES)
    rig.core.time.start(rig.core.journal.is_stalled)
    return rig


def outcome(rig):
    return rig.stored().summary.outcome


def thinking(rig):
    return [entry.ms for entry in rig.stored().entries if entry.kind == "acted"]


def test_clock_runs_on_through_refusals_and_kept_turns(rig):
    a, _ = rig.seated("adding")
    rig.wait(4)
    a.refused(play("add", number=7))
    rig.wait(4)
    a.play("add", number=0)
    rig.wait(1.9)
    assert outcome(rig) is None
    rig.wait(0.2)
    assert outcome(rig) == Outcome(Reason.TIMEOUT, 1).for_seats(2)


def test_each_turn_has_the_whole_move_time(rig):
    players = rig.seated("adding")
    for player in players * 2:
        rig.wait(9.5)
        player.play("add", number=1)
    assert thinking(rig) == [9500] * 4


def test_first_clock_waits_for_both_confirmations_and_later_ones_for_the_movers(rig):
    a, b = rig.seated("adding", traits=CONFIRMS)
    a.ok(commands.Confirm())
    rig.wait(0.5)
    b.ok(commands.Confirm())
    rig.wait(2)
    a.play("add", number=1)
    rig.wait(0.25)
    b.ok(commands.Confirm())
    rig.wait(3)
    b.play("add", number=1)
    assert thinking(rig) == [2000, 3000]


def test_holding_back_a_confirmation_buys_only_the_grace(rig):
    a, b = rig.seated("adding", traits=CONFIRMS)
    rig.wait(5)
    a.ok(commands.Confirm())
    b.ok(commands.Confirm())
    rig.wait(5.9)
    assert outcome(rig) is None
    rig.wait(0.2)
    assert outcome(rig) == Outcome(Reason.TIMEOUT, 1).for_seats(2)


def test_stalled_server_charges_nobody(rig):
    a, _ = rig.seated("adding")
    rig.wait(2)
    rig.clock.advance(3600)  # in one leap, as a frozen process finds it
    rig.wait(1)
    a.play("add", number=1)
    assert 3000 <= thinking(rig)[0] <= 3075


def test_clocks_stand_still_while_the_server_cannot_store(rig):
    (a, _), (other, _) = rig.seated("adding"), rig.seated("adding")
    rig.disk.is_full = True
    other.send(play("add", number=1))
    rig.wait(60)
    rig.disk.is_full = False
    rig.wait(1)
    assert a.ok(commands.Look()).time_left > 8.5


def test_in_a_simultaneous_round_only_the_late_lose(rig):
    _, b = rig.seated("bidding")
    b.play("bid", amount=1)
    rig.wait(10.1)
    assert outcome(rig) == Outcome(Reason.TIMEOUT, 1).for_seats(2)
    rig.seated("bidding")
    rig.wait(10.1)
    assert outcome(rig) == Outcome(Reason.ABANDONED)


def test_ticks_keep_time(rig):
    (a,) = rig.seated("ticking", 1, Policy.OPEN)
    a.ok(commands.Start())
    rig.wait(6)
    assert [entry.at for entry in rig.stored().entries] == list(range(500, 5001, 500))


def test_match_time_ends_a_real_time_match_by_its_rules():
    rig = Rig()
    a, b = rig.seated("coin_race", policy=Policy.OPEN, traits=Traits())
    a.play("score", score=99)  # before the start, so it counts for nothing
    a.ok(commands.Start())
    b.play("score", score=3)
    rig.wait(484)
    assert outcome(rig) is None
    rig.wait(2)
    assert outcome(rig) == Outcome(Reason.SCORE, 1, (0, 3)).for_seats(2)
