"""The whole server in memory, on a clock and a disk that the test controls."""

import sqlite3
import tomllib
from pathlib import Path

from twisted.internet.address import IPv4Address
from twisted.internet.defer import Deferred, maybeDeferred
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport

from gameserver.framework.config import ConfigFile, plan_listeners
from gameserver.framework.core import Core
from gameserver.framework.players import Player, Traits
from gameserver.framework.plugins import Plugins, by_name
from gameserver.framework.refusals import Refusal
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import StorageError, transaction
from gameserver.framework.storage.sqlite import create_schema
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.codec import drain
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.network import Factory, Network
from gameserver.server.daemon.jwts import JwtChecker

INSTALLED = Plugins.load()
NATIVE = INSTALLED.protocols["native"].traits


class Disk:
    """A real SQLite database, whose writes can be held up or made to fail."""

    store = damage = None

    def __init__(self, db=None):
        self.db = db or sqlite3.connect(":memory:", isolation_level=None)
        if db is None:
            create_schema(self.db)
        self.is_slow = self.is_full = False
        self.commits = 0
        self._held = []
        self._looks = []

    def read(self, work, *args, **kwargs):
        return maybeDeferred(transaction, self.db, work, *args, **kwargs)

    def write(self, work, *args):
        gate = Deferred().addCallback(lambda _: self._commit(work, args))
        self._held.append(gate)
        if not self.is_slow:
            self.land()
        return gate

    def every_poll(self, look):
        self._looks.append(look)

    def poll(self):
        for look in self._looks:
            Deferred.fromCoroutine(look())

    def land(self):
        held, self._held = self._held, []
        for gate in held:
            gate.callback(None)

    def _commit(self, work, args):
        if self.is_full:
            raise StorageError("database or disk is full")
        self.commits += 1
        return transaction(self.db, work, *args)


class Rig:
    def __init__(self, config="", games=(), disk=None, clock=None, is_observed=True):
        self._config, self._games = config, games
        self.clock = clock or Clock()
        self.disk = disk or Disk()
        rules = INSTALLED.games | by_name(games)
        plugins = Plugins(rules, INSTALLED.protocols, {})
        file = ConfigFile(**tomllib.loads(config))
        time = GameTime(self.clock)
        jwts = JwtChecker(file.auth, time) if file.auth else None
        self.core = Core(Path(), rules, file.limits, time, self.disk, maybeDeferred, check_jwt=jwts)
        self.network = Network(self.core)
        self.listeners = {}
        file.options.setdefault("maze", {"clients_have_maps": True})  # any move and claim will do
        for plan in plan_listeners(file, plugins, Path.cwd(), "test"):
            self.listeners[plan.name] = Listener(plan)
            self.network.add(Factory(self.listeners[plan.name]))
        self.public = []
        if is_observed:
            self.core.bus.observe(self.public.append)
        self.core.recover(self.disk.db, plugins.traits)
        self.settle()

    def restarted(self, games=None, downtime=1000):
        """Another server on what this one had stored, as after a crash."""
        self.core.mark_time()  # as the daemon does twice a second
        if not (self.disk.is_slow or self.disk.is_full):
            self.settle()
        clock = Clock()
        clock.advance(self.clock.seconds() + downtime)
        return Rig(self._config, self._games if games is None else games, Disk(self.disk.db), clock)

    def settle(self):
        self.clock.advance(0)

    def wait(self, seconds):
        """Let time pass, with each timer firing at its own moment."""
        end = self.clock.seconds() + seconds
        while due := [c.getTime() for c in self.clock.getDelayedCalls() if c.getTime() < end]:
            self.clock.advance(max(0, min(due) - self.clock.seconds()))
        self.clock.advance(max(0, end - self.clock.seconds()))

    def land(self):
        self.disk.land()
        self.settle()

    def run(self, coroutine):
        results = []
        Deferred.fromCoroutine(coroutine).addBoth(results.append)
        self.settle()
        assert results == [None]

    def player(self, name, traits=NATIVE, protocol="native", **identity):
        return Client(self, name, traits, protocol, **identity)

    def operator(self, command):
        answers = []
        self.core.router.submit(commands.OPERATOR, command, answers.append)
        self.settle()
        return answers[0]

    def venue(self, game, policy=Policy.AUTOMATIC):
        return next(iter(self.listeners.values())).venue(game, policy)

    def seated(self, game, count=2, policy=Policy.AUTOMATIC, **options):
        """Players in one room, whose match has begun if the policy lets it."""
        players = [self.player(name, secret=name, **options) for name in "ABCDEF"[:count]]
        room = players[0].ok(commands.OpenRoom(self.venue(game, policy))).room.id
        for player in players[1:]:
            player.ok(commands.Join(room))
        for player in players:
            player.ok(commands.Ready())
        return players

    def stored(self):
        """The newest match."""
        (summary,) = sql.list_matches(self.disk.db, 1, unlisted_too=True)
        return sql.load_match(self.disk.db, summary.id)

    def stored_rooms(self):
        """Their states, as text."""
        return [it for (it,) in self.disk.db.execute("SELECT state FROM rooms ORDER BY room")]

    def connect(self, listener, decoder, encode, host="127.0.0.1"):
        return Peer(self, listener, decoder, encode, host)


class Client:
    """A connection to the bus, with no adapter. A `tab` opens that room, or with 0 none."""

    def __init__(self, rig, name, traits, protocol, reclaim=False, source="", tab=None, **identity):
        self.rig = rig
        self.envelopes = []
        self.connection = rig.core.router.attach(self.envelopes.append)
        player = Player.create(name, protocol, traits or Traits(), **identity)
        games = frozenset(rig.core.games)
        self.hello = self.send(
            commands.Connect(player, games, reclaim, source, tab is not None, tab)
        )

    @property
    def welcome(self):
        return self.hello[0]

    @property
    def id(self):
        return self.welcome.player.id

    def send(self, command):
        """Gives the list in which the answer appears."""
        answers = []
        self.rig.core.router.submit(self.connection, command, answers.append)
        self.rig.settle()
        return answers

    def ok(self, command):
        (answer,) = self.send(command)
        assert not isinstance(answer, Refusal), answer
        return answer

    def refused(self, command):
        (answer,) = self.send(command)
        assert isinstance(answer, Refusal), answer
        return answer

    def play(self, name, /, **args):
        self.ok(play(name, **args))

    def heard(self, kind):
        return [each.event for each in self.envelopes if isinstance(each.event, kind)]

    @property
    def room(self):
        return self.ok(commands.Look()).room


def play(name, /, **args):
    return commands.Play((Action(name, args),))


class MemoryTransport(StringTransport):
    is_shut = False

    def loseWriteConnection(self):
        self.is_shut = True


class Peer:
    """The far end of a connection to one of the rig's listeners."""

    def __init__(self, rig, listener, decoder, encode, host):
        self.rig, self._decoder, self._encode = rig, decoder, encode
        self.transport = MemoryTransport()
        self.connection = rig.network.connect(rig.listeners[listener], IPv4Address("TCP", host, 1))
        if self.connection is not None:
            self.connection.makeConnection(self.transport)
            rig.settle()

    def write(self, data):
        self.connection.dataReceived(data)
        self.rig.settle()

    def send(self, *messages):
        self.write(b"".join(map(self._encode, messages)))

    def read(self):
        """The messages that have come since the last call."""
        self._decoder.feed(self.transport.value())
        self.transport.clear()
        return list(drain(self._decoder))

    @property
    def is_closed(self):
        return self.transport.is_shut or self.transport.disconnecting

    def drop(self):
        self.connection.connectionLost()
        self.rig.settle()
