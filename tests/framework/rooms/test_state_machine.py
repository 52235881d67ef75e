"""Random commands, disconnects, slow commits and crashes, against the promises of the core."""

from itertools import pairwise

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from twisted.logger import globalLogPublisher

from gameserver.framework.players import Traits
from gameserver.framework.refusals import Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.entries import Acted
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.storage import sql
from gameserver.framework.storage.sql import suspensions
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.rig import NATIVE, Rig, play

NAMES = "ABCDE"
MOVES = {
    "adding": [play("add", number=n) for n in (0, 1, 2, 3, 7, 8, 8, 9)],
    "dice": [play("roll", wish=1), play("roll", wish=7), play("fold", loudly=True)],
    "bidding": [play("bid", amount=n) for n in (1, 2, 4)],
    "ticking": [play("press")],
    "maze": [play("move", x=1, y=2), play("choose_map", number=3), play("claim_win")],
}
PLAIN = [
    commands.Ready(),
    commands.Start(),
    commands.Stop(),
    commands.Leave(),
    commands.StepAway(),
    commands.MyRooms(),
    commands.Resign(),
    commands.AskUndo(),
    commands.AnswerUndo(agree=False),
    commands.Confirm(),
    commands.Look(),
    commands.Draw(),
    commands.ListActions(),
    commands.ListRooms(),
    commands.Say("hello"),
    commands.ReportFault("oops"),
]

names = st.sampled_from(NAMES)
games = st.sampled_from(list(MOVES))
policies = st.sampled_from(Policy)
times = st.sampled_from([None, TimeControl(per_move=3600)])


class Server(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.failures = []
        globalLogPublisher.addObserver(self.watch_log)
        self.rig = Rig(
            listen("native", move_time=20, reconnect_grace=8, countdown=1, invitation_time=500),
            GAMES,
        )
        self.answers, self.clients, self.everyone = [], {}, []

    def watch_log(self, event):
        if "log_failure" in event:
            self.failures.append(event["log_failure"])

    def client(self, name):
        if name not in self.clients:
            traits = Traits(confirms=True) if name == "E" else NATIVE
            self.clients[name] = self.rig.player(name, traits, account=NAMES.index(name))
            self.everyone.append(self.clients[name])
            self.answers.append(self.clients[name].hello)
        return self.clients[name]

    def send(self, name, command):
        self.answers.append(self.client(name).send(command))

    @initialize(game=games, policy=policies, time=times)
    def begin_with_a_match(self, game, policy, time):
        self.gather(list(NAMES[:3]), game, policy, time)

    @rule(group=st.lists(names, min_size=1, unique=True), game=games, policy=policies, time=times)
    def gather(self, group, game, policy, time):
        for command in commands.QuickJoin(self.rig.venue(game, policy), {}, time), *PLAIN[:2]:
            for name in group:
                self.send(name, command)
        self.rig.wait(1.5)

    @rule(name=names, kind=st.sampled_from([commands.Join, commands.Watch]), room=st.integers(1, 3))
    def enter(self, name, kind, room):
        self.send(name, kind(room))

    @rule(name=names, command=st.sampled_from(PLAIN))
    def command(self, name, command):
        self.send(name, command)

    @rule(
        name=names, kind=st.sampled_from([commands.Kick, commands.Invite]), other=st.integers(0, 4)
    )
    def single_out(self, name, kind, other):
        self.send(name, kind(f"account-{other}"))

    @rule(picks=st.lists(st.integers(0, 23), min_size=1, max_size=5), undo=st.booleans())
    def move(self, picks, undo):
        for pick in picks:
            for room in list(self.rig.core.lobby.rooms.values()):
                moves, members = MOVES[room.venue.rules.name], room.info.members
                on_turn = room.match.referee.position.on_turn if room.match else None
                due = [m for m in members if on_turn is None or m.seat in on_turn]
                if due:
                    self.send(due[pick % len(due)].player.name, moves[pick % len(moves)])
        for name in NAMES[:2] * undo:
            self.send(name, commands.AskUndo())

    @rule(name=names, cause=st.sampled_from([Reason.DISCONNECTED, Reason.LEFT, None]))
    def lose_connection(self, name, cause):
        if cause is not None:
            self.send(name, commands.Disconnect(cause))
        self.clients.pop(name, None)  # with no cause, its next connection takes over

    @rule()
    def all_step_away(self):
        for name in NAMES:
            self.send(name, commands.StepAway())
        self.rig.wait(9)

    @rule(seconds=st.sampled_from([0.3, 2, 9, 21]))
    def wait(self, seconds):
        self.rig.wait(seconds)

    @rule(slow=st.booleans(), full=st.sampled_from([False, False, True]))
    def disk(self, slow, full):
        self.rig.disk.is_slow, self.rig.disk.is_full = slow, full
        self.rig.land()

    @rule()
    def crash(self):
        self.rig = self.rig.restarted()
        self.answers, self.clients = [], {}

    @invariant()
    def no_command_is_answered_twice(self):
        assert all(len(each) <= 1 for each in self.answers)
        assert self.failures == []

    @invariant()
    def whatever_was_told_is_stored(self):
        for envelope in self.rig.public:
            event = envelope.event
            if isinstance(event, events.Ended):
                assert sql.find_match(self.rig.disk.db, event.match.id).outcome == event.outcome
            elif isinstance(event, events.Unloaded):  # its events are then counted anew
                for client in self.everyone:
                    client.envelopes.clear()
            elif isinstance(event, events.Recorded) and (match := envelope.room.match):
                entries = sql.load_match(self.rig.disk.db, match.id).entries
                is_filtered = getattr(event.entry, "secret", False)
                if not (isinstance(event.entry, Acted) and event.entry.transient):
                    assert event.entry in entries or is_filtered
                    assert (event.entry.at, event.entry.kind) in [(e.at, e.kind) for e in entries]
        self.rig.public.clear()

    @invariant()
    def journal_replays_to_the_live_state(self):
        if self.rig.disk.is_slow or self.rig.disk.is_full or self.rig.core.journal.fault:
            return
        live = {
            r.info.match.id: r.match.referee
            for r in self.rig.core.lobby.rooms.values()
            if r.info.match
        }
        idle = [
            it for (it,) in self.rig.disk.db.execute("SELECT match_id FROM rooms WHERE node < 0")
        ]
        assert sorted([*live, *idle]) == sql.running_matches(self.rig.disk.db)
        for match, referee in live.items():
            stored = sql.load_match(self.rig.disk.db, match)
            replayed = Referee.replay(referee.rules, stored.opening, stored.entries)
            transient = {"positions": None}
            assert replayed.state() | transient == referee.state() | transient
            assert replayed.position.on_turn == referee.position.on_turn
            assert replayed.position.playing == referee.position.playing

    def teardown(self):
        try:
            self.disk(slow=False, full=False)
            for name in NAMES:
                self.lose_connection(name, Reason.DISCONNECTED)
            self.rig.wait(60)
            for _ in range(len(NAMES) + 1):  # each seat of a slow match runs out of time in turn
                self.rig.wait(3601)
            for each in suspensions.after(self.rig.disk.db, 0, 100):
                assert self.rig.operator(commands.CloseRoom(each.room)) is None
            self.no_command_is_answered_twice()
            assert all(self.answers)
            assert not any(isinstance(c.hello[0], Refusal) for c in self.everyone if c.hello)
            for client in self.everyone:
                told = [(each.room.id, each.sequence) for each in client.envelopes if each.room]
                assert all(a[1] <= b[1] for a, b in pairwise(told) if a[0] == b[0])
            lobby = self.rig.core.lobby
            assert lobby.rooms == lobby.directory.rooms == lobby.registry.seats.held == {}
            assert sql.running_matches(self.rig.disk.db) == []
            assert self.rig.stored_rooms() == []
            assert self.rig.disk.db.execute("SELECT * FROM members").fetchall() == []
        finally:
            globalLogPublisher.removeObserver(self.watch_log)


TestServer = Server.TestCase
TestServer.settings = settings(max_examples=150, stateful_step_count=30, phases=[Phase.generate])
