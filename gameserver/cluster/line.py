"""One of this node's connections, whose session is on whichever node owns its room."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.cluster import catching_up, letters
from gameserver.cluster.hosting import ASK_ELSEWHERE
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.bus import Reply, Subscriber
from gameserver.framework.rooms.commands import Command, Refusal, RoomCommand, Welcome
from gameserver.framework.rooms.events import Envelope, Event
from gameserver.framework.rooms.snapshots import RoomInfo, Scene
from gameserver.framework.rooms.venue import Policy
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.records import StoredMatch
from gameserver.framework.storage.sql import ownership

if TYPE_CHECKING:
    from gameserver.cluster.node import Node

HOME = 0

log = Logger(namespace="gameserver")


class NodeLost(Exception):
    pass


class Line:
    """Room commands go straight through. Any other runs alone, since it may move the session."""

    def __init__(self, node: "Node", subscriber: Subscriber) -> None:
        self.connection = 0
        self.host = HOME
        self.remote_id = 0
        self._node = node
        self._subscriber = subscriber
        self._hello: commands.Connect | None = None
        self._stamp = 0.0
        self._room: RoomInfo | None = None
        self._last_room: RoomInfo | None = None
        self._key: str | None = None
        self._heard = 0  # entries of the room's running match
        self._last_match: str | None = None
        self._queue: list[tuple[Command[Any], Reply]] = []
        self._unanswered: list[tuple[Command[Any], Reply]] = []
        self._asking: Deferred[Any] | None = None
        self._held: list[Envelope] | None = None
        self._is_busy = self._is_adrift = self._is_cut = False

    # From the adapter

    def submit(self, command: Command[Any], reply: Reply) -> None:
        if self._is_busy:
            self._queue.append((command, reply))
        elif isinstance(command, commands.Connect | commands.Entrance | commands.Disconnect):
            self._run(self._move(command, reply))
        else:
            self._send(command, reply)

    def _send(self, command: Command[Any], reply: Reply) -> None:
        def answered(answer: Any) -> None:
            self._unanswered.remove(pending)
            self._follow(command, answer)
            reply(answer)

        self._unanswered.append(pending := (command, reply))
        self._node.dispatch(self, command, answered, self._stamp)

    async def _ask(self, command: Command[Any]) -> Any:
        """A task only ever wakes on the bus, so it has its answer before any event is delivered."""
        if self._is_adrift:
            raise NodeLost
        self._asking = asking = Deferred[Any]()
        if not self._is_cut:
            self._node.dispatch(self, command, asking.callback, self._stamp)
        answer = await asking
        self._follow(command, answer)
        return answer

    def _run(self, work: Coroutine[Deferred[Any], Any, None]) -> None:
        self._is_busy = True
        task = Deferred.fromCoroutine(work)
        task.addErrback(lambda failure: log.failure("A session could not be moved", failure))
        task.addCallback(lambda _: self._go_on())

    def _go_on(self) -> None:
        self._is_busy = False
        if self._is_adrift:
            self._run(self._rejoin())
        while self._queue and not self._is_busy:
            self.submit(*self._queue.pop(0))

    # From the room

    def deliver(self, envelope: Envelope) -> None:
        if self._held is not None:
            self._held.append(envelope)
            return
        event = envelope.event
        self._room = envelope.room or self._room
        match event:
            case events.Recorded(number=int(number)):
                self._heard = number + 1
            case events.Started():
                self._heard, self._last_match = len(event.history), event.match.id
            case events.Left(member) if self._hello and member.player.id == self._hello.player.id:
                self._room = None
            case events.Closed() | events.Superseded():
                self._room = None
        self._subscriber(envelope)

    def read(self, sequence: str, room: str, event: str) -> None:
        if room not in ("", "="):
            self._last_room = letters.load_room(room)
        place = self._last_room if room else None
        self.deliver(Envelope(letters.load(event), place, int(sequence), (self.connection,), False))

    def _follow(self, command: Command[Any], answer: Any) -> None:
        if self._held is not None:
            return
        scene = answer.scene if isinstance(answer, Welcome) else answer
        if isinstance(scene, Scene):
            self._room, self._key, self._heard = scene.room, scene.key, scene.entries
            self._last_match = scene.room.match.id if scene.room.match else self._last_match
        elif isinstance(command, commands.Leave) and answer is None and self._is_watching:
            self._room = None

    @property
    def _is_watching(self) -> bool:
        return bool(self._room and self._hello and not self._room.member(self._hello.player.id))

    # Moving the session

    async def _move(self, command: Command[Any], reply: Reply) -> None:
        answer: object
        while True:
            try:
                if isinstance(command, commands.Connect):
                    answer = await self._connect(command)
                elif isinstance(command, commands.Entrance) and self._hello and not self._room:
                    answer = await self._enter(command)
                else:
                    answer = await self._ask(command)
            except NodeLost:
                await self._rejoin()
            else:
                break
        if isinstance(command, commands.Disconnect):
            self._hello = None
            self._node.detach(self)
        reply(answer)

    async def _connect(self, hello: commands.Connect) -> Welcome | Refusal:
        player, host = hello.player, HOME
        if hello.reclaim or player.account is not None:
            host, player = await self._node.find_seat(player, hello.reclaim)
        if host != self.host:
            self._leave_host(Reason.LEFT)
            self._node.attach(self, host)
        self._stamp = self._node.atlas.new_stamp(player.id)
        answer: Welcome | Refusal = await self._ask(hello)
        if isinstance(answer, Welcome):
            self._hello = replace(hello, player=answer.player, reclaim=False)
        return answer

    async def _enter(self, command: commands.Entrance) -> Scene | Refusal:
        node = self._node
        match command:
            case commands.Join(room) | commands.Watch(room):
                if node.owner(room) is None:
                    await node.pause()  # its number may have come faster than its node's bulletin
                return await self._ask_at(node.owner(room) or HOME, command)
            case commands.QuickJoin(name) if venue := node.core.lobby.venues.get(name):
                assert self._hello is not None
                for host, room in node.likely_rooms(venue, self._hello.player):
                    if isinstance(scene := await self._ask_at(host, commands.Join(room)), Scene):
                        return scene
                while venue.policy is Policy.AUTOMATIC:
                    await self._shift(HOME)
                    answer = await self._ask_at(await node.collector(venue), command)
                    if answer != ASK_ELSEWHERE:
                        return answer
                    await node.pause()
        return await self._ask_at(HOME, command)

    async def _ask_at(self, host: int, command: commands.Entrance) -> Scene | Refusal:
        await self._shift(host)
        answer: Scene | Refusal = await self._ask(command)
        return answer

    async def _shift(self, host: int) -> None:
        if host != self.host and self._hello is not None:
            self._leave_host(Reason.LEFT)
            self._node.attach(self, host)
            await self._ask(self._hello)

    def _leave_host(self, cause: Reason) -> None:
        self._node.dispatch(self, commands.Disconnect(cause), lambda _: None, 0)
        self._room = None

    # Losing the host

    def lose_host(self) -> None:
        self._node.attach(self, HOME)
        self._is_adrift = True
        if not self._is_busy:
            self._go_on()
        elif self._asking is not None and not self._asking.called:
            self._asking.errback(NodeLost())

    def cut(self) -> None:
        """This node has lost its lease, and may no longer speak for the player."""
        self._is_cut = True

    async def _rejoin(self) -> None:
        """Follow the room to its new owner, or hear that it is over, and miss nothing between."""
        while self._is_adrift:
            self._is_adrift = False
            unanswered, self._unanswered = self._unanswered, []
            self._queue[:0] = unanswered
            try:
                await self._find_room_again(len(unanswered))
            except NodeLost:
                self._held = None

    async def _find_room_again(self, in_doubt: int) -> None:
        if self._hello is None:
            return
        hello, room, node = self._hello, self._room, self._node
        stored = await node.read(_latest_match, room.id) if room else None
        self._held, scene = [], None
        if room and stored and (room.match or stored.summary.id != self._last_match):
            while stored and not stored.summary.outcome and node.owner(room.id) is None:
                await node.pause()
                stored = await node.read(_latest_match, room.id)
            node.attach(self, node.owner(room.id) or HOME)
        else:
            stored = None
        welcome = await self._ask(hello)
        if room and stored:
            scene = welcome.scene if isinstance(welcome, Welcome) else None
            if self._is_watching:
                scene = await self._ask(commands.Watch(room.id, self._key))
            stored = await node.read(sql.load_match, stored.summary.id)
        held, self._held = self._held, None
        if room is not None:
            self._catch_up(room, stored, scene if isinstance(scene, Scene) else None, in_doubt)
        for envelope in held:
            self.deliver(envelope)

    def _catch_up(
        self, room: RoomInfo, stored: StoredMatch | None, scene: Scene | None, in_doubt: int
    ) -> None:
        def tell(event: Event, room: RoomInfo) -> None:
            self.deliver(Envelope(event, room, 0, (self.connection,), False))

        assert self._hello is not None
        match = room.match or (scene.room.match if scene else None)
        if stored is not None and match is not None and match.id == stored.summary.id:
            rules, me = self._node.core.games[room.game], self._hello.player.id
            seat = next(
                (each.seat for each in reversed(stored.summary.seats) if each.player == me), None
            )
            if room.match is None and scene is not None:
                room = scene.room
                tell(catching_up.start_of(stored, rules, match, seat), room)
            is_live = scene is not None and scene.room.match is not None
            missed = range(self._heard, scene.entries if scene and is_live else len(stored.entries))
            for pending in self._queue[:in_doubt]:
                command, reply = pending
                untold = stored.entries[missed.start : missed.stop]
                if isinstance(command, RoomCommand) and catching_up.took_effect(
                    command, untold, seat
                ):
                    self._queue.remove(pending)
                    reply(None)
            for event in catching_up.missed_entries(stored, rules, room, seat, missed):
                tell(event, room)
            if not is_live and stored.summary.outcome is not None:
                tell(events.Ended(match, stored.summary.outcome), replace(room, match=None))
        if scene is None:
            tell(events.Closed(), replace(room, match=None))
        else:
            self._room = scene.room


def _latest_match(db: Any, room: int) -> StoredMatch | None:
    match = ownership.latest_match(db, room)
    return sql.load_match(db, match) if match else None
