"""What each audience of a game with secrets gets, and what it does not."""

from dataclasses import replace

import pytest

from gameserver import Game, TimeControl, action
from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rules.outcome import Reason
from tests.support.games import Adding
from tests.support.rig import Rig, play


class Spy(Game):
    """One seat acts in secret, as often as it likes, until the timer ends the night."""

    name = "spy"
    seats = range(3, 4)
    time_control = TimeControl(bank=60)

    spy: int = 1
    lamp: bool = False

    def setup(self, table):
        table.pass_to(self.spy)
        table.set_timer("dawn", 10, public=True)

    def view(self, seat):
        return {"lamp": self.lamp, "is_spy": seat == self.spy}

    def who_hears(self, speaker):
        return [0] if speaker == self.spy else []

    def on_timer(self, table, name):
        if name == "dawn":
            table.pass_to(0, public=True)

    @action
    def sneak(self, turn, lamp: bool = False):
        self.lamp = lamp
        turn.set_timer("footsteps", 1)
        turn.pass_to(self.spy)


class OtherSpy(Spy):
    spy: int = 2


def night(game, sneaks):
    """All that seat 0, a watcher and the observers get, but for the players' ids."""
    rig = Rig(games=[game])
    players, watcher = rig.seated("spy", 3), rig.player("W")
    watcher.ok(commands.Watch(1))
    for _ in range(sneaks):
        rig.wait(2)
        players[game().spy].play("sneak")
    rig.wait(9 - 2 * sneaks)
    scenes = [
        replace(each.ok(commands.Look()), room=None, entries=0) for each in (players[0], watcher)
    ]
    first = players[0].heard(events.Started)[0].decisions[0]  # each match has its own
    scenes[0] = replace(scenes[0], decision=scenes[0].decision - first)
    rig.wait(2)
    heard = [
        [
            (
                e.sequence,
                e.event if isinstance(e.event, events.Recorded | events.Shown) else type(e.event),
            )
            for e in envelopes
        ]
        for envelopes in (players[0].envelopes, watcher.envelopes, rig.public)
    ]
    return scenes, heard, [each.entries for each in rig.public]


def test_others_get_the_same_whoever_is_secretly_on_turn_and_whatever_it_does():
    scenes, heard, _ = quiet = night(Spy, 0)
    assert quiet == night(Spy, 3) == night(OtherSpy, 1)
    assert (scenes[0].on_turn, scenes[0].time_left, scenes[0].clocks.timers) == (
        (),
        None,
        {"dawn": 1},
    )
    assert (heard[0][-1][1].on_turn, heard[0][-1][1].clocks.banks) == ((0,), (60, 60, 60))


@pytest.mark.parametrize("restarts", [False, True])
def test_a_hidden_action_shows_only_by_what_it_changes_in_a_view(restarts):
    rig = Rig(games=[Spy])
    other, spy, _ = rig.seated("spy", 3)
    if restarts:
        rig = rig.restarted()
        other, spy, _ = (rig.player(name, secret=name, reclaim=True) for name in "ABC")
    spy.play("sneak")
    spy.play("sneak", lamp=True)
    assert [each.view["lamp"] for each in other.heard(events.Shown)] == [True]
    assert other.heard(events.Recorded) == []
    assert [each.on_turn for each in spy.heard(events.Recorded)] == [(1,), (1,)]


def test_the_public_view_is_made_only_for_an_audience():
    asked = []

    class Counted(Adding):
        def view(self, seat):
            asked.append(seat)
            return self

        @action(public=True)
        def add(self, turn, number: int): ...

    a, _ = Rig(games=[Counted], is_observed=False).seated("adding")
    asked.clear()
    a.play("add", number=1)
    assert asked == [0, 1]


@pytest.mark.parametrize("is_observed", [False, True])
def test_no_answer_waits_for_a_commit_that_its_asker_must_not_know_of(is_observed):
    rig = Rig(games=[Spy], is_observed=is_observed)
    (other, spy, third), watcher = rig.seated("spy", 3), rig.player("W")
    rig.disk.is_slow = True
    assert spy.send(play("sneak")) == []
    for command in commands.Watch(1), commands.Look(), commands.Draw(), commands.Leave():
        watcher.ok(command)
    other.ok(commands.Look())
    assert spy.send(commands.Look()) == []
    rig.land()
    assert spy.send(commands.Say("psst")) == other.send(commands.Look()) == []
    assert third.ok(commands.Look()).chat == ()
    rig.land()
    assert spy.send(play("sneak", lamp=True)) == watcher.send(commands.Watch(1)) == []


def test_a_late_watcher_learns_nothing_hidden():
    rig = Rig(games=[Spy], is_observed=False)
    spy = rig.seated("spy", 3)[1]
    spy.play("sneak", lamp=True)

    watcher = rig.player("W")
    assert watcher.ok(commands.Watch(1)).view["lamp"] is True
    spy.play("sneak", lamp=True)
    assert watcher.envelopes == []
    spy.play("sneak", lamp=False)
    assert [each.view["lamp"] for each in watcher.heard(events.Shown)] == [False]


def test_the_rules_decide_who_hears_chat():
    players = Rig(games=[Spy]).seated("spy", 3)
    players[1].ok(commands.Say("psst"))
    assert players[2].refused(commands.Say("what?")).code is Code.FORBIDDEN
    assert [len(each.heard(events.Said)) for each in players] == [1, 1, 0]


def test_a_view_that_holds_itself_is_the_games_fault():
    class Circular(Adding):
        name = "adding"

        def view(self, seat):
            seen = []
            seen.append(seen if self.added else None)
            return seen

    rig = Rig(games=[Circular])
    a, _ = rig.seated("adding")
    a.send(play("add", number=1))
    assert a.heard(events.Ended)[0].outcome.reason is Reason.RULE_ERROR
