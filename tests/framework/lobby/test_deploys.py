"""Running matches meet edited rules, new versions, no rules and failing ones."""

import json
from dataclasses import dataclass
from random import Random
from typing import Annotated

import pytest
from pydantic import BaseModel, create_model
from twisted.logger import capturedLogs, formatEvent

from gameserver import AsJson, IllegalMove, action
from gameserver.framework.match import history
from gameserver.framework.plugins import by_name
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.entries import Failed
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.server.replays import files
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay
from tests.support.games import Adding, Dice, Small, Ticking
from tests.support.rig import Rig, play

DAY = 24 * 3600
SLOW = TimeControl(per_move=DAY)


def edited(base=Adding, **members):
    """With the fingerprint of another file."""
    fields = {name: (type(value), value) for name, value in members.items()}
    return create_model(base.__name__, __base__=base, __module__=__name__, **fields)


def begin(game=Adding, time=None, moves=(1, 2), policy=Policy.AUTOMATIC, names="AB"):
    rig = Rig(games=[game])
    players = [rig.player(name, secret=name) for name in names]
    players[0].ok(commands.OpenRoom(rig.venue(game.name, policy), "", True, {}, time))
    for each in players[1:]:
        each.ok(commands.Join(1))
    for each in players:
        each.ok(commands.Ready())
    for turn, number in enumerate(moves):
        players[turn % 2].play("add", number=number)
    return rig, players


def idle(game=Adding, moves=(1, 2)):
    rig, players = begin(game, SLOW, moves)
    for each in players:
        each.ok(commands.Disconnect())
    rig.wait(3600)
    assert rig.core.lobby.rooms == {}
    return rig


def back(rig, name):
    rig.run(rig.core.load_seat(name))
    client = rig.player("?", secret=name, reclaim=True)
    client.entry = client.welcome.scene or client.send(commands.Join(1))[0]
    return client


def kinds(rig):
    return [each.kind for each in rig.stored().entries]


def views(record, *games):
    replay = Replay(record, by_name(games)[record.game])
    return [json.loads(each)["view"] for each in replay.frames(0, 100, None, 60)]


@pytest.fixture(params=["in memory", "idle", "past a snapshot"])
def running(request, monkeypatch):
    """The players last saw [1, 2, 1, 2, 1, 2], and A is on turn."""
    if request.param == "past a snapshot":
        monkeypatch.setattr(history, "SPAN", 2)
        monkeypatch.setattr("gameserver.framework.rules.checkpoint._MIN_SPAN", 2)
    moves = [1, 2] * 3
    return idle(moves=moves) if request.param == "idle" else begin(moves=moves)[0]


class Doubling(Adding):
    bonus: int = 0

    @action
    def add(self, turn, number: Small):
        self.added.append(2 * number)
        self.bonus += 1
        if number == 8:
            turn.win()


class Stricter(Adding):
    @action
    def add(self, turn, number: Small):
        if number < 3:
            raise IllegalMove("Too small.")
        self.added.append(number)


class Quicker(Adding):
    @action
    def add(self, turn, number: Small):
        self.added.append(number)
        turn.win() if number == 2 else turn.keep()


@pytest.mark.parametrize("game", [Doubling, Stricter, Quicker, edited(bonus=0)])
def test_after_an_edit_a_match_goes_on_from_what_its_players_saw(running, game):
    rig = running.restarted([game])
    a, _ = back(rig, "A"), back(rig, "B")
    assert (a.entry.view["added"], a.entry.view.get("bonus", 0)) == ([1, 2] * 3, 0)
    assert a.entry.on_turn == (0,)
    assert a.ok(commands.Play(play("add", number=3).actions, decision=a.entry.decision))
    seen = a.ok(commands.Look())
    again = back(rig.restarted(), "A").entry
    assert (again.view, again.decision) == (seen.view, seen.decision)
    assert again.history == seen.history[-len(again.history) :]


def test_a_move_that_was_answered_before_an_edit_is_not_played_again():
    rig, (a, _) = begin()
    move = commands.Play(play("add", number=3).actions, decision=a.ok(commands.Look()).decision)
    answer = a.ok(move)
    a = back(rig.restarted([Doubling]), "A")
    assert (a.ok(move), a.ok(commands.Look()).view["added"]) == (answer, [1, 2, 3])


def test_the_replay_and_the_file_show_what_was_played():
    rig = begin()[0].restarted([Doubling])
    a, _ = back(rig, "A"), back(rig, "B")
    a.play("add", number=8)
    record = Record.stored(rig.stored())
    played = [[], [1], [1, 2], [1, 2], [1, 2, 16]]
    assert [each["added"] for each in views(record, Doubling)] == played
    saved = files.write(Replay(record, None), "jsonl")
    opened = files.read(saved, by_name([Stricter]).get)
    assert [each["added"] for each in views(opened, Stricter)] == played
    with pytest.raises(Exception, match='"position" has a value'):
        files.read(saved.replace(b'"shown"', b'"state"'), by_name([Stricter]).get)


def test_no_undo_goes_back_past_an_edit_but_later_moves_can_be_undone():
    rig = begin()[0].restarted([Doubling])
    a, b = back(rig, "A"), back(rig, "B")
    assert a.send(commands.AskUndo())[0].code is Code.CONFLICT
    a.play("add", number=3)
    a.ok(commands.AskUndo())
    b.ok(commands.AnswerUndo(agree=True))
    a.play("add", number=1)
    assert back(rig.restarted(), "A").entry.view == {"added": [1, 2, 2], "bonus": 1}
    assert views(Record.stored(rig.stored()), Doubling)[-1]["added"] == [1, 2, 2]


def test_an_edit_that_is_taken_back_before_any_move_leaves_no_trace():
    rig = begin(edited(bonus=5))[0].restarted([Adding])
    assert back(rig, "A").entry.view == {"added": [1, 2]}
    rig = rig.restarted([edited(bonus=0)])
    assert (back(rig, "A").entry.view["bonus"], kinds(rig)) == (5, ["acted"] * 2)


class Second(Doubling):
    version = 2


class Upgrading(Adding):
    version = 3

    total: int = 0

    @classmethod
    def upgrade_state(cls, version, state):
        return {"added": state["added"], "total": sum(state["added"]) + 100 * version}


class FailingUpgrade(Upgrading):
    @classmethod
    def upgrade_state(cls, version, state):
        raise KeyError(state["added"])


def test_a_match_keeps_its_version_and_the_rooms_next_match_has_the_newest():
    rig = begin(policy=Policy.READY_UP)[0].restarted([Second, Adding])
    players = a, b = back(rig, "A"), back(rig, "B")
    a.play("add", number=3)
    assert a.ok(commands.Look()).view == {"added": [1, 2, 3]}
    b.ok(commands.Resign())
    assert views(Record.stored(rig.stored()), Second, Adding)[3] == {"added": [1, 2, 3]}
    for each in players:
        each.ok(commands.Ready())
    assert (a.ok(commands.Look()).view["bonus"], rig.stored().summary.rules_version) == (0, 2)


def test_a_match_is_upgraded_once(running):
    rig = running.restarted([Upgrading])
    assert back(rig, "A").entry.view == {"added": [1, 2] * 3, "total": 109}
    rig = rig.restarted()
    assert back(rig, "A").entry.view["total"] == 109
    assert (rig.stored().summary.rules_version, kinds(rig).count("revised")) == (3, 1)
    assert views(Record.stored(rig.stored()), Upgrading)[2] == {"added": [1, 2], "total": 103}


class Retyped(Adding):
    added: int = 0


class Unviewable(Adding):
    def view(self, seat):
        raise KeyError(self.added)


class MistypedUpgrade(Upgrading):
    @classmethod
    def upgrade_state(cls, version, state):
        return {"addend": state["added"], "total": 0}


class Hurried(Adding):
    pace = "realtime"


@pytest.mark.parametrize(
    ("games", "why"),
    [
        ([], "does not have its game"),
        ([Second], "has no upgrade_state"),
        ([FailingUpgrade], "upgrade_state"),
        ([MistypedUpgrade], "has lost the field addend and gained added"),
        ([Hurried], 'the pace "turns"'),
        ([Retyped], "the field added"),
        ([Unviewable], "the rules fail"),
    ],
)
def test_a_match_that_cannot_run_waits_whole_until_it_can(running, games, why):
    before = back(running.restarted(), "A").entry
    with capturedLogs() as logs:
        rig = running.restarted(games)
    assert any("1 match of adding is suspended" in formatEvent(each) for each in logs)
    rig.wait(30 * DAY)
    summary, a = rig.stored().summary, back(rig, "A")
    assert (summary.status, why in summary.suspended) == ("running", True)
    assert a.entry.hint == {"suspended": summary.suspended}
    assert [each.reason for each in a.heard(events.Suspended)] == [summary.suspended]
    assert [each.suspended for each in a.ok(commands.MyRooms())] == [summary.suspended]
    assert rig.core.count_suspended() == {"adding": 1}
    rig = rig.restarted().restarted([Adding])
    after = back(rig, "A").entry
    assert (after.view, after.decision, after.history) == (
        before.view,
        before.decision,
        before.history,
    )
    assert after.time_left == pytest.approx(before.time_left, abs=1)
    assert (rig.stored().summary.suspended, rig.core.count_suspended()) == (None, {})


def test_an_idle_match_that_was_suspended_runs_out_of_time_as_if_it_had_not_been():
    rig = idle().restarted([])
    rig.wait(9 * DAY)
    rig = rig.restarted([Adding])
    rig.wait(DAY - 3600 - 10)
    assert rig.stored().summary.outcome is None
    rig.wait(20)
    assert rig.stored().summary.outcome.reason is Reason.TIMEOUT


def test_the_operator_closes_a_suspended_room(running):
    rig = running.restarted([])
    assert rig.operator(commands.CloseRoom(1)) is None
    assert (rig.stored().summary.outcome.reason, rig.stored_rooms()) == (Reason.STOPPED, [])
    assert rig.core.count_suspended() == {}


def test_a_waiting_room_outlasts_a_start_without_its_game():
    rig = begin(time=SLOW, moves=(), names="A")[0].restarted([]).restarted([Adding])
    assert back(rig, "A").entry.room.id == 1


def test_a_failing_rule_suspends_a_slow_match_until_the_rules_have_changed():
    rig, (a, b) = begin(time=SLOW)
    with capturedLogs() as logs:
        (refusal,) = a.send(play("add", number=9))
    assert (refusal.code, "suspended" in refusal.hint) == (Code.FAILED, True)
    assert any('raise KeyError("nine")' in formatEvent(each) for each in logs)
    assert [type(each.event) for each in b.envelopes[-3:-1]] == [events.Suspended, events.Closed]
    assert rig.stored().entries[-1].step.actions == play("add", number=9).actions
    rig = rig.restarted()
    assert isinstance(back(rig, "A").entry, Refusal)
    a = back(rig.restarted([Stricter]), "A")
    a.play("add", number=9)
    assert a.ok(commands.Look()).view == {"added": [1, 2, 9]}


def test_a_failing_rule_aborts_any_other_match_with_the_step_on_record():
    rig, (a, _) = begin()
    a.send(play("add", number=9))
    ((failure, referee),) = Replay(
        Record.stored(rig.stored()), by_name([Adding])["adding"]
    ).failures()
    assert rig.stored().summary.outcome.reason is Reason.RULE_ERROR
    with pytest.raises(Exception, match="nine"):
        referee.retry(failure.step)


class Leaky(Dice):
    @action
    def roll(self, turn, wish: Small):
        raise KeyError(self.rolls, wish)

    def on_leave(self, turn):
        raise KeyError(self.rolls)


@pytest.mark.parametrize("command", [play("roll", wish=6), commands.Leave()])
def test_a_failure_shows_no_secret_and_costs_no_seat_while_the_match_can_go_on(command):
    rig, (a, *_) = begin(Leaky, SLOW, (), Policy.READY_UP, "ABC")
    (secret,) = a.ok(commands.Look()).view["mine"]
    with capturedLogs() as logs:
        a.send(command)
    log = "\n".join(map(formatEvent, logs))
    assert ("KeyError" in log, str(secret) in log) == (True, False)
    assert [(type(each), each.step) for each in Record.stored(rig.stored()).public().entries] == [
        (Failed, None)
    ]
    assert back(rig.restarted([Dice]), "A").entry.view == {"mine": [secret]}


class Faster(Ticking):
    def on_tick(self, table):
        self.ticks += 2


@pytest.mark.parametrize(("is_clean", "ticks"), [(True, 4), (False, 5)])
def test_a_real_time_match_goes_on_exactly_after_a_stop_and_else_from_its_last_second(
    is_clean, ticks
):
    rig, _ = begin(Ticking, moves=(), policy=Policy.READY_UP)
    rig.wait(2.2)
    if is_clean:
        rig.core.router.stop()
    assert back(rig.restarted([Faster]), "A").entry.view["ticks"] == ticks


class Shuffled(Adding):
    bag: Annotated[Random, AsJson(lambda _: "a bag", lambda _: Random(0))] = Random(1)


class Hidden(Adding):
    _bag: Random = Random(1)


def test_state_that_cannot_be_stored_exactly_comes_back_by_replay_or_is_named():
    for game in Shuffled, Hidden:
        assert back(begin(game)[0].restarted(), "A").entry.view["added"] == [1, 2]
    with capturedLogs() as logs:
        back(begin(Shuffled)[0].restarted([type("S", (Doubling, Shuffled), {})]), "A")
    assert any("the field bag was made again" in formatEvent(each) for each in logs)
    rig = begin(Hidden)[0].restarted([type("H", (Doubling, Hidden), {})])
    assert "_bag" in rig.stored().summary.suspended


class Card(BaseModel):
    rank: int = 1


@dataclass
class Token:
    x: int = 1


class Dealt(Adding):
    hand: dict[str, int] = {"ace": 1}

    def view(self, seat):
        return {"added": self.added}


class Blank(BaseModel):
    pass


@pytest.mark.parametrize(("hand", "is_suspended"), [(Card(), True), (Blank(), False)])
def test_a_key_of_a_secret_dict_is_never_named(hand, is_suspended):
    rig, _ = begin(Dealt)
    with capturedLogs() as logs:
        rig = rig.restarted([edited(Dealt, hand=hand)])
    reason = rig.stored().summary.suspended
    told = "\n".join([*map(formatEvent, logs), reason or ""])
    assert (bool(reason), "the field hand" in told, "ace" in told) == (is_suspended, True, False)


VALUES = 3, "text", 2.5, (1, 2), [4], {"a": 1}, {5}, Card(), Token(), None


@pytest.mark.parametrize("seed", range(12))
def test_fields_are_edited_at_random_and_then_put_back_and_no_match_is_aborted(seed):
    random = Random(seed)
    fields = first = {name: random.choice(VALUES) for name in "abc"}
    rig = idle(edited(**first)) if seed % 2 else begin(edited(**first))[0]
    seen = back(rig.restarted(), "A").entry.view
    for _ in range(5):
        kept = {name: value for name, value in fields.items() if random.random() < 0.8}
        fields = kept | {random.choice("abcde"): random.choice(VALUES)}
        rig = rig.restarted([edited(**fields)])
        entry = back(rig, "A").entry
        assert rig.stored().summary.suspended if isinstance(entry, Refusal) else entry.view["added"]
    assert back(rig.restarted([edited(**first)]), "A").entry.view == seen


def test_a_damaged_position_suspends_its_match_and_does_not_stop_the_start(running):
    for table, column in ("entries", "entry"), ("batches", "entries"):
        running.disk.db.execute(
            f"""UPDATE {table} SET {column} = replace({column}, '"step":', '')"""
        )
    with capturedLogs() as logs:
        rig = running.restarted([Doubling])
    assert rig.stored().summary.suspended == "its position cannot be rebuilt"
    assert any("JSONDecodeError" in formatEvent(each) for each in logs)


class Loaded(Dice):
    version = 2

    @classmethod
    def upgrade_state(cls, version, state):
        return state


def test_the_file_of_a_revised_match_has_no_secret_while_it_runs():
    rig = begin(Dice, SLOW, (), Policy.READY_UP, "ABC")[0].restarted([Loaded])
    a = back(rig, "A")
    a.play("roll", wish=1)
    secret = str(a.ok(commands.Look()).view["mine"][-1]).encode()
    assert "revised" in kinds(rig)
    assert secret not in files.write(Replay(Record.stored(rig.stored()), None), "jsonl")
