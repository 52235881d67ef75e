"""One node of a cluster: it keeps its lease, watches its peers, and routes between them."""

import json
import math
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any, Concatenate, ParamSpec, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall, deferLater
from twisted.logger import Logger

from gameserver.cluster import letters
from gameserver.cluster.atlas import Atlas
from gameserver.cluster.bulletin import CHANGES, Bulletin, Bulletins
from gameserver.cluster.hosting import ANSWER, COMMAND, EVENT, HOME, Hosting
from gameserver.cluster.lease import RENEWAL_TIME, Lease, Renewal
from gameserver.cluster.line import Line
from gameserver.cluster.pairing import Pairing
from gameserver.cluster.peers import SILENCE, Peers
from gameserver.cluster.post import PARCEL, Post
from gameserver.cluster.redis import Redis
from gameserver.framework.core import Core
from gameserver.framework.rooms import commands
from gameserver.framework.rooms.bus import Bus, Reply, Subscriber
from gameserver.framework.rooms.commands import Code, Command, Refusal
from gameserver.framework.rooms.events import Announced
from gameserver.framework.rooms.players import Player, Traits
from gameserver.framework.rooms.recovery import recover
from gameserver.framework.rooms.snapshots import RoomInfo
from gameserver.framework.rooms.venue import Policy, Venue
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, StorageError, transaction
from gameserver.framework.storage.sql import ownership
from gameserver.framework.wire.switchboard import Switchboard

P = ParamSpec("P")
T = TypeVar("T")

BEAT, GOODBYE = "B", "G"

_BEAT_TIME = 0.2
_PAUSE = 0.1
_NODE_LOST = Refusal(Code.FAILED, "The node that was asked has gone. Try again.")

log = Logger(namespace="gameserver")


class ClusterBus(Bus):
    """Puts a `Line` between each adapter and the bus, and knows how well each is reached."""

    node: "Node"

    def attach(self, subscriber: Subscriber) -> int:
        line = Line(self.node, subscriber)
        line.connection = super().attach(line.deliver)
        self.node.lines[line.connection] = line
        return line.connection

    def was_cut_off(
        self, connections: Sequence[int | None], seconds: float, overdue: float
    ) -> bool | None:
        return self.node.was_cut_off(connections, seconds, overdue)


class Node:
    def __init__(
        self, core: Core, switchboard: Switchboard, redis: str, traits: dict[str, Traits]
    ) -> None:
        assert isinstance(core.bus, ClusterBus)
        self.core, self.bus = core, core.bus
        self.lines: dict[int, Line] = {}
        self._switchboard = switchboard
        self._traits = traits
        self._reactor = core.time.reactor
        self._redis = Redis(self._reactor, redis, self._hear, self._reconnected)
        self._away: dict[int, Line] = {}  # by their ids on other nodes
        self._requests: dict[int, tuple[int, Command[Any], Reply]] = {}
        self._ids = count(1)
        self.peers = Peers()
        self._is_renewing = self._is_stopping = False
        self._loops = [LoopingCall(self._beat), LoopingCall(self._renew_soon)]
        self.hosting = Hosting(self)
        self.atlas = Atlas(core.lobby, lambda: self._bulletin, self.hosting.logged_in_elsewhere)
        self.pairing = Pairing(self._redis, core.lobby, lambda: self.fence)
        self._bulletins = Bulletins(self._redis, self.atlas.changed)

    def start(self) -> None:
        """Before the reactor runs, so that it may block."""
        core = self.core
        self.bus.node, self.bus.handler = self, self._handle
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
        self._redis.tell("PUBLISH", self._redis.name("all"), f"{GOODBYE}\t{self.fence}\t")
        self._redis.tell("DEL", self._redis.name("bulletin", self.fence))
        self._redis.stop()

    def is_stalled(self) -> bool:
        return self._lease.fault is not None or not self._lease.is_valid()

    def was_cut_off(
        self, connections: Sequence[int | None], seconds: float, overdue: float
    ) -> bool | None:
        nodes = {self.hosting.home_of(each) for each in connections if each is not None} - {HOME}
        if None in connections:  # it may be trying to come back through any node
            nodes, overdue = nodes | self.peers.live, math.inf
        return bool(nodes and self._redis.fault) or self.peers.were_cut_off(nodes, seconds, overdue)

    # For lines

    def attach(self, line: Line, host: int) -> None:
        """A new id each time, so that nothing from a host that it has left can reach it."""
        self._away.pop(line.remote_id, None)
        line.host, line.remote_id = host, next(self._ids)
        if host != HOME:
            self._away[line.remote_id] = line

    def detach(self, line: Line) -> None:
        self._away.pop(line.remote_id, None)
        self.lines.pop(line.connection, None)

    def dispatch(self, line: Line, command: Command[Any], reply: Reply, stamp: float) -> None:
        if line.host == HOME:
            self.bus.run([(self.hosting.serve, (line.connection, command, reply, stamp))])
        else:
            self._request(line.host, line.remote_id, command, reply, stamp)

    def operate(self, node: int, command: Command[Any], reply: Reply) -> None:
        self._request(node, commands.OPERATOR, command, reply, 0)

    def owner(self, room: int) -> int | None:
        if room in self.core.lobby.rooms:
            return HOME
        return self.atlas.rooms[room].node if room in self.atlas.rooms else None

    async def find_seat(self, player: Player, by_key: bool) -> tuple[int, Player]:
        """Where a player's seat is kept. One whose room is between owners is waited for."""
        while not self.core.lobby.keeps_seat(player, by_key):
            if found := self.atlas.seat(player, by_key):
                return found
            rooms = await self.read(ownership.rooms_seating, player.account, player.key)
            if all(self.owner(room) is not None for room in rooms):
                return self.atlas.seat(player, by_key) or (HOME, player)
            await self.pause()
        return HOME, player

    async def await_adoption(self, room: RoomInfo, last_heard_of: str | None) -> str | None:
        """The id of a lost room's match, if it had one, once that is over or has a new owner."""
        while True:
            latest = await self.read(ownership.latest_match, room.id)
            if latest is None or (room.match is None and latest[0] == last_heard_of):
                return None
            match, is_over = latest
            for _ in range(10):  # an adoption shows in the atlas, and only an abort needs the store
                if is_over or self.owner(room.id) is not None:
                    return match
                await self.pause()

    def likely_rooms(self, venue: Venue, player: Player) -> Iterator[tuple[int, int]]:
        """Rooms to try before pairing: those reserved for that name, and any that no pool finds."""
        lobby = self.core.lobby
        if room := lobby.reserved_room(venue, player):
            yield HOME, room.id
        may_roam = player.traits.resumes and not lobby.rooms_with_space(venue)
        for node, info in list(self.atlas.waiting.values()):
            is_alike = info.policy is venue.policy is not Policy.AUTOMATIC
            is_open = may_roam and is_alike and (info.match is None or info.policy is Policy.OPEN)
            if info.game == venue.rules.name and (is_open or player.name in info.reserved_for):
                yield node, info.id

    async def collector(self, venue: Venue) -> int:
        while (node := await self.pairing.collector(venue)) not in self.peers.live:
            await self.pause()  # it is new, or its key is about to run out
        return HOME if node == self.fence else node

    async def read(
        self, query: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Read from the store, whenever it is back."""
        while True:
            try:
                return await self._on_the_bus(self.core.database.read(query, *args, **kwargs))
            except StorageError:
                await self.pause(RENEWAL_TIME)

    def pause(self, seconds: float = _PAUSE) -> Deferred[None]:
        return self._on_the_bus(deferLater(self._reactor, seconds))

    def _on_the_bus(self, source: Deferred[T]) -> Deferred[T]:
        relayed: Deferred[T] = Deferred()
        source.addBoth(lambda result: self.bus.run([(relayed.callback, (result,))]))
        return relayed

    # Commands and letters

    def _handle(self, connection: int, command: Command[Any], reply: Reply) -> None:
        if line := self.lines.get(connection):
            line.submit(command, reply)
        elif isinstance(command, commands.CloseRoom | commands.Forfeit) and (
            node := self.owner(command.room)
        ):
            self.operate(node, command, reply)
        else:
            self.hosting.serve(connection, command, reply)

    def _request(
        self, node: int, line: int, command: Command[Any], reply: Reply, stamp: float
    ) -> None:
        request = next(self._ids)
        self._requests[request] = node, command, reply
        self.post.send(node, COMMAND, line, request, stamp, letters.dump(command))

    def _read_letter(self, node: int, fields: list[str]) -> None:
        kind, *rest = fields
        if kind == COMMAND:
            self.hosting.read(node, *rest)
        elif kind == ANSWER and (request := self._requests.pop(int(rest[0]), None)):
            _, command, reply = request
            self.bus.run([(reply, (letters.load_answer(command, rest[1]),))])
        elif kind == EVENT and (line := self._away.get(int(rest[0]))):
            self.bus.run([(line.read, tuple(rest[1:]))])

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
            self._redis.tell("PUBLISH", self._redis.name("all"), f"{BEAT}\t{self.fence}\t{news}")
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
        self._give_up_on({node})
        self.bus.run([(line.lose_host, ()) for line in self._away.values() if line.host == node])

    def _give_up_on(self, nodes: Container[int]) -> None:
        """A line looks after its own commands. The operator's are refused."""
        for number, (asked, command, reply) in list(self._requests.items()):
            if asked in nodes:
                del self._requests[number]
                if isinstance(command, commands.OperatorCommand):
                    self.bus.run([(reply, (_NODE_LOST,))])

    # The lease

    def _may_tell(self) -> bool:
        return self._lease.is_valid()

    def _fault(self) -> tuple[str, str] | None:
        if self._lease.fault or not self._lease.is_valid():
            return "cannot store", self._lease.fault or "the lease has run out"
        if self._redis.fault or self.peers.is_silent(self.fence, 2 * SILENCE):
            return "cannot reach redis", self._redis.fault or "it does not answer"
        return None

    def _begin(self, lease: Lease) -> None:
        self._lease, self.fence = lease, lease.fence
        log.info("This is node {node}", node=self.fence)
        self.core.journal.append_with = partial(ownership.append, fence=self.fence)
        self.core.lobby.room_numbers = lease.room_numbers()
        self.post = Post(self.fence, self._redis, self._reactor, lease.is_valid, self._read_letter)
        self._bulletin = Bulletin(self.fence, self._redis, self._reactor, lease.is_valid)
        self._redis.listen(self._redis.name("all"), self._redis.name("node", self.fence))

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
                self._reactor.callLater(_PAUSE, self._renew_soon)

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
                stored = await self.read(sql.load_match, match)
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
        lines, self.lines, self._away = self.lines, {}, {}
        for line in lines.values():
            line.cut()
            self.hosting.disconnect(line.connection)
        self._give_up_on(self.peers.live)
        self._switchboard.cut_off_sessions()
        for node in list(self.hosting.visitors):
            self.hosting.lose(node)
