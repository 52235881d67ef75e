import pytest

from gameserver import IllegalMove, action
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Outcome, Reason
from tests.support.games import GAMES, Adding, Small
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


class NewVersion(Adding):
    version = 2


class Stricter(Adding):
    @action
    def add(self, turn, number: Small):
        raise IllegalMove("Never.")


class Quicker(Adding):
    @action
    def add(self, turn, number: Small):
        if number == 2:
            turn.win()


class Greedier(Adding):
    @action
    def add(self, turn, number: Small):
        if number == 2:
            turn.keep()


class Broken(Adding):
    added: int = 0


@pytest.mark.parametrize(
    ("games", "note"),
    [
        ([], "the game adding is no longer installed"),
        ([NewVersion], "the rules went from version 1 to 2"),
        ([Stricter], "a stored move is refused: Never."),
        ([Quicker], "the stored moves now end the match"),
        ([Greedier], "a stored move is refused: The turn does not end there."),
        ([Broken], "the rules fail on the stored moves"),
    ],
)
def test_changed_rules_abort_the_match_and_it_stays_readable(crashed, games, note):
    stored = crashed.restarted(games).stored()
    assert stored.summary.outcome == Outcome(Reason.RULES_CHANGED, note=note)
    assert len(stored.entries) == 2
