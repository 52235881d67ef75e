"""The base of every adapter: one connection's etiquette, between messages and the bus."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Coroutine, Iterable
from functools import partial
from typing import Any, Final, Generic, TypeVar

from mypy_extensions import mypyc_attr
from twisted.internet.defer import Deferred

from gameserver.framework.players import Player, Traits
from gameserver.framework.refusals import Code, Refusal, Refuse
from gameserver.framework.rooms.commands import Command, Connect, Disconnect, Welcome
from gameserver.framework.rooms.events import Closed, Envelope, Event, Left, Superseded
from gameserver.framework.rooms.info import Member, Scene
from gameserver.framework.rooms.validation import validated
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.records import Account
from gameserver.framework.values import JsonObject
from gameserver.framework.wire.codec import Bytes
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.handler import Handler, Ignored

In = TypeVar("In")
Out = TypeVar("Out")
T = TypeVar("T")

_ENDINGS: Final = {Left, Closed, Superseded}
_LONG_ANSWERS: Final = {Scene, Welcome, tuple}
_NO_GUESTS: Final = Refusal(Code.FORBIDDEN, "Guests cannot play here. Log in.")


class _LastRelayed:
    """The bus gives an event to all of its audience in a row, so one slot is cache enough."""

    def __init__(self, _listener: object) -> None:
        self.event: object = None
        self.data = b""


@mypyc_attr(allow_interpreted_subclasses=True)
class Adapter(Handler[In], Generic[In, Out]):
    """`received` is not called again until the last message's commands have been answered.

    `player` and `room` follow the answers and events, so they never show what is not yet stored.
    """

    _bus_id: int | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in "player", "room":
            if vars(cls).get(name, name) is None:
                delattr(cls, name)  # it would hide the compiled class's own

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.listener = connection.listener
        self.core = connection.listener.core
        self._last_relayed = self.listener.shared(_LastRelayed)

    # What a protocol defines, beside the methods of `Handler`

    @abstractmethod
    def encode(self, message: Out) -> Bytes:
        raise NotImplementedError

    def happened(self, event: Event) -> Ignored:
        """Something happened in this player's room, or to this player."""

    def refused(self, refusal: Refusal) -> Ignored:
        """A command was refused, and `submit` was given nothing else to call."""
        self.listener.refusals += 1

    def unreadable(self, why: str) -> Ignored:
        self.expel(why)

    def timed_out(self, why: str) -> Ignored:
        self.expel(why)

    def closed(self) -> Ignored:
        """Cancel any timers here."""

    # What a protocol calls

    @property
    def me(self) -> Member | None:
        return self.room.member(self.player.id) if self.room and self.player else None

    def is_me(self, member: Member | None) -> bool:
        return member is not None and self.player is not None and member.player.id == self.player.id

    def send(self, *messages: Out) -> None:
        for message in messages:
            if self.connection.is_traced:
                self.connection.trace(">", message)
            self.connection.write(self.encode(message))

    def send_refusal(self, message: Out) -> None:
        """Send a message that refuses the last one, and count it for the operator."""
        self.listener.refusals += 1
        self.send(message)

    def relay(self, event: T, render: Callable[[T], Iterable[Out]]) -> None:
        """Send messages that are the same for all who get this event, encoding them only once."""
        if self.connection.is_traced:
            self.send(*render(event))
            return
        last = self._last_relayed
        if last.event is not event:
            last.data = b"".join([self.encode(message) for message in render(event)])
            last.event = event
        self.connection.write(last.data)

    def identify(
        self,
        name: str,
        then: Callable[[Welcome], object],
        otherwise: Callable[[Refusal], object] | None = None,
        *,
        account: Account | None = None,
        secret: str | None = None,
        reclaim: object = False,
        games: Collection[str] | None = None,
        extra: JsonObject | None = None,
        tab: bool = False,
        traits: Traits | None = None,
        lasting: bool = False,
    ) -> None:
        """Become a guest, or an account, or with `reclaim` the holder of the secret's seat."""
        plan = self.listener.plan

        def turn_away(refusal: Refusal) -> None:
            (otherwise or self.refused)(refusal)
            if refusal.code is Code.FORBIDDEN:
                who = account.name if account else ""
                self.core.audit.login_failed(self.connection.source, who, refusal.reason)
                if otherwise is None:
                    self.connection.close(Reason.EXPELLED)

        if not (account or reclaim or plan.guests):
            turn_away(_NO_GUESTS)
            return
        player = Player.create(
            account.name if account else name,
            plan.protocol.speaks or plan.protocol.name,
            traits or plan.protocol.traits,
            account=account.id if account else None,
            secret=secret,
            extra=extra,
            generation=account.generation if account else None,
            login=account.login if account else "",
            is_restricted=not (account or plan.guests),
            is_lasting=lasting,
            subject=account.subject if account else "",
        )
        carried = frozenset(games) if games else self.listener.games
        connect = Connect(
            player, carried, bool(reclaim), self.connection.source, tab, 0 if tab else None
        )
        self.submit(connect, then, turn_away)

    def submit(
        self,
        command: Command[T],
        then: Callable[[T], object] | None = None,
        otherwise: Callable[[Refusal], object] | None = None,
        waits: bool = True,
    ) -> None:
        """Ask the core. The answer comes before any event that the command causes.

        Unless it `waits`, the next message is received without waiting for that answer.
        """
        connection = self.connection
        if connection.is_closing:
            return

        def answered(answer: Any) -> None:
            try:
                if connection.is_closing:
                    return
                if answer is not None:
                    if isinstance(answer, Refusal):
                        (otherwise or self.refused)(answer)
                        return
                    self._follow(answer)
                if then is not None and type(answer) in _LONG_ANSWERS:
                    connection.meter(partial(then, answer))
                elif then is not None:
                    then(answer)
            except Exception:
                connection.crashed()
            finally:
                if waits:
                    connection.release()

        if waits:
            connection.hold()
        try:
            command = validated(command)
        except Refuse as refuse:
            self.core.bus.run([(answered, (refuse.refusal,))])
            return
        if self._bus_id is None:
            self._bus_id = self.core.router.attach(self._deliver)
        if noise := command.noise:
            connection.charge(noise)
        self.core.router.submit(self._bus_id, command, answered)

    def wait(self, work: Coroutine[Deferred[Any], Any, None]) -> None:
        """Take no further message until this has finished, such as a look-up in the store.

        If the connection ends first, it gets `CancelledError` where it waits.
        """
        self.connection.wait(work)

    def close(self) -> None:
        """Say goodbye. The player leaves its room."""
        self.connection.close(Reason.LEFT)

    def expel(self, why: str) -> None:
        """Close on a peer that has broken the protocol, and log why."""
        self.connection.close(Reason.EXPELLED, why)

    # What the connection and the bus call

    def detach(self, cause: Reason) -> None:
        if self._bus_id is not None:
            self.core.bus.detach(self._bus_id)
            self.core.router.submit(self._bus_id, Disconnect(cause), lambda _: None)
        self.closed()

    def _follow(self, answer: object) -> None:
        if isinstance(answer, Welcome):
            self.player = answer.player
            self.room = answer.scene.room if answer.scene else None
        elif isinstance(answer, Scene):
            self.room = answer.room

    def _deliver(self, envelope: Envelope) -> None:
        event = envelope.event
        if (room := envelope.room) is not None:
            self.room = room
        try:
            self.happened(event)
        except Exception:
            self.connection.crashed()
        if type(event) in _ENDINGS:
            self._see_out(event)

    def _see_out(self, event: Event) -> None:
        if isinstance(event, Superseded):
            self.close()
        elif not isinstance(event, Left) or self.is_me(event.member):
            self.room = None
