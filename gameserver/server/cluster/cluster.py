"""Keeps this node in the cluster: renews its lease, hears its peers, adopts what they leave."""

import json
from collections.abc import Callable
from contextlib import closing
from functools import partial

from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall
from twisted.logger import Logger

from gameserver.framework.core import Core
from gameserver.framework.players import Traits
from gameserver.framework.rooms.events import Announced
from gameserver.framework.storage.database import StorageError, transaction
from gameserver.framework.storage.sql import ownership
from gameserver.framework.storage.sql.ownership import RENEWAL_TIME
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.network import Network
from gameserver.server.cluster.channel import BATCH
from gameserver.server.cluster.lease import Lease, Renewal
from gameserver.server.cluster.node import ClusterNode
from gameserver.server.cluster.node_state import CHANGES, PeerStates
from gameserver.server.cluster.redis import Redis
from gameserver.server.cluster.router import ClusterRouter

BEAT, GOODBYE = "B", "G"

_BEAT_TIME = 0.2
_ADOPTION_PAUSE = 0.1

log = Logger(namespace="gameserver")


class Cluster:
    def __init__(self, time: GameTime, redis: str, make_core: Callable[..., Core]) -> None:
        self._reactor = reactor = time.reactor
        self._redis = Redis(reactor, redis, self._hear, self._reconnected)
        self._node = node = ClusterNode(time, self._redis)
        self.core = make_core(node, partial(ClusterRouter, node=node))
        assert isinstance(self.core.router, ClusterRouter)
        self._router = self.core.router
        self._peer_states = PeerStates(self._redis, self._router.directory.changed)
        self._suspensions = 0, 0
        self._is_renewing = self._is_stopping = False
        self._loops = [LoopingCall(self._beat), LoopingCall(self._renew_soon)]

    def start(self, network: Network, traits: dict[str, Traits]) -> None:
        """Before the reactor runs, so that it may block."""
        core, self._network = self.core, network
        core.lobby.restorer.traits.update(traits)
        core.checks.append(self._node.fault)
        with closing(core.store.connect()) as db:
            transaction(db, core.accounts.load)
            self._begin(transaction(db, Lease))
            self._accept(transaction(db, self._node.lease.renew))
        core.lobby.review.look_at_idle_rooms()
        for loop, interval in zip(self._loops, (_BEAT_TIME, RENEWAL_TIME), strict=True):
            loop.start(interval, now=False)
        core.time.start(lambda: core.journal.is_stalled() or self._node.is_stalled())

    def stop_listening(self) -> None:
        """What is left unanswered from now on, its sender will ask of the next owner."""
        self._is_stopping = True
        self._loops[1].stop()

    async def hand_over(self) -> None:
        """Once all is stored: give up the lease, so that the others adopt the rooms at once."""
        self._node.channel.flush()
        self._loops[0].stop()
        try:
            await self.core.database.write(ownership.resign, self._node.fence)
        except StorageError as error:
            log.warn("The lease will have to run out: {error}", error=error)
        self._tell_all(GOODBYE, "")
        self._redis.tell("DEL", self._redis.name("state", self._node.fence))
        self._redis.stop()

    # Peers

    def _reconnected(self) -> None:
        self._node.peers.note_outage()
        self._beat()

    def _beat(self) -> None:
        self._node.channel.keep_only(self._node.peers.live)
        for node in self._node.channel.overflowing():
            self._router.hosting.evict(node)
        if self._node.may_tell():
            self._node.state.refresh()
            self._router.pairing.review(renew=True)
            news = json.dumps([self._node.state.version, self._node.channel.receipts()])
            self._tell_all(BEAT, news)

    def _tell_all(self, kind: str, text: str) -> None:
        self._redis.tell("PUBLISH", self._redis.name("all"), f"{kind}\t{self._node.fence}\t{text}")

    def _hear(self, message: str) -> None:
        kind, sender, text = message.split("\t", 2)
        node = int(sender)
        if self._is_stopping:
            return
        if kind == GOODBYE or node > max(self._node.peers.live, default=0):
            self._renew_soon()  # the database says who is a node, so go and look
        if node not in self._node.peers.live:
            return
        self._node.peers.hear(node)
        if node == self._node.fence:
            return
        if kind == BATCH:
            self._node.channel.unpack(node, text, self._router.read)
        elif kind == CHANGES:
            self._peer_states.hear_changes(node, text)
        elif kind == BEAT:
            version, receipts = json.loads(text)
            self._peer_states.hear_version(node, version)
            self._node.channel.acknowledge(node, receipts.get(str(self._node.fence), 0))

    # The lease

    def _begin(self, lease: Lease) -> None:
        log.info("This is node {node}", node=lease.fence)
        self._node.begin(lease)

    def _renew_soon(self) -> None:
        if not self._is_renewing and not self._is_stopping:
            self._is_renewing = True
            self._redis.probe()
            Deferred.fromCoroutine(self._renew()).addErrback(
                lambda failure: log.failure("The lease could not be renewed", failure)
            )

    async def _renew(self) -> None:
        write = self.core.database.write
        try:
            try:
                renewal = await write(self._node.lease.renew)
            except ownership.Fenced:
                self._step_down()
                self._begin(await write(Lease))
                renewal = await write(self._node.lease.renew)
        except StorageError as error:
            if self._node.lease.fault is None:
                log.warn("The database is away: {error}", error=error)
            self._node.lease.fault = str(error)
            return
        finally:
            self._is_renewing = False
        if not self._is_stopping:
            self._accept(renewal)
            if renewal.is_more_waiting:
                self._reactor.callLater(_ADOPTION_PAUSE, self._renew_soon)

    def _accept(self, renewal: Renewal) -> None:
        lobby = self.core.lobby
        self._node.lease.accept(renewal)
        for node in self._node.peers.update(renewal.live):
            log.info("Node {node} has gone", node=node)
            self._peer_states.forget(node)
            self._router.lose(node)
            lobby.review.look_at_idle_rooms()  # it may have been the last that could run some
        if renewal.suspensions != self._suspensions:
            self._suspensions = renewal.suspensions
            lobby.review.wake()
        if renewal.has_due_rooms:
            lobby.loader.load_due()
        for room in renewal.adopted:
            lobby.loader.load_soon(room)
        if renewal.announcement not in (None, lobby.presence.announcement):
            lobby.presence.announce(Announced(renewal.announcement or ""))

    def _step_down(self) -> None:
        """Others have this node's rooms now. Forget them, and cut its players off."""
        log.warn("Node {node} has lost its lease, and starts afresh", node=self._node.fence)
        self._node.lease.revoked()
        self.core.journal.discard()
        self.core.lobby.abandon_rooms()
        self._router.cut_all()
        self._network.cut_off_players()
