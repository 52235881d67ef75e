"""The Twisted protocol that every adapter runs on: the order of messages, and closing.

It leaves the bytes to its `Input` and `Output`, time limits to its `Deadline`, pacing to its
`Costs`, and coroutines to its `Work`.
"""

from collections.abc import Callable, Coroutine
from typing import Any, Final

from mypy_extensions import mypyc_attr
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.interfaces import IAddress, IHalfCloseableProtocol, IProtocol, ISSLTransport
from twisted.internet.protocol import connectionDone
from twisted.logger import Logger
from twisted.python.failure import Failure
from zope.interface import classImplements

from gameserver.framework.rules.outcome import Reason
from gameserver.framework.text import printable
from gameserver.framework.wire import sockets
from gameserver.framework.wire.addresses import THIS_MACHINE, is_among, source_of
from gameserver.framework.wire.codec import Bytes, Goodbye, ProtocolError
from gameserver.framework.wire.costs import Costs
from gameserver.framework.wire.deadline import Awaited, Deadline
from gameserver.framework.wire.handler import Dismissed, Handler
from gameserver.framework.wire.input import Input
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.output import open_output
from gameserver.framework.wire.scheduler import Scheduled, Scheduler
from gameserver.framework.wire.sources import Sources
from gameserver.framework.wire.state import Change, State, after
from gameserver.framework.wire.tls import pace_handshake
from gameserver.framework.wire.trace import redacted
from gameserver.framework.wire.work import Work

_RETRY_TIME: Final = 0.2
_HANG_UP_TIME: Final = 1
"""A peer that has ended its side may still be reading, so its work gets this long to finish."""

log = Logger(namespace="gameserver")


@mypyc_attr(allow_interpreted_subclasses=True)
class Connection(Scheduled):
    """Hands its adapter one message at a time, and none while the adapter has it on `hold`."""

    transport: Any
    factory: Any
    adapter: Handler[Any]

    def __init__(
        self,
        listener: Listener,
        address: IAddress | None,
        scheduler: Scheduler,
        sources: Sources,
        lost: Callable[["Connection"], None],
    ) -> None:
        self.listener = listener
        self.host: str = getattr(address, "host", "")
        self.peer = f"{self.host}:{getattr(address, 'port', '')}" if self.host else "local"
        self.source = ""
        """Whom its costs are charged to: the client's address, or with IPv6 its /64."""
        self.is_local = False
        """Whether the client is on this machine, and so spared the limits on an address."""
        self.first_adapter: Callable[[Connection], Handler[Any]] = listener.plan.protocol.adapter
        self.is_traced = listener.plan.trace
        self._state = State.OPEN
        self._scheduler = scheduler
        self._lost = lost
        self._limits = listener.core.limits
        self._time = listener.core.time
        self._costs = Costs(self._time, self._limits, sources)
        self._deadline = Deadline(self._time, self._limits, self._overdue)
        self._work = Work(self._time.reactor, self._costs)
        self._holds = 0
        self._is_pumping = self._has_written = False
        self._when_sent: Callable[[], None] | None = None

    # For adapters

    @property
    def is_closing(self) -> bool:
        return self._state is State.CLOSING or self._state is State.CLOSED

    @property
    def is_proxy(self) -> bool:
        """Whether the peer is trusted to say who the client is."""
        return is_among(self.host, self.listener.plan.trusted_proxies)

    def charge_to(self, client: str) -> bool:
        """Say who the client is. False if that address has its most connections already."""
        name, is_local = source_of(client), is_among(client, THIS_MACHINE)
        if name == self.source:
            return True
        is_spared = is_local or is_among(client, self.listener.plan.trusted_proxies)
        if not self._costs.move_to(None if is_spared else name, self):
            return False
        if self.source:
            self.peer = client
        self.source, self.is_local = name, is_local
        return True

    def speak(self, adapter: Handler[Any], unread: bytes = b"") -> None:
        """Put an adapter in charge, in place of any before it."""
        self.adapter = adapter
        self._input.decode_with(adapter.make_decoder(), unread)
        self.await_greeting()
        adapter.opened()

    def await_greeting(self, seconds: float | None = None) -> None:
        if not self.is_closing:
            self._deadline.await_greeting(seconds or self._limits.greeting_time)

    def greeted(self) -> None:
        """The peer has said who it is, and may stay."""
        if not self.is_closing:
            self._deadline.greeted()

    def charge(self, noise: int) -> None:
        """Slow a sender by what it makes others read, so that it cannot flood them out."""
        limits = self._limits
        self._costs.count(noise * limits.messages_per_second // limits.chat_bytes_per_second)

    @property
    def is_behind(self) -> bool:
        """Whether the peer has yet to take what was sent, so that more would only wait."""
        return self._output.is_blocked

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        has_more = self._state is not State.OPEN or self._input.is_waiting
        if has_more and not (self._holds or self._is_pumping):
            self._scheduler.pump_soon(self)

    def wait(self, work: Coroutine[Deferred[Any], Any, None]) -> None:
        """Hold until the work is done. If the connection ends first, the work is cancelled."""
        self.hold()
        self._work.start(work).addErrback(self._work_failed).addCallback(lambda _: self.release())
        if self._state is not State.OPEN:
            self._abandon_work()

    def meter(self, call: Callable[[], Any]) -> Any:
        """Make a call on this connection's behalf, and charge it the time."""
        return self._costs.meter(call)

    def when_sent(self, then: Callable[[], None], kept: int = 0) -> None:
        """Hold until the peer has taken what was written. The caller keeps `kept` more bytes."""
        if self._state is State.LOST:
            self.close(Reason.DISCONNECTED)
        elif not self.is_closing:
            self.hold()
            self._when_sent, self._output.kept = then, kept
            self._scheduler.flush_soon(self)

    def write(self, data: Bytes) -> None:
        if not len(data) or self.is_closing or self._state is State.LOST:
            return
        if self._output.add(data if isinstance(data, bytes) else bytes(data)):
            self._scheduler.flush_soon(self)

    def close(self, cause: Reason, fault: str | None = None) -> None:
        """Flush, end our side and linger: closing on unread input could destroy what we sent."""
        if self.is_closing:
            return
        if fault is not None:
            self.note(fault)
        if self.adapter.player and not self.listener.core.node.may_tell():
            self._output.drop_unflushed()
        self.write(self.adapter.farewell())
        has_input_ended = self._state is not State.OPEN
        self._state = after(self._state, Change.WE_CLOSED)
        self._when_sent = None
        self._input.clear()
        self.adapter.detach(cause)
        self._abandon_work()
        if self._state is State.CLOSED:
            self._let_go()
            return
        self._input.read_on()
        self._output.finish()
        self._deadline.await_reading()
        if has_input_ended or ISSLTransport.providedBy(self.transport):
            self.transport.loseConnection()
        else:
            self.transport.loseWriteConnection()
        self._weigh()

    def cut_off(self, why: str) -> None:
        self._output.clear()
        self._costs.leave(self)
        self.close(Reason.DISCONNECTED, why)
        self.transport.abortConnection()

    def note(self, text: str) -> None:
        """Log one line about this connection, unless there have been too many lately."""
        if self._may_log():
            self._log(text)

    def _may_log(self) -> bool:
        return self.is_traced or self.listener.core.note_quota.take(self.source, self.is_local)

    def _log(self, text: str) -> None:
        name = self.listener.plan.name
        log.info("{name} {peer}: {text}", name=name, peer=self.peer, text=printable(text[:1000]))

    def trace(self, direction: str, message: object) -> None:
        has_secrets = any(
            self.listener.core.games[g].has_secrets for g in self.listener.plan.options
        )
        room = self.adapter.room
        if room is not None:
            has_secrets = self.listener.core.rules_of(room).has_secrets
        self._log(f"{direction} {redacted(message, has_secrets)}")

    def crashed(self, failure: Failure | None = None) -> None:
        if self._may_log():
            log.failure("The adapter of {name} failed", failure, name=self.listener.plan.name)
        self.close(Reason.DISCONNECTED)

    # Reading

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        self.meter(self.connectionMade)

    def connectionMade(self) -> None:
        transport = self.transport
        sockets.tune(transport, self._limits.keepalive)
        self._input = Input(transport)
        self._output = open_output(transport, self)
        if ISSLTransport.providedBy(transport):
            pace_handshake(transport, self._in_turn)
        self.speak(self.first_adapter(self))

    def dataReceived(self, data: bytes) -> None:
        if self.is_closing:
            return
        self._costs.start()
        self._is_pumping = True
        try:
            if data:
                self._costs.count(len(data) >> 10)
                self._input.add(data)
            if self._costs.must_weigh(self._handle_messages()):
                self._weigh()
        except Goodbye:
            self.close(Reason.DISCONNECTED)
        except ProtocolError as error:
            self.adapter.unreadable(str(error))
        except Exception:
            self.crashed()
        finally:
            self._is_pumping = False
            self._costs.stop()

    def pump(self) -> None:
        """Go on with what has been read already."""
        self.dataReceived(b"")

    def _handle_messages(self) -> int:
        """As many as may be handled now. Give the size of the input that is left."""
        while not self.is_closing:
            if self._holds:
                return self._input.put_off()
            if self._costs.must_rest():
                self.hold()
                self._costs.rest(self._go_on)
            elif (message := self._input.next_message()) is not None:
                self._costs.count(1)
                self.listener.messages += 1
                self._deadline.await_message(False)
                if self.is_traced:
                    self.trace("<", message)
                self.adapter.received(message)
            elif not self._input.feed_portion():
                return self._await_input()
            self._costs.charge_so_far()
        return 0

    def _await_input(self) -> int:
        """Give the size of the message that has begun."""
        if self._state is not State.OPEN:
            self.close(Reason.DISCONNECTED)
            return 0
        self._input.read_on()
        begun = self._input.size()
        self._deadline.await_message(begun > 0)
        return begun

    def _go_on(self) -> None:
        self._holds -= 1
        self.pump()

    def _in_turn(self, call: Callable[[], None]) -> None:
        """Make a metered call once that is within the limits, unless the peer goes first."""
        if self._state is State.LOST or self._state is State.CLOSED:
            return
        if self._costs.must_rest():
            self._costs.rest(lambda: self._in_turn(call))
        else:
            self.meter(call)

    # Writing

    def flush(self) -> None:
        if self.is_closing or self._state is State.LOST:
            return
        if self._output.flush():
            self._has_written = True
        if self._output.is_blocked or self._costs.must_weigh(0) or self._when_sent is not None:
            self.wrote()

    def wrote(self) -> None:
        if len(self._output.backlog) > self._limits.backlog_bytes:
            self.cut_off("It has fallen too far behind in reading.")
        elif (then := self._when_sent) is None:
            self._weigh()
        elif not self._output.is_sent():
            self._deadline.await_reading()
            self._weigh()
        else:
            self._when_sent = None
            self._deadline.has_read()
            self._go_on_writing(then)

    def _go_on_writing(self, then: Callable[[], None]) -> None:
        if self.is_closing:
            return
        if self._costs.must_rest():
            self._weigh()
            self._costs.rest(lambda: self._go_on_writing(then))
            return
        self._output.kept = 0
        try:
            self.meter(then)
        except Exception:
            self.crashed()
        self._weigh()
        self.release()

    def _weigh(self) -> None:
        self._costs.weigh(self._input.size() + self._output.size(), self)

    def ping_if_silent(self) -> None:
        if not self._has_written:
            self.write(self.adapter.keepalive_bytes())
        self._has_written = False

    def postpone_flush(self) -> None:
        if self.adapter.player is None:
            self.flush()
        else:
            self.hold()  # or its answers would pile up
            self._time.reactor.callLater(_RETRY_TIME, self._retry_flush)

    def _retry_flush(self) -> None:
        self._scheduler.flush_soon(self)
        self.release()

    # Ending

    def readConnectionLost(self) -> None:
        self._state = after(self._state, Change.INPUT_ENDED)
        if self.is_closing:
            self.transport.loseConnection()
        else:
            self._abandon_work()
            self.pump()  # what the peer sent before it went still counts

    def writeConnectionLost(self) -> None:
        self._deadline.linger()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._state = after(self._state, Change.TRANSPORT_LOST)
        self._deadline.cancel()
        self._output.clear()
        self._lost(self)
        self._abandon_work()
        if self._state is State.CLOSED:
            self._let_go()
        elif self._when_sent is not None:
            self.close(Reason.DISCONNECTED)
        else:
            self._scheduler.pump_soon(self)

    def _overdue(self, awaited: Awaited) -> None:
        limits = self._limits
        if awaited is Awaited.END_OF_INPUT:
            self.transport.loseConnection()
        elif self.is_closing:
            self.transport.abortConnection()
        elif awaited is Awaited.READING:
            self.cut_off(f"It read nothing for {limits.message_time:g} s.")
        elif awaited is Awaited.GREETING:
            if not (self._holds and self._deadline.delay_greeting()):
                self.adapter.timed_out(f"No greeting came in {limits.greeting_time:g} s.")
        else:
            self.adapter.timed_out(f"A message took over {limits.message_time:g} s to arrive.")

    def _work_failed(self, failure: Failure) -> None:
        if not (self.is_closing and isinstance(failure.value, CancelledError)):
            self.crashed(failure)
        failure.cleanFailure()  # its traceback is a cycle, which holds the adapter

    def _abandon_work(self) -> None:
        delay = _HANG_UP_TIME if self._state is State.HALF_CLOSED else 0
        self._work.cancel_after(delay, lambda: self.close(Reason.DISCONNECTED))

    def _let_go(self) -> None:
        """Leave no reference cycle, since a collection of old objects stops every player."""
        self._costs.leave(self)
        self._deadline.discard()
        self._output.discard()
        self.adapter = Dismissed()
        self._input.decode_with(self.adapter.make_decoder(), b"")


classImplements(Connection, IProtocol, IHalfCloseableProtocol)
