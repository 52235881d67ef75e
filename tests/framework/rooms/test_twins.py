"""A room that is restarted, unloaded and handed over at random, beside a twin that never is."""

from dataclasses import replace
from unittest.mock import patch
from zlib import crc32

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from twisted.internet.defer import Deferred
from twisted.logger import globalLogPublisher

from gameserver.framework.refusals import Refusal
from gameserver.framework.rooms import choices, commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.framework.rules.time_control import TimeControl
from tests.support.daemon import listen
from tests.support.games import GAMES
from tests.support.rig import Rig, play

NAMES = "ABCD"
ROOM = 1
SLOW = TimeControl(per_move=3650)
CONFIG = listen("native", move_time=250, reconnect_grace=2, countdown=1, invitation_time=550)
MOVES = {
    "adding": [play("add", number=n) for n in (0, 1, 7, 8, 8)],
    "dice": [play("roll", wish=1), play("roll", wish=7), play("fold", loudly=True)],
    "bidding": [play("bid", amount=n) for n in (1, 2)],
    "squads": [
        *(play("join_team", team=n) for n in (0, 1)),
        *(play("pick_gun", gun=gun) for gun in ("light", "heavy")),
        play("shoot"),
    ],
}
PLAIN = [
    commands.Ready(),
    commands.Start(),
    commands.Stop(),
    commands.Leave(),
    commands.Resign(),
    commands.AskUndo(),
    commands.AnswerUndo(agree=False),
    commands.Say("hello"),
    *(commands.TakeSeat(seat) for seat in (0, 1, None)),
    *(commands.Kick(f"account-{n}") for n in (1, 2)),
]

names = st.sampled_from(NAMES)


class Side:
    """One of the twins, with the clients that are connected to it."""

    def __init__(self):
        self.rig, self.key, self.clients = Rig(CONFIG, GAMES), None, {}

    def connect(self, name, room=0):
        self.clients[name] = self.rig.player(name, account=ord(name) - ord("A"), tab=room)

    def send(self, name, command):
        if name not in self.clients:
            self.connect(name)
        (answer,) = self.clients[name].send(command)
        return (answer.code, answer.reason) if isinstance(answer, Refusal) else None

    def join(self, name):
        return self.send(name, commands.Join(ROOM, self.key))

    def scene(self, name):
        return self.clients[name].send(commands.Look())[0]

    def come_back(self, rig):
        inside = [name for name in self.clients if not isinstance(self.scene(name), Refusal)]
        self.rig, self.clients = rig(), {}
        for name in inside:
            self.connect(name, ROOM)


def without_presence_and_time(scene):
    """Nor what is random in each twin: the match's id, and the keys."""
    if isinstance(scene, Refusal):
        return scene
    room, match = scene.room, scene.room.match
    members = [replace(m, player=(m.player.id, m.player.name), present=None) for m in room.everyone]
    room = replace(room, screen=None)
    players = match and [each.id for each in match.players]
    return replace(
        scene,
        room=replace(room, members=members, match=match and replace(match, id="", players=players)),
        history=[
            replace(it, at=0, **{"ms": 0} if hasattr(it, "ms") else {}) for it in scene.history
        ],
        decision=scene.decision and scene.decision - crc32(match.id.encode()),
        key=scene.key is None,
        code=scene.code is None,
        time_left=None,
        clocks=None,
    )


class Twins(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.same_deals = patch.object(choices, "new_secret", lambda: "seed")
        self.same_deals.start()
        self.failures = []
        globalLogPublisher.addObserver(self.watch_log)
        self.sides = self.calm, self.troubled = Side(), Side()

    def watch_log(self, event):
        if "log_failure" in event:
            self.failures.append(event["log_failure"])

    def both(self, step, *args):
        calm, troubled = (step(side, *args) for side in self.sides)
        assert calm == troubled, f"\n{calm}\n{troubled}"

    @initialize(
        game=st.sampled_from(list(MOVES)),
        policy=st.sampled_from([*Policy, "reserved"]),
        time=st.sampled_from([None, SLOW]),
        listed=st.booleans(),
        guests=st.integers(0, 3),
    )
    def open_room(self, game, policy, time, listed, guests):
        self.moves = MOVES[game]
        for side in self.sides:
            rig = side.rig
            if policy == "reserved":
                count = min(3, rig.core.games[game].players[-1])
                bookings = tuple(Booking(NAMES[n], n) for n in range(count))[::-1]
                rig.operator(
                    commands.Reserve(rig.venue(game), Reservation(bookings, (), "", None, time))
                )
                side.join("A")
            else:  # a quick match that waits for strangers keeps no seat
                is_listed = listed and policy is not Policy.AUTOMATIC
                side.send(
                    "A",
                    commands.OpenRoom(
                        rig.venue(game, policy), "Ours", is_listed, {}, time, None, guests == 3
                    ),
                )
                side.key = side.scene("A").key
        for name in NAMES[1 : 1 + guests]:
            self.join(name)

    @rule(name=names)
    def join(self, name):
        self.both(Side.join, name)

    @rule(name=names, command=st.sampled_from(PLAIN))
    def command(self, name, command):
        self.both(Side.send, name, command)

    @rule(waits=st.booleans())
    def all_get_ready(self, waits):
        for command in PLAIN[:2]:
            for name in list(self.calm.clients):
                self.command(name, command)
        if waits:
            self.wait()

    @rule(picks=st.lists(st.integers(0, 14), min_size=1, max_size=4), asks=st.booleans())
    def move(self, picks, asks):
        for pick in picks:
            for name in list(self.calm.clients):
                self.command(name, self.moves[(pick + ord(name)) % len(self.moves)])
        for name in list(self.calm.clients)[:asks]:
            self.command(name, commands.AskUndo())

    @rule(name=names, command=st.sampled_from([commands.Disconnect(), commands.StepAway()]))
    def go_away(self, name, command):
        self.command(name, command)
        for side in self.sides:
            del side.clients[name]

    @rule()
    def wait(self):
        """For longer than any timer that a restart begins afresh."""
        watcher = self.calm.rig.player("W")
        watcher.send(commands.Watch(ROOM, self.calm.key))  # so that this twin stays in memory
        for side in self.sides:
            side.rig.wait(100)

    @rule()
    def restart(self):
        side = self.troubled
        side.come_back(lambda: side.rig.restarted(downtime=0))

    @rule()
    def hand_over(self):
        """As in a cluster: another server is running when the store makes the room its own."""
        side = self.troubled

        def adopted():
            side.rig.core.mark_time()
            side.rig.settle()
            side.rig.core.lobby.abandon_rooms()
            side.rig.disk.db.execute("UPDATE rooms SET node = 7 WHERE node = 0")
            rig = side.rig.restarted(downtime=0)
            assert rig.core.lobby.rooms == {}
            rig.disk.db.execute("UPDATE rooms SET node = 0 WHERE node = 7")
            Deferred.fromCoroutine(rig.core.lobby.loader.get(ROOM))
            rig.settle()
            return rig

        side.come_back(adopted)

    @precondition(lambda self: self.is_slow_match())
    @rule()
    def unload(self):
        present = list(self.calm.clients)
        for name in present:
            self.go_away(name, commands.Disconnect())
        self.wait()
        assert self.troubled.rig.core.lobby.rooms == {}
        for name in present:
            self.join(name)

    def is_slow_match(self):
        room = self.calm.rig.core.lobby.rooms.get(ROOM)
        return room is not None and room.match is not None and room.venue.is_slow

    @invariant()
    def every_scene_is_the_same(self):
        assert self.failures == []
        for name in self.calm.clients.keys() & self.troubled.clients.keys():
            self.both(lambda side, name=name: without_presence_and_time(side.scene(name)))
        for name in self.calm.clients.keys() - self.troubled.clients.keys():
            assert isinstance(self.calm.scene(name), Refusal)

    def teardown(self):
        self.same_deals.stop()
        globalLogPublisher.removeObserver(self.watch_log)


TestTwins = Twins.TestCase
TestTwins.settings = settings(max_examples=50, stateful_step_count=25, phases=[Phase.generate])
