import pytest

from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Outcome, Reason
from tests.support.games import GAMES
from tests.support.rig import Rig, play


@pytest.fixture
def crashed():
    rig = Rig(games=GAMES)
    a, b = rig.seated("adding")
    a.play("add", number=1)
    rig.wait(5)
    b.play("add", number=2)
    rig.disk.is_slow = True
    assert a.send(play("add", number=3)) == []
    return rig


def come_back(rig, name):
    return rig.player("?", secret=name, reclaim=True)


def test_play_goes_on_from_the_last_stored_move_and_downtime_is_free(crashed):
    rig = crashed.restarted()
    a = come_back(rig, "A")
    assert (a.welcome.scene.view, a.welcome.scene.on_turn) == ({"added": [1, 2]}, (0,))
    rig.wait(50)
    come_back(rig, "B")
    rig.wait(2)
    a.play("add", number=4)
    assert [(each.at, each.ms) for each in rig.stored().entries] == [
        (0, 0),
        (5000, 5000),
        (7000, 2000),
    ]


def test_new_rooms_do_not_take_a_recovered_rooms_number(crashed):
    rig = crashed.restarted()
    assert rig.seated("gomoku")[0].room.id > 1


def test_match_that_nobody_returns_to_is_aborted_with_its_history(crashed):
    rig = crashed.restarted()
    rig.wait(61)
    assert (rig.stored().summary.outcome, len(rig.stored().entries)) == (
        Outcome(Reason.INTERRUPTED),
        2,
    )
    assert rig.core.lobby.rooms == {}


def test_player_who_returns_beats_one_who_does_not(crashed):
    rig = crashed.restarted()
    come_back(rig, "B")
    rig.wait(61)
    assert rig.stored().summary.outcome == Outcome(Reason.DISCONNECTED, 1).for_seats(2)


def test_secrets_and_chance_carry_over():
    rig = Rig(games=GAMES)
    a, _, _ = rig.seated("dice", 3, Policy.READY_UP)
    a.play("roll", wish=1)
    assert come_back(rig.restarted(), "A").welcome.scene.view == a.ok(commands.Look()).view


def test_protocol_that_cannot_resume_aborts_at_once():
    rig = Rig()
    a, _ = rig.seated("maze", policy=Policy.HOSTED, protocol="superlab")
    a.ok(commands.Start())
    outcome = rig.restarted().stored().summary.outcome
    assert outcome == Outcome(Reason.INTERRUPTED, note="superlab cannot resume a match")
