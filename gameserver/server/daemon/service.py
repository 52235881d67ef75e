"""Starts and stops everything, in the right order."""

import gc
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from twisted.application.service import Service
from twisted.internet import defer
from twisted.internet.defer import Deferred, DeferredList, maybeDeferred
from twisted.internet.interfaces import IListeningPort
from twisted.internet.task import LoopingCall, deferLater
from twisted.internet.threads import deferToThreadPool
from twisted.logger import Logger

from gameserver.framework.config import Plan, choose_store
from gameserver.framework.core import Core
from gameserver.framework.node import Node
from gameserver.framework.rules.guard import Watchdog
from gameserver.framework.storage.accounts import HASHING_THREADS
from gameserver.framework.storage.database import ThreadedDatabase, start_threads
from gameserver.framework.storage.retention import start_sweeping
from gameserver.framework.storage.sqlite import make_private_folder
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.network import Factory, Network
from gameserver.framework.wire.sockets import raise_file_limit
from gameserver.server.daemon import preflight
from gameserver.server.daemon.ports import endpoint_of, listen
from gameserver.server.engines.opponents import Offer, Opponents, read_offers
from gameserver.server.web.admin import create_secret

if TYPE_CHECKING:
    from gameserver.server.cluster.cluster import Cluster

_SPARE_FILES = 64
_COMMIT_TIME = 3
_FLUSH_TIME = 1
_MARKING_TIME = 0.5
_SWITCHING_TIME = 0.0005
"""A commit may wait this long for the GIL after each statement. Python's default is 5 ms."""

log = Logger(namespace="gameserver")


def the_reactor() -> Any:
    """Twisted's default one, or the one that `twistd -r` chose."""
    reactor: Any = import_module("twisted.internet.reactor")
    reactor.seconds = time.monotonic  # or a step of the wall clock would move every timer
    return reactor


def check_plan(plan: Plan) -> Mapping[str, Offer]:
    """Raises `ConfigError` for all that would stop a start, but the store and ports in use."""
    offers = read_offers(plan)
    for listener in plan.listeners:
        endpoint_of(the_reactor(), listener, plan.folder)
    if table := plan.file.cluster:
        from gameserver.server.cluster import redis

        redis.check(table.redis.get_secret_value())
    return offers


class Daemon(Service):
    make_factory = Factory

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.listeners = [Listener(each) for each in plan.listeners]
        self._factories = [self.make_factory(each) for each in self.listeners]
        self._reactor = the_reactor()
        self.store = choose_store(plan.file, plan.data)
        self._cluster: Cluster | None = None
        self._ports: list[IListeningPort] = []
        self._sweeper: LoopingCall | None = None
        self._time_marker = LoopingCall(lambda: self.core.mark_time())
        self._watchdog = Watchdog(plan.file.limits.rule_time)

    def prepare(self) -> None:
        """Claim the data folder and the ports, or raise `ConfigError`. This survives a fork."""
        self._offers = check_plan(self.plan)
        self.store.claim()
        make_private_folder(self.plan.data)
        if self.plan.file.operator_secret is None:
            create_secret(self.plan.data)
        self._ports = [listen(self._reactor, each, self.plan.folder) for each in self._factories]

    def warnings(self) -> list[str]:
        """Of the matches that the start will leave suspended."""
        self._watchdog.start()
        try:
            with closing(self.store.connect(read_only=True)) as db:
                return preflight.warnings(db, self.plan.plugins.games)
        finally:
            self._watchdog.stop()

    def startService(self) -> None:
        super().startService()  # type: ignore[no-untyped-call]
        plugins, limits = self.plan.plugins, self.plan.file.limits
        self._database = ThreadedDatabase(self._reactor, self.store)
        self._hashers = start_threads("hasher", HASHING_THREADS)
        in_thread = partial(deferToThreadPool, self._reactor, self._hashers)
        game_time = GameTime(self._reactor, time.time)
        make_core = partial(
            Core, self.plan.data, plugins.games, limits, game_time, self._database, in_thread
        )
        callers = start_threads("caller", limits.calls_at_once * len(plugins.games))
        call = partial(deferToThreadPool, self._reactor, callers)
        make_core = partial(make_core, webhooks=self.plan.file.webhook, call_in_thread=call)
        checks = []
        if auth := self.plan.file.auth:
            from gameserver.server.daemon.jwts import JwtChecker

            make_core = partial(make_core, check_jwt=(checker := JwtChecker(auth, game_time)))
            checks.append(checker.fault)
        if table := self.plan.file.cluster:
            from gameserver.server.cluster.cluster import Cluster

            self._cluster = Cluster(game_time, table.redis.get_secret_value(), make_core)
        self.core = core = self._cluster.core if self._cluster else make_core(self._node(game_time))
        core.operator_secret = self.plan.file.operator_secret
        core.checks += checks
        self._network = Network(core, raise_file_limit() - _SPARE_FILES)
        for factory in self._factories:
            self._network.add(factory)
        for name, make_observer in plugins.observers.items():
            with log.failuresHandled("The observer {name} did not start", name=name):
                core.observer(make_observer)
        core.observer(Opponents).start(self._network, self._offers)
        if closed := [each.name for each in self.plan.listeners if not each.guests]:
            log.info("Guests are refused on: {listeners}", listeners=", ".join(closed))
        self._watchdog.start()
        # Before the reactor runs, so that a returning player never finds its seat missing.
        if self._cluster is not None:
            self._cluster.start(self._network, plugins.traits)
        else:
            game_time.start(core.journal.is_stalled)
            with closing(self.store.connect()) as db:
                core.recover(db, plugins.traits)
        self._time_marker.start(_MARKING_TIME)
        _calm_the_collector()
        sys.setswitchinterval(_SWITCHING_TIME)
        if keep := self.plan.file.keep_matches:
            self._sweeper = start_sweeping(self._database, game_time, keep)

    def _node(self, game_time: GameTime) -> Node:
        return Node(game_time)

    def stopService(self) -> Deferred[None]:
        super().stopService()  # type: ignore[no-untyped-call]
        return Deferred.fromCoroutine(self._stop())

    async def _stop(self) -> None:
        """Take no more input, store and tell what was taken, and leave the matches to resume."""
        core = self.core
        closing_ports = DeferredList([maybeDeferred(port.stopListening) for port in self._ports])
        core.time.stop()
        if self._sweeper is not None:
            self._sweeper.stop()
        self._network.stop_reading()
        core.router.stop()
        core.audit.quota.report_left_out()
        core.note_quota.report_left_out()
        self._time_marker.stop()
        core.mark_time()
        try:
            await Deferred.fromCoroutine(self._store_all()).addTimeout(_COMMIT_TIME, self._reactor)
        except defer.TimeoutError:
            log.error("Stopping with a commit outstanding. Nobody was told of what it holds.")
        await closing_ports
        self._network.close_all()
        deadline = time.monotonic() + _FLUSH_TIME
        while self._network.connections and time.monotonic() < deadline:
            await deferLater(self._reactor, 0.01)
        self._watchdog.stop()
        if not core.journal.is_stalled() and self._cluster is None:
            self._hashers.stop()
            self._database.close()  # which folds SQLite's log back into its one file

    async def _store_all(self) -> None:
        if self._cluster is not None:
            self._cluster.stop_listening()
        await self.core.journal.flush()
        if self._cluster is not None:
            await self._cluster.hand_over()


def _calm_the_collector() -> None:
    """A move's objects live until its commit, so the default of 700 would trace most of them.

    The middle generation is kept small, since collecting it holds up every move in flight.
    """
    gc.freeze()
    gc.set_threshold(20000, 2, 30)
