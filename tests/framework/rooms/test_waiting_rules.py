"""Questions, calls and events in a room: who is told what, and what a restart keeps."""

import asyncio

import pytest
from twisted.internet.defer import Deferred

from gameserver import Action, Game, action
from gameserver.framework.plugins import by_name
from gameserver.framework.refusals import Code
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.time_control import TimeControl
from gameserver.server.replays import files
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay
from tests.framework.lobby.test_deploys import edited, views
from tests.support import raids
from tests.support.games import Adding, Squads, Ticking
from tests.support.raids import CALLS, Raids
from tests.support.rig import Rig, play

NAMES = "ABC"
SCRIPT = [
    (0, "sort", None),
    (0, "haggle", None),
    (1, "answer", 4),
    (0, "answer", 1),
    (2, "answer", 2),
    (0, "answer", 3),
    (0, "raid", None),
    (1, "answer", 11),
    (2, "answer", 22),
]


@pytest.fixture(autouse=True)
def same_deals(monkeypatch):
    monkeypatch.setattr("gameserver.framework.rooms.choices.new_secret", lambda: "seed")
    CALLS.clear()


def enter(rig, names=NAMES):
    return [rig.player(name, account=number, tab=1) for number, name in enumerate(names, 1)]


def begin(game=Raids, time=None, names=NAMES, ready=True):
    rig = Rig(games=[game])
    players = enter(rig, names)
    players[0].ok(commands.OpenRoom(rig.venue(game.name, Policy.READY_UP), "", True, {}, time))
    for each in players[1:]:
        each.ok(commands.Join(1))
    for each in players * ready:
        each.ok(commands.Ready())
    return rig, players


def take(players, script):
    for seat, name, value in script:
        players[seat].play(name, **({"value": value} if name == "answer" else {}))


def seen(client):
    scene = client.ok(commands.Look())
    return scene.view, scene.on_turn, scene.question, scene.events, scene.undo_seat


def told(client):
    kinds = events.Recorded, events.Shown
    return [
        (type(it), getattr(it, "entry", None), it.view, it.on_turn, it.question, it.events)
        for it in (each.event for each in client.envelopes)
        if isinstance(it, kinds)
    ]


def hold_calls(rig):
    held = []

    def in_thread(work):
        held.append(gate := Deferred())
        return gate.addCallback(lambda _: work())

    rig.core.lobby.services.calls._in_thread = in_thread
    return held


@pytest.mark.parametrize("games", [None, [edited(Raids, bonus=1)]], ids=["same", "edited"])
def test_a_crash_at_every_wait_changes_nothing_and_repeats_no_call(games):
    _, calm = begin()
    rig, players = begin()
    for step in SCRIPT:
        take(calm, [step])
        take(players, [step])
        players = enter(rig := rig.restarted(games))
        assert [*map(seen, players)] == [*map(seen, calm)]
    assert rig.core.lobby.rooms[1].match.referee.game.gold == 12
    assert [identity for identity, _ in CALLS] == ["1", "1"]


def test_a_call_is_made_once_it_is_stored_and_again_under_its_id_after_a_crash():
    rig, players = begin(time=TimeControl(per_move=5))
    held = hold_calls(rig)
    take(players, SCRIPT[:4])
    rig.disk.is_slow = True
    players[2].send(play("answer", value=2))
    assert held == []
    rig.disk.is_slow = False
    rig.land()
    rig.wait(20)
    assert (len(held), seen(players[0])[1:3], rig.stored().summary.outcome) == (1, ((), None), None)
    a, *_ = enter(rig := rig.restarted())
    assert (seen(a)[2].choices, CALLS) == ((3, 2, 1), [("1", f"{rig.stored().summary.id}-0")])


async def cancelled():
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("function", "tries"),
    [(lambda: 1 / 0, 3), (lambda: "x" * 10**6, 1), (object, 1), (cancelled, 3)],
)
def test_a_call_that_keeps_failing_or_gives_too_much_fails(monkeypatch, function, tries):
    monkeypatch.setattr(raids, "load_gold", lambda _: (CALLS.append(1), function())[1])
    rig, players = begin()
    take(players, SCRIPT[:5])
    rig.wait(3)
    assert (rig.core.lobby.rooms[1].match.referee.game.gold, len(CALLS)) == (6, tries)


def test_a_call_that_never_returns_fails_at_its_time_limit():
    rig, players = begin()
    hold_calls(rig)
    take(players, SCRIPT[:5])
    rig.wait(31)
    assert rig.core.lobby.rooms[1].match.referee.game.gold == 6


def test_others_are_told_the_same_whatever_is_answered_in_secret_or_a_call_gives(monkeypatch):
    def play_with(answers, result):
        monkeypatch.setattr(raids, "load_gold", lambda _: result)
        rig, players = begin()
        (watcher := rig.player("W")).ok(commands.Watch(1))
        take(players, [(s, name, answers.get(n, it)) for n, (s, name, it) in enumerate(SCRIPT)])
        public = files.write(Replay(Record.stored(rig.stored()), None), "jsonl").split(b"\n")[1:]
        return told(players[0]), told(watcher), seen(watcher), public

    assert play_with({}, {"gold": 1}) == play_with({2: 9, 7: 12}, {"gold": 2, "more": 3})


def test_a_finished_match_shows_no_identity_and_no_calls_result():
    rig, players = begin()
    take(players, SCRIPT)
    for each in players[1:]:
        each.ok(commands.Resign())
    record = Record.stored(rig.stored())
    saved = files.write(Replay(record, None), "jsonl")
    assert (b"hush" in saved, b"called" in saved, b'"value":11' in saved) == (False, False, True)
    assert files.read(saved, by_name([Raids]).get).outcome.winner == 0
    assert views(record, Raids)[-1]["raids"] == [0]


class Rewarding(Raids):
    async def on_leave(self, turn):
        await turn.call(raids.load_gold, "reward")


@pytest.mark.parametrize("crashes", [False, True])
def test_a_result_waits_for_its_last_call_even_if_everyone_has_gone(crashes):
    rig, (a, b) = begin(Rewarding, names="AB")
    held = hold_calls(rig)
    b.ok(commands.Leave())
    if crashes:
        rig = rig.restarted()
    else:
        a.ok(commands.Leave())
        held[0].callback(None)
    rig.settle()
    assert (rig.stored().summary.outcome.winner, len(CALLS)) == (0, 1)


class Guarded(Raids):
    secret_record = True


def test_a_secret_record_stays_secret_after_the_end():
    rig, players = begin(Guarded, names="AB")
    take(players, [(0, "raid", None), (1, "answer", 11)])
    players[1].ok(commands.Resign())
    saved = files.write(Replay(Record.stored(rig.stored()), None), "jsonl")
    assert (b"answer" in saved, b"seed" in saved, b"raid" in saved) == (False, False, True)


class Blunter(Raids):
    @action(public=True)
    async def raid(self, turn):
        await turn.ask(2, "Well?", [1])


def test_rules_that_would_wait_elsewhere_suspend_the_match_until_the_old_ones_are_back():
    rig, players = begin()
    take(players, SCRIPT[6:8])
    rig = rig.restarted([Blunter])
    assert "a rule was waiting" in rig.stored().summary.suspended
    take(enter(rig.restarted([Raids])), SCRIPT[8:])


def test_a_step_is_taken_back_without_consent_and_the_clock_runs_on():
    rig, (a, b, _) = begin(time=TimeControl(per_move=30))
    a.play("sort")
    rig.wait(10)
    assert (seen(a)[4], seen(b)[4], b.send(commands.AskUndo())[0].code) == (0, None, Code.CONFLICT)
    a.ok(commands.AskUndo())
    assert (seen(a)[0]["hand"], seen(a)[3:]) == ([1, 2, 3], ((), None))
    assert a.ok(commands.Look()).time_left == 20
    assert seen(enter(rig.restarted())[0]) == seen(a)


class Open(Game):
    name = "open"
    seats = range(3, 4)

    picks: dict[int, int] = {}

    async def setup(self, table):
        table.emit("welcome", to=1)
        self.picks = await table.ask_all({seat: [seat, 9] for seat in table.playing}, "Pick")

    @action
    def rest(self, turn): ...


@pytest.mark.parametrize("games", [None, [edited(Open, bonus=1)]], ids=["same", "edited"])
def test_in_a_game_without_secrets_those_who_answer_together_do_not_see_each_other(games):
    rig, (a, b, c) = begin(Open)
    assert [it.heard(events.Started)[0].question.choices for it in (a, b)] == [(0, 9), (1, 9)]
    assert [len(it.heard(events.Started)[0].events) for it in (a, b)] == [0, 1]
    a.play("answer", value=9)
    assert [it.heard(events.Recorded)[0].entry.actions for it in (a, b)] == [
        (Action("answer", {"value": 9}),),
        (),
    ]
    a, b, c = enter(rig := rig.restarted(games))
    b.play("answer", value=1)
    rig.wait(301)
    assert seen(c)[0]["picks"] == {"0": 9, "1": 1, "2": 2}


class Whispering(Adding):
    @action
    def add(self, turn, number: int):
        turn.emit("all", number)
        turn.emit("own", to=turn.seat)


def test_an_event_reaches_only_its_seats_and_a_scene_has_the_latest():
    rig, players = begin(Whispering, names="AB")
    for number in range(120):
        players[number % 2].play("add", number=number)
    assert [[it.name for it in told(each)[0][5]] for each in players] == [["all", "own"], ["all"]]
    latest = seen(players[0])[3]
    assert (len(latest), latest[-1].data) == (50, 119)
    assert seen(enter(rig.restarted(), "AB")[0])[3] == latest


class Sparking(Ticking):
    tick_time = 0.1

    @action
    def press(self, turn):
        turn.emit("spark")


def test_in_a_world_events_go_out_with_the_tick():
    rig, (a,) = begin(Sparking, names="A")
    a.send(play("press"))
    rig.wait(0.15)
    assert [(entry.kind, len(sent)) for _, entry, *_, sent in told(a)] == [
        ("acted", 0),
        ("ticked", 1),
    ]


class Patient(Adding):
    reconnect_grace = 200


def test_a_games_reconnect_grace_comes_before_the_listeners():
    rig, (_, b) = begin(Patient, names="AB")
    b.ok(commands.Disconnect())
    rig.wait(199)
    assert rig.stored().summary.outcome is None
    rig.wait(2)
    assert rig.stored().summary.outcome.reason is Reason.DISCONNECTED


class Lobby(Squads):
    waves: int = 0

    @action(when="waiting")
    def wave(self, turn):
        self.waves += 1


def test_a_waiting_room_has_a_view_for_one_who_comes_late_and_after_a_restart():
    rig, (a, b) = begin(Lobby, names="AB", ready=False)
    a.play("join_team", team=1)
    b.play("wave"), b.play("wave")
    view = rig.player("C").ok(commands.Join(1)).view
    assert (view["teams"], view["waves"], told(a)[-1][2]) == ({"0": 1}, 2, view)
    a, b = enter(rig.restarted(), "AB")
    assert seen(a)[0] == view
    b.ok(commands.Leave())
    assert told(a)[-1][2]["waves"] == 0
