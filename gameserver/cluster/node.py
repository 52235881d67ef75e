"""One node of a cluster: it keeps its lease, watches its peers, and adopts what they leave."""

import json
from contextlib import closing
from functools import partial

from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall
from twisted.logger import Logger

from gameserver.cluster.atlas import Atlas
from gameserver.cluster.bulletin import CHANGES, Bulletin, Bulletins
from gameserver.cluster.finder import Finder
from gameserver.cluster.hosting import Hosting
from gameserver.cluster.lease import RENEWAL_TIME, Lease, Renewal
from gameserver.cluster.pairing import Pairing
from gameserver.cluster.peers import SILENCE, Peers
from gameserver.cluster.post import PARCEL, Post
from gameserver.cluster.redis import Redis
from gameserver.cluster.router import ClusterBus, Router
from gameserver.framework.core import Core
from gameserver.framework.rooms.events import Announced
from gameserver.framework.rooms.players import Traits
from gameserver.framework.rooms.recovery import recover
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import StorageError, transaction
from gameserver.framework.storage.sql import ownership
from gameserver.framework.wire.switchboard import Switchboard

BEAT, GOODBYE = "B", "G"

_BEAT_TIME = 0.2
_ADOPTION_PAUSE = 0.1

log = Logger(namespace="gameserver")


class Node:
    def __init__(
        self, core: Core, switchboard: Switchboard, redis: str, traits: dict[str, Traits]
    ) -> None:
        assert isinstance(core.bus, ClusterBus)
        self.core, self.bus = core, core.bus
        self._switchboard = switchboard
        self._traits = traits
        self._reactor = core.time.reactor
        self.redis = Redis(self._reactor, redis, self._hear, self._reconnected)
        self.peers = Peers()
        self._is_renewing = self._is_stopping = False
        self._loops = [LoopingCall(self._beat), LoopingCall(self._renew_soon)]
        self.router = Router(self)
        self.finder = Finder(self)
        self.hosting = Hosting(self)
        self.atlas = Atlas(core.lobby, lambda: self._bulletin, self.hosting.logged_in_elsewhere)
        self.pairing = Pairing(self.redis, core.lobby, lambda: self.fence)
        self._bulletins = Bulletins(self.redis, self.atlas.changed)

    def start(self) -> None:
        """Before the reactor runs, so that it may block."""
        core = self.core
        self.bus.router, self.bus.handler = self.router, self.router.handle
        self.bus.observe(self.atlas)
        core.checks.append(self._fault)
        self._switchboard.may_tell = self._may_tell
        with closing(core.store.connect()) as db:
            self._begin(transaction(db, Lease))
            self._accept(transaction(db, self._lease.renew))
        for loop, interval in zip(self._loops, (_BEAT_TIME, RENEWAL_TIME), strict=True):
            loop.start(interval, now=False)

    def stop_listening(self) -> None:
        """What is left unanswered from now on, its sender will ask of the next owner."""
        self._is_stopping = True
        self._loops[1].stop()

    async def hand_over(self) -> None:
        """Once all is stored: give up the lease, so that the others adopt the rooms at once."""
        self.post.flush()
        self._loops[0].stop()
        try:
            await self.core.database.write(ownership.resign, self.fence)
        except StorageError as error:
            log.warn("The lease will have to run out: {error}", error=error)
        self.redis.tell("PUBLISH", self.redis.name("all"), f"{GOODBYE}\t{self.fence}\t")
        self.redis.tell("DEL", self.redis.name("bulletin", self.fence))
        self.redis.stop()

    def is_stalled(self) -> bool:
        return self._lease.fault is not None or not self._lease.is_valid()

    # Peers

    def _reconnected(self) -> None:
        self.peers.note_outage()
        self._beat()

    def _beat(self) -> None:
        self.post.keep_only(self.peers.live)
        for node in self.post.overflowing():
            self.hosting.evict(node)
        if self._may_tell():
            self._bulletin.refresh()
            self.pairing.review(renew=True)
            news = json.dumps([self._bulletin.version, self.post.receipts()])
            self.redis.tell("PUBLISH", self.redis.name("all"), f"{BEAT}\t{self.fence}\t{news}")
            self._switchboard.flush_withheld()

    def _hear(self, message: str) -> None:
        kind, sender, text = message.split("\t", 2)
        node = int(sender)
        if self._is_stopping:
            return
        if kind == GOODBYE or node > max(self.peers.live, default=0):
            self._renew_soon()  # the database says who is a node, so go and look
        if node not in self.peers.live:
            return
        self.peers.hear(node)
        if node == self.fence:
            return
        if kind == PARCEL:
            self.post.unpack(node, text)
        elif kind == CHANGES:
            self._bulletins.hear_changes(node, text)
        elif kind == BEAT:
            version, receipts = json.loads(text)
            self._bulletins.hear_version(node, version)
            self.post.acknowledge(node, receipts.get(str(self.fence), 0))

    def _lose(self, node: int) -> None:
        log.info("Node {node} has gone", node=node)
        self._bulletins.forget(node)
        self.hosting.lose(node)
        self.router.lose(node)

    # The lease

    def _may_tell(self) -> bool:
        return self._lease.is_valid()

    def _fault(self) -> tuple[str, str] | None:
        if self._lease.fault or not self._lease.is_valid():
            return "cannot store", self._lease.fault or "the lease has run out"
        if self.redis.fault or self.peers.is_silent(self.fence, 2 * SILENCE):
            return "cannot reach redis", self.redis.fault or "it does not answer"
        return None

    def _begin(self, lease: Lease) -> None:
        self._lease, self.fence = lease, lease.fence
        log.info("This is node {node}", node=self.fence)
        self.core.journal.append_with = partial(ownership.append, fence=self.fence)
        self.core.lobby.room_numbers = lease.room_numbers()
        self.post = Post(
            self.fence, self.redis, self._reactor, lease.is_valid, self.router.read_letter
        )
        self._bulletin = Bulletin(self.fence, self.redis, self._reactor, lease.is_valid)
        self.redis.listen(self.redis.name("all"), self.redis.name("node", self.fence))

    def _renew_soon(self) -> None:
        if not self._is_renewing and not self._is_stopping:
            self._is_renewing = True
            Deferred.fromCoroutine(self._renew()).addErrback(
                lambda failure: log.failure("The lease could not be renewed", failure)
            )

    async def _renew(self) -> None:
        write = self.core.database.write
        try:
            try:
                renewal = await write(self._lease.renew)
            except ownership.Fenced:
                self._step_down()
                self._begin(await write(Lease))
                renewal = await write(self._lease.renew)
        except StorageError as error:
            if self._lease.fault is None:
                log.warn("The database is away: {error}", error=error)
            self._lease.fault = str(error)
            return
        finally:
            self._is_renewing = False
        if not self._is_stopping:
            self._accept(renewal)
            if renewal.is_more_waiting:
                self._reactor.callLater(_ADOPTION_PAUSE, self._renew_soon)

    def _accept(self, renewal: Renewal) -> None:
        lobby = self.core.lobby
        self._lease.accept(renewal)
        for node in self.peers.update(renewal.live):
            self._lose(node)
        if renewal.adopted:
            Deferred.fromCoroutine(self._adopt(renewal.adopted, self._lease))
        if renewal.announcement not in (None, lobby.presence.announcement):
            lobby.presence.announce(Announced(renewal.announcement or ""))

    async def _adopt(self, matches: list[str], lease: Lease) -> None:
        core = self.core
        for match in matches:
            try:
                stored = await self.finder.read(sql.load_match, match)
            except ValueError as error:
                log.error("Match {match} cannot be read: {error!r}", match=match, error=error)
                continue
            if stored is not None and lease is self._lease and not self._is_stopping:
                recover(core.lobby, stored, core.games, self._traits)
        core.journal.flush()

    def _step_down(self) -> None:
        """Others have this node's rooms now. Forget them, and cut its players off."""
        log.warn("Node {node} has lost its lease, and starts afresh", node=self.fence)
        self._lease.revoked()
        self.core.journal.discard()
        self.core.lobby.abandon_rooms()
        self.router.cut_all()
        self._switchboard.cut_off_sessions()
        for node in list(self.hosting.visitors):
            self.hosting.lose(node)
