"""Banks, timeouts and timers, in live play and in `gameserver.testing` alike."""

import pytest

from gameserver import Game, TimeControl, action
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.referee import Referee
from gameserver.testing import Match, check
from tests.support.rig import Rig


class Blitz(Game):
    name = "blitz"
    seats = ("white", "black")
    time_control = TimeControl(bank=60, increment=2)

    log: list[tuple[str, float]] = []

    @action
    def move(self, turn):
        self.log.append(("move", turn.now))
        if len(self.log) > 20:
            turn.draw()

    @action(off_turn=True)
    def light_fuse(self, turn):
        turn.set_timer("fuse", 10)

    @action(off_turn=True)
    def cut_fuse(self, turn):
        turn.cancel_timer("fuse")

    def on_timer(self, table, name):
        self.log.append((name, table.now))


class Patient(Blitz):
    name = "patient"
    time_control = TimeControl(per_move=5)

    def on_timeout(self, turn):
        self.log.append(("idle", turn.now))
        if len(self.log) == 4:
            super().on_timeout(turn)


@pytest.fixture
def rig():
    return Rig(games=[Blitz, Patient])


def scene(player):
    return player.ok(commands.Look())


def test_a_bank_pays_for_each_turn_gains_its_increment_and_runs_out(rig):
    white, black = rig.seated("blitz")
    rig.wait(10)
    white.play("move")
    assert black.heard(events.Recorded)[-1].clocks.banks == (52, 60)
    rig.wait(1)
    black.play("move")
    rig.wait(51.9)
    assert scene(white).clocks.left == (0.1, 61)
    rig.wait(0.2)
    outcome = rig.stored().summary.outcome
    assert (outcome.reason, outcome.results) == (Reason.TIMEOUT, ("loss", "win"))


def test_an_action_out_of_turn_leaves_the_turn_and_the_clocks_alone(rig):
    white, black = rig.seated("blitz")
    rig.wait(3)
    black.play("light_fuse")
    white.play("light_fuse")
    rig.wait(1)
    assert (scene(white).on_turn, scene(white).clocks.banks) == ((0,), (56, 60))
    assert [each.name for each in black.ok(commands.ListActions())] == ["cut_fuse", "light_fuse"]


def test_a_timer_can_be_moved_and_cancelled_and_replays_exactly(rig):
    white, black = rig.seated("blitz")
    for _ in range(2):
        black.play("light_fuse")
        rig.wait(4)
    assert scene(white).clocks.timers == {"fuse": 6}
    rig.wait(7)
    black.play("light_fuse")
    white.play("cut_fuse")
    rig.wait(20)
    stored = rig.stored()
    replayed = Referee.replay(rig.core.games["blitz"], stored.opening, stored.entries)
    assert scene(white).view["log"] == replayed.state()["log"] == [["fuse", 14]]


def test_on_timeout_plays_for_a_seat_or_lets_it_drop_out(rig):
    white, _ = rig.seated("patient")
    rig.wait(16)
    assert (scene(white).on_turn, scene(white).playing) == ((1,), (0, 1))
    rig.wait(5)
    outcome = rig.stored().summary.outcome
    assert (outcome.reason, outcome.winner) == (Reason.TIMEOUT, 0)


def test_an_undo_gives_back_the_clocks_and_the_timers(rig):
    white, black = rig.seated("blitz")
    black.play("light_fuse")
    rig.wait(7)
    white.play("move")
    rig.wait(8)
    white.ok(commands.AskUndo())
    black.ok(commands.AnswerUndo(True))
    for now in scene(white), restarted_with_players(rig)[1]:
        assert (now.clocks.banks, now.clocks.timers, now.view) == (
            (60, 60),
            {"fuse": 10},
            {"log": []},
        )


def restarted_with_players(rig):
    rig = rig.restarted()
    players = [rig.player(name, secret=name, reclaim=True) for name in "AB"]
    return rig, scene(players[0])


def test_clocks_and_timers_go_on_from_where_they_stood_after_any_number_of_restarts(rig):
    white, black = rig.seated("blitz")
    white.play("move")
    rig.wait(20)
    black.play("light_fuse")
    rig.wait(3)
    rig, now = restarted_with_players(rig.restarted().restarted())
    assert (now.clocks.banks, now.clocks.timers) == ((62, 37), {"fuse": 7})
    rig.wait(37.1)
    assert [each.kind for each in rig.stored().entries[-2:]] == ["timer", "departed"]


def test_a_rooms_own_time_control_comes_first_and_pairs_only_with_its_like(rig):
    def seek(name, **choices):
        command = commands.QuickJoin(rig.venue("gomoku"), **choices)
        return rig.player(name, secret=name).ok(command).room

    own = TimeControl(bank=30)
    rooms = [seek("A", time_control=own), seek("C"), seek("D", options={"size": 9})]
    assert [room.id for room in rooms] == [1, 2, 3]
    assert seek("B", time_control=TimeControl(bank=30.0)).id == 1
    assert seek("E", options={"size": 15}, time_control=TimeControl(per_move=300)).id == 2
    assert seek("F", options={"size": 9}).match is None  # its scene comes before the start
    assert rig.stored().opening.options["size"] == 9
    assert restarted_with_players(rig)[1].room.time_control == own


@pytest.mark.parametrize(
    ("game", "options", "reason"),
    [
        ("gomoku", {"size": 3}, "size: Input should be greater than or equal to 5."),
        ("maze", {"maps": "/etc"}, "'maps' is not yours to choose. These are: map."),
    ],
)
def test_only_the_options_that_a_game_opens_can_be_chosen(rig, game, options, reason):
    command = commands.OpenRoom(rig.venue(game, Policy.READY_UP), options=options)
    assert rig.player("A").refused(command).reason == reason


def test_a_test_can_wait_for_timers_and_clocks():
    match = Match(Patient)
    white, black = match.seats
    black.light_fuse()
    match.wait(3)
    assert (white.time_left(), match.timers) == (2, {"fuse": 7})
    white.move()
    match.wait(8)
    assert (match.game.log, match.now) == ([("move", 3), ("idle", 8), ("fuse", 10)], 11)
    match.wait(100)
    assert (match.outcome.reason, match.winner, match.now) == (Reason.TIMEOUT, black, 13)


def test_check_reaches_timers_and_timeouts():
    class Faulty(Patient):
        def on_timer(self, table, name):
            raise KeyError(name)

    check(Patient, matches=10)
    with pytest.raises(AssertionError, match=r"light_fuse\(\)\n(.*match.wait.*\n?)+$"):
        check(Faulty)
