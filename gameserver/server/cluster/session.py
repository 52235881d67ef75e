"""One of this node's connections, whose session is on whichever node owns its room."""

from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from twisted.internet.defer import Deferred
from twisted.logger import Logger

from gameserver.framework.core import Core
from gameserver.framework.players import Player
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.bus import Reply, Subscriber
from gameserver.framework.rooms.commands import ANY_DECISION, Command, Welcome
from gameserver.framework.rooms.events import Envelope, Event
from gameserver.framework.rooms.info import RoomInfo, Scene
from gameserver.framework.rooms.policies import BEHAVIOURS
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage import sql
from gameserver.server.cluster import messages
from gameserver.server.cluster.catching_up import Gap
from gameserver.server.cluster.finder import Finder
from gameserver.server.cluster.hosting import ASK_ELSEWHERE
from gameserver.server.cluster.links import Link, Links
from gameserver.server.cluster.messages import Regrouped
from gameserver.server.cluster.node import HOME
from gameserver.server.cluster.pairing import venue_of
from gameserver.server.cluster.remote_directory import RemoteDirectory, urgency
from gameserver.server.cluster.room_changes import Known, RoomChanges

_RECLAIMS = 20
_ENDED = Refusal(Code.NOT_FOUND, "No seat is being kept under that secret.")

log = Logger(namespace="gameserver")


class NodeLost(Exception):
    pass


class RemoteSession:
    """Room commands go straight through. Any other runs alone, since it may move the session."""

    def __init__(
        self,
        core: Core,
        links: Links,
        finder: Finder,
        directory: RemoteDirectory,
        subscriber: Subscriber,
    ) -> None:
        self.connection = core.bus.attach(self.deliver)
        self._link = Link(self.connection, self.read, self.lose_host)
        self._core = core
        self._links = links
        self._finder = finder
        self._directory = directory
        self._subscriber = subscriber
        self._hello: commands.Connect | None = None
        self._stamp = 0.0
        self._room: RoomInfo | None = None
        self._last_room: RoomInfo | None = None
        self._entrance: commands.Entrance | None = None
        self._key: str | None = None
        self._heard = 0  # entries of the room's running match
        self._known = Known()
        self._decision: int | None = None  # the number for the seat's next move
        self._last_match: str | None = None
        self._queue: list[tuple[Command[Any], Reply]] = []
        self._unanswered: list[tuple[Command[Any], Reply]] = []
        self._asking: Deferred[Any] | None = None
        self._held: list[Envelope] | None = None
        self._is_busy = self._has_lost_host = self._is_cut = self._is_regrouping = False

    # From the adapter

    def submit(self, command: Command[Any], reply: Reply) -> None:
        if self._is_busy and isinstance(command, commands.StopSeeking | commands.Disconnect):
            self._links.send(self._link, commands.StopSeeking(), lambda _: None, self._stamp)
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
            self._answer(command, answer, reply)

        self._unanswered.append(pending := (command, reply))
        self._links.send(self._link, _numbered(command, ANY_DECISION), answered, self._stamp)

    def _answer(self, command: Command[Any], answer: Any, reply: Reply) -> None:
        """Every move is answered with a number, which a sender that gave none does not get."""
        if isinstance(command, commands.Play) and isinstance(answer, int):
            self._decision = answer
            answer = None if command.decision is None else answer
        reply(answer)

    async def _ask(self, command: Command[Any]) -> Any:
        """A task only ever wakes on the bus, so it has its answer before any event is delivered."""
        if self._has_lost_host:
            raise NodeLost
        self._asking = asking = Deferred[Any]()
        if not self._is_cut:
            self._links.send(self._link, command, asking.callback, self._stamp)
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
        if self._has_lost_host:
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
        self._heard = envelope.entries or self._heard
        self._known = self._known.after(event)
        if isinstance(event, events.Started | events.Recorded | events.Shown) and event.decisions:
            self._follow_decisions(event.decisions)
        match event:
            case events.Ended():
                self._decision = None
            case events.Started():
                self._heard, self._last_match = envelope.entries, event.match.id
                self._entrance = None
            case events.Left(member) if self._hello and member.player.id == self._hello.player.id:
                self._room = None
            case Regrouped():
                self._is_regrouping = True
                return
            case events.Closed() | events.Superseded():
                self._room, is_regrouping, self._is_regrouping = None, self._is_regrouping, False
                if is_regrouping and isinstance(self._entrance, commands.QuickJoin):
                    self.submit(self._entrance, partial(self._regrouped, envelope))
                    return
        self._subscriber(envelope)

    def _follow_decisions(self, numbers: events.Numbers) -> None:
        member = self._room.member(self._hello.player.id) if self._room and self._hello else None
        if member is not None and member.seat is not None:
            self._decision = numbers[member.seat]

    def _regrouped(self, closed: Envelope, answer: Scene | Refusal) -> None:
        """A player who asked for any room goes on waiting in another, or hears of the close."""
        if isinstance(answer, Refusal):
            self._subscriber(closed)

    def read(self, entries: str, room: str, event: str) -> None:
        if room not in ("", "="):
            self._last_room = messages.load_room(room)
        place = self._last_room if room else None
        self.deliver(
            Envelope(messages.load(event), place, 0, (self.connection,), False, int(entries))
        )

    def _follow(self, command: Command[Any], answer: Any) -> None:
        if self._held is not None:
            return
        scene = answer.scene if isinstance(answer, Welcome) else answer
        is_watcher_leaving = isinstance(command, commands.Leave) and self._is_watching
        if isinstance(scene, Scene):
            self._room, self._key, self._heard = scene.room, scene.key, scene.entries
            self._decision, self._known = scene.decision, Known.of(scene)
            self._last_match = scene.room.match.id if scene.room.match else self._last_match
        elif answer is None and (is_watcher_leaving or isinstance(command, commands.StepAway)):
            self._room = None
        if self._hello and isinstance(command, commands.StepAway | commands.MyRooms):
            self._hello = replace(self._hello, is_tab=True)

    @property
    def _is_watching(self) -> bool:
        if self._room is None or self._hello is None:
            return False
        return all(each.player.id != self._hello.player.id for each in self._room.everyone)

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
                is_seating = isinstance(command, commands.Join | commands.QuickJoin)
                hello = self._hello if is_seating and not self._room else None
                if hello and (answer := await self._entered_after_all(hello.player)):
                    break  # the rest follows as the session rejoins
                await self._rejoin()
            else:
                break
        if isinstance(command, commands.Disconnect):
            self._hello = None
            self._links.move(self._link, HOME)
        reply(answer)

    async def _connect(self, hello: commands.Connect) -> Welcome | Refusal:
        answer = await self._say_hello(hello)
        for _ in range(_RECLAIMS):
            is_missing = isinstance(answer, Refusal) and answer.code is Code.NOT_FOUND
            if answer is _ENDED or not (is_missing and await self._finder.has_seat(hello.player)):
                break
            await self._finder.pause()  # its room has just left that node's memory
            answer = await self._say_hello(hello)
        if isinstance(answer, Welcome):
            self._hello = replace(hello, player=answer.player, reclaim=False)
        return answer

    async def _say_hello(self, hello: commands.Connect) -> Welcome | Refusal:
        player, host = hello.player, HOME
        if hello.reclaim or (player.account is not None and not hello.is_tab):
            host, player = await self._finder.find_seat(player, hello.reclaim)
        # Only this node has just looked for ended sessions, so it is the one to refuse the secret.
        if hello.reclaim and self._core.lobby.accounts.has_ended(player):
            return _ENDED
        if host != self._link.host:
            self._leave_for(host)
        self._stamp = self._directory.new_stamp(player.id)
        answer: Welcome | Refusal = await self._ask(hello)
        return answer

    async def _enter(self, command: commands.Entrance) -> Scene | Refusal:
        self._entrance = command
        match command:
            case commands.Join(room) | commands.Watch(room):
                answer = await self._ask_at(host := await self._finder.find_room(room), command)
                is_missing = isinstance(answer, Refusal) and (
                    answer.code is Code.NOT_FOUND or "suspended" in answer.hint
                )
                # Another node may have been quicker to take up an idle match, or have its rules.
                if is_missing and (owner := await self._finder.find_room(room)) != host:
                    return await self._ask_at(owner, command)
                return answer
            case commands.Rematch(match):
                host = self._finder.rematch_host(match) or self._link.host
                return await self._ask_at(host, command)
            case commands.QuickJoin() if venue := venue_of(self._core.lobby, command):
                assert self._hello is not None
                for host, room in self._finder.likely_rooms(venue, self._hello.player):
                    join = commands.Join(room, seat=command.seat)
                    if isinstance(scene := await self._ask_at(host, join), Scene):
                        return scene
                other = venue_of(self._core.lobby, replace(command, venue=command.or_venue))
                for host, _ in self._finder.open_rooms(other, self._hello.player) if other else ():
                    if isinstance(scene := await self._ask_at(host, command), Scene):
                        return scene
                    break
                while venue.behaviour.pairs_players:
                    await self._shift(HOME)
                    answer = await self._ask_at(await self._finder.collector(venue), command)
                    if answer != ASK_ELSEWHERE:
                        return answer
                    await self._finder.pause()
        return await self._ask_at(HOME, command)

    async def _ask_at(self, host: int, command: commands.Entrance) -> Scene | Refusal:
        await self._shift(host)
        answer: Scene | Refusal = await self._ask(command)
        return answer

    async def _shift(self, host: int) -> None:
        if host != self._link.host and self._hello is not None:
            self._leave_for(host)
            await self._ask(replace(self._hello, room=0))

    def _leave_for(self, host: int) -> None:
        self._links.send(self._link, commands.Disconnect(Reason.LEFT), lambda _: None, 0)
        self._room = None
        self._links.move(self._link, host)

    # Losing the host

    def lose_host(self) -> None:
        self._links.move(self._link, HOME)
        self._has_lost_host = True
        if not self._is_busy:
            self._go_on()
        elif self._asking is not None and not self._asking.called:
            self._asking.errback(NodeLost())

    def cut(self) -> None:
        """This node has lost its lease, and may no longer speak for the player."""
        self._is_cut = True

    async def _rejoin(self) -> None:
        """Follow the room to its new owner, or hear that it is over, and miss nothing between."""
        while self._has_lost_host:
            self._has_lost_host = False
            with suppress(NodeLost):
                if self._hello is not None:
                    await self._find_room_again(self._hello)
            self._held = None
        self._queue[:0], self._unanswered = self._unanswered, []

    async def _find_room_again(self, hello: commands.Connect) -> None:
        room = self._room
        match = await self._finder.await_adoption(room, self._last_match) if room else None
        self._links.move(self._link, (room and self._finder.owner(room.id)) or HOME)
        self._held = []
        answer = await self._ask(replace(hello, room=room.id if room else 0))
        if room and self._finder.owner(room.id) is not None and self._is_watching:
            answer = await self._ask(commands.Watch(room.id, self._key))
        answer = answer.scene if isinstance(answer, Welcome) else answer
        scene = answer if isinstance(answer, Scene) else None
        is_level = scene and scene.room.match and scene.entries == self._heard
        newest = self._core.games.get(room.game) if room else None
        own = newest.for_version(room.match.version) if newest and room and room.match else None
        if is_level and own and not own.has_secrets:
            match = None  # nothing of it was missed
        stored = await self._finder.read(sql.load_recent, match) if match else None
        gap = None
        if room and stored:
            gap = Gap(newest, stored, hello.player.id, room, self._heard, scene)
        asked = tuple(command for command, _ in self._unanswered)
        changes = RoomChanges(hello.player.id, room, self._known, scene, asked) if room else None
        await self._answer_stored(gap, changes, scene)
        held, self._held = self._held or [], None
        for event, place in changes.events(list(gap.events()) if gap else ()) if changes else ():
            self._tell(event, place)
        if gap is not None:
            self._heard = gap.end
        if room and scene:
            self._room, self._decision, self._known = scene.room, scene.decision, Known.of(scene)
        elif room and self._room:
            self._is_regrouping = BEHAVIOURS[room.policy].pairs_players
            self._tell(events.Closed(), replace(room, match=None))
        for envelope in held:
            self.deliver(envelope)

    async def _answer_stored(
        self, gap: Gap | None, changes: RoomChanges | None, scene: Scene | None
    ) -> None:
        """Answer the commands that the lost owner stored. The others are then sent again."""
        while self._unanswered:
            command, reply = self._unanswered[0]
            numbered = _numbered(command, self._decision)
            decision = numbered.decision if isinstance(numbered, commands.Play) else None
            if decision is not None and scene and scene.decision not in (None, decision):
                answer = await self._ask(numbered)  # which is not played: it is repeated, or late
            elif (gap and gap.is_stored(command, decision)) or (
                changes and changes.is_stored(command)
            ):
                answer = None if decision is None else decision + 1
            else:
                return
            del self._unanswered[0]
            self._answer(command, answer, reply)

    def _tell(self, event: Event, room: RoomInfo) -> None:
        self.deliver(Envelope(event, room, 0, (self.connection,), False))

    async def _entered_after_all(self, player: Player) -> Scene | None:
        """The scene of an entrance that began a match, if its owner died before answering."""
        await self._finder.find_seat(player, by_key=False)
        rooms = [each for each in self._finder.rooms_of(player.id) if each.match]
        room = min(rooms, key=urgency, default=None)
        if room is None:
            return None
        self._room, self._last_match, self._known = replace(room, match=None), None, Known()
        return Scene(self._room, None, (), (), (), 0, (), None, self._key)


def _numbered(command: Command[Any], decision: int | None) -> Command[Any]:
    is_unnumbered = isinstance(command, commands.Play) and command.decision is None
    return replace(command, decision=decision) if is_unnumbered else command  # type: ignore[type-var]
