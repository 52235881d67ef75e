"""The Twisted protocol that every adapter runs on: order, deadlines, back-pressure and closing."""

from collections.abc import Callable, Coroutine
from typing import Any, Final

from mypy_extensions import mypyc_attr
from twisted.internet.defer import CancelledError, Deferred, ensureDeferred
from twisted.internet.interfaces import IAddress, IHalfCloseableProtocol, IProtocol, ISSLTransport
from twisted.internet.protocol import connectionDone
from twisted.logger import Logger
from twisted.python.failure import Failure
from zope.interface import classImplements

from gameserver.framework.rules.outcome import Reason
from gameserver.framework.text import printable
from gameserver.framework.timing import Alarm
from gameserver.framework.wire import sockets
from gameserver.framework.wire.addresses import THIS_MACHINE, is_among, source_of
from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.codec import Bytes, Goodbye, ProtocolError
from gameserver.framework.wire.handler import Dismissed, Handler
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.metering import metered
from gameserver.framework.wire.output import open_output
from gameserver.framework.wire.pacing import SLICE_SECONDS, Pacer
from gameserver.framework.wire.scheduler import Scheduled, Scheduler
from gameserver.framework.wire.sources import Source, Sources
from gameserver.framework.wire.tls import pace_handshake
from gameserver.framework.wire.trace import redacted

LINGER_TIME: Final = 2
_RETRY_TIME: Final = 0.2
_HANG_UP_TIME: Final = 1
"""A peer that has ended its side may still be reading, so its work gets this long to finish."""
_SHARE_OF_CPU: Final = 0.25
_READ_AHEAD: Final = 16 * 1024
_PORTION: Final = 4 * 1024
"""A decoder gets no more at a time, so that input which is slow to decode is paced too."""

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
        self.is_closing = False
        self.is_traced = listener.plan.trace
        self._scheduler = scheduler
        self._sources = sources
        self._source: Source | None = None
        self._lost = lost
        self._limits = listener.core.limits
        self._time = listener.core.time
        self._pacer = Pacer(self._limits.messages_per_second, _SHARE_OF_CPU, self._time.source())
        self._deadline = Alarm(self._time, self._overdue)
        self._is_greeted = self._is_mid_message = False
        self._holds = 0
        self._is_pumping = self._is_paused = self._has_unread = False
        self._has_input_ended = self._is_gone = self._has_written = False
        self._pending = ByteQueue()
        self._unfed: ByteQueue | None = None
        self._work: tuple[Deferred[None], ...] = ()
        self._when_sent: Callable[[], None] | None = None
        self._weight = self._kept = 0

    # For adapters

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
        if (source := self._sources.join(None if is_spared else name)) is None:
            return False
        if self.source:
            self.peer = client
        self._leave_source()
        self._source, self.source, self.is_local = source, name, is_local
        return True

    def speak(self, adapter: Handler[Any], unread: bytes = b"") -> None:
        """Put an adapter in charge, in place of any before it."""
        self.adapter = adapter
        self._decoder = adapter.make_decoder()
        self._decoder.feed(unread)
        self.await_greeting()
        adapter.opened()

    def await_greeting(self) -> None:
        self._is_greeted = False
        self._deadline.after(self._limits.greeting_time)

    def greeted(self) -> None:
        """The peer has said who it is, and may stay."""
        self._is_greeted = True
        if not self.is_closing:
            self._deadline.cancel()
            self._await_message(self._is_mid_message)

    def charge(self, noise: int) -> None:
        """Slow a sender by what it makes others read, so that it cannot flood them out."""
        limits = self._limits
        self._pacer.messages += noise * limits.messages_per_second // limits.chat_bytes_per_second

    @property
    def is_behind(self) -> bool:
        """Whether the peer has yet to take what was sent, so that more would only wait."""
        return self._output.is_blocked

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        if (self._has_unread or self._has_input_ended) and not (self._holds or self._is_pumping):
            self._scheduler.pump_soon(self)

    def wait(self, work: Coroutine[Deferred[Any], Any, None]) -> None:
        """Hold until the work is done. If the connection ends first, the work is cancelled."""
        self.hold()
        done = ensureDeferred(metered(work, self.meter))
        self._work = (*self._work, done)
        done.addErrback(self._work_failed).addCallback(self._work_ended, done)
        if self._has_input_ended or self.is_closing:
            self._abandon_work()

    def meter(self, call: Callable[[], Any]) -> Any:
        """Make a call on this connection's behalf, and charge it the time."""
        if self._is_pumping:
            return call()
        began = self._time.source()
        try:
            return call()
        finally:
            self._spend(began)

    def when_sent(self, then: Callable[[], None], kept: int = 0) -> None:
        """Hold until the peer has taken what was written. The caller keeps `kept` more bytes."""
        if self._is_gone:
            self.close(Reason.DISCONNECTED)
        elif not self.is_closing:
            self.hold()
            self._when_sent, self._kept = then, kept
            self._scheduler.flush_soon(self)

    def write(self, data: Bytes) -> None:
        if len(data) and not self.is_closing:
            if not self._pending.size:
                self._scheduler.flush_soon(self)
            self._pending.add(data if isinstance(data, bytes) else bytes(data))

    def close(self, cause: Reason, fault: str | None = None) -> None:
        """Flush, end our side and linger: closing on unread input could destroy what we sent."""
        if self.is_closing:
            return
        if fault is not None:
            self.note(fault)
        if self.adapter.player and not self.listener.core.node.may_tell():
            self._pending.take_all()
        self.write(self.adapter.farewell())
        self.is_closing = True
        self._unfed = self._when_sent = None
        self.adapter.detach(cause)
        self._abandon_work()
        if self._is_gone:
            self._let_go()
            return
        self._read_on()
        self._kept = self._output.finish(self._pending.take_all())
        self._deadline.after(self._limits.message_time)
        if self._has_input_ended or ISSLTransport.providedBy(self.transport):
            self.transport.loseConnection()
        else:
            self.transport.loseWriteConnection()
        self._weigh()

    def cut_off(self, why: str) -> None:
        self._output.clear()
        self._pending.take_all()
        self._leave_source()
        self.close(Reason.DISCONNECTED, why)
        self.transport.abortConnection()

    def note(self, text: str) -> None:
        """Log one line about this connection."""
        name = self.listener.plan.name
        log.info("{name} {peer}: {text}", name=name, peer=self.peer, text=printable(text[:1000]))

    def trace(self, direction: str, message: object) -> None:
        has_secrets = any(
            self.listener.core.games[g].has_secrets for g in self.listener.plan.options
        )
        room = self.adapter.room
        if room is not None:
            has_secrets = self.listener.core.games[room.game].has_secrets
        self.note(f"{direction} {redacted(message, has_secrets)}")

    def crashed(self, failure: Failure | None = None) -> None:
        log.failure("The adapter of {name} failed", failure, name=self.listener.plan.name)
        self.close(Reason.DISCONNECTED)

    # Costs

    def _spend(self, began: float) -> float:
        """Charge the time since `began`, and give the present."""
        now = self._time.source()
        seconds = now - began
        if seconds > SLICE_SECONDS:  # a stall of the whole process can land in anyone's slice
            seconds = self._time.worked(seconds)
        self._pacer.seconds += seconds
        if self._source is not None:
            self._source.spend(seconds)
        return now

    def _must_rest(self) -> bool:
        return self._pacer.is_spent() or (self._source is not None and self._source.is_spent)

    def _rest(self, then: Callable[[], None]) -> None:
        if self._source is not None and not self._pacer.is_spent():
            self._source.rest(then)
        else:
            self._time.reactor.callLater(self._pacer.rest(self._time.source()), then)

    def _in_turn(self, call: Callable[[], None]) -> None:
        """Make a metered call once that is within the limits, unless the peer goes first."""
        if self._is_gone:
            return
        if self._must_rest():
            self._rest(lambda: self._in_turn(call))
        else:
            self.meter(call)

    def _weigh(self) -> None:
        """Report the bytes that wait in either direction, unless they are few."""
        size = self._unread() + self._output.size() + self._kept
        size = size if size > _PORTION else 0
        if (size or self._weight) and self._source is not None:
            self._weight = size
            self._sources.weigh(self._source, self, size)

    def _leave_source(self) -> None:
        if self._source is not None:
            self._sources.leave(self._source, self)
        self._source, self._weight = None, 0

    def _work_failed(self, failure: Failure) -> None:
        if not (self.is_closing and isinstance(failure.value, CancelledError)):
            self.crashed(failure)
        failure.cleanFailure()  # its traceback is a cycle, which holds the adapter

    def _work_ended(self, _: object, done: Deferred[None]) -> None:
        self._work = tuple(each for each in self._work if each is not done)
        self.release()

    def _abandon_work(self) -> None:
        delay = 0 if self._is_gone or self.is_closing else _HANG_UP_TIME
        for work in self._work:
            self._time.reactor.callLater(delay, self._cancel, work)

    def _cancel(self, work: Deferred[None]) -> None:
        """It is paced like any work, since a crowd can hang up at once."""
        if work not in self._work:
            return
        source = self._source
        if source is not None and source.is_spent:
            source.rest(lambda: self._cancel(work))
            return
        began = self._time.source()
        self._work = tuple(each for each in self._work if each is not work)
        self.close(Reason.DISCONNECTED)
        work.cancel()
        self._spend(began)

    # Reading

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        self.meter(self.connectionMade)

    def connectionMade(self) -> None:
        transport = self.transport
        sockets.tune(transport, self._limits.keepalive)
        self._output = open_output(transport, self)
        if ISSLTransport.providedBy(transport):
            pace_handshake(transport, self._in_turn)
        self.speak(self.first_adapter(self))

    def dataReceived(self, data: bytes) -> None:
        if self.is_closing:
            return
        pacer, began = self._pacer, self._time.source()
        self._is_pumping = True
        try:
            if data:
                pacer.messages += len(data) >> 10
                self._take(data)
            while not self._holds and not self.is_closing:
                if self._must_rest():
                    self.hold()
                    self._rest(self._go_on)
                elif (message := self._decoder.next_message()) is not None:
                    pacer.messages += 1
                    self.listener.messages += 1
                    if self._is_mid_message:
                        self._await_message(False)
                    if self.is_traced:
                        self.trace("<", message)
                    self.adapter.received(message)
                elif self._unfed is not None:
                    self._feed(self._unfed)
                else:
                    unread = self._await_input()
                    break
                began = self._spend(began)
            else:
                unread = self._unread()
                self._has_unread = unread > 0 or self._is_paused
                if unread > _READ_AHEAD and not (self._is_paused or self.is_closing):
                    self._is_paused = True
                    self.transport.pauseProducing()
            if unread > _PORTION or self._weight:
                self._weigh()
        except Goodbye:
            self.close(Reason.DISCONNECTED)
        except ProtocolError as error:
            self.adapter.unreadable(str(error))
        except Exception:
            self.crashed()
        self._is_pumping = False
        self._spend(began)

    def pump(self) -> None:
        """Go on with what has been read already."""
        self.dataReceived(b"")

    def _go_on(self) -> None:
        self._holds -= 1
        self.pump()

    def _take(self, data: bytes) -> None:
        if self._unfed is None and len(data) <= _PORTION:
            self._decoder.feed(data)
            return
        if self._unfed is None:
            self._unfed = ByteQueue()
        self._unfed.add(data)

    def _feed(self, unfed: ByteQueue) -> None:
        portion = unfed.peek(_PORTION)
        unfed.drop(len(portion))
        if not unfed.size:
            self._unfed = None
        self._decoder.feed(portion)

    def _unread(self) -> int:
        return self._decoder.buffered + (0 if self._unfed is None else self._unfed.size)

    def _await_input(self) -> int:
        """Give the size of the message that has begun."""
        if self._has_input_ended:
            self.close(Reason.DISCONNECTED)
            return 0
        if self._is_paused:
            self._read_on()
        self._has_unread = False
        begun = self._decoder.buffered
        if self._is_mid_message != (begun > 0):
            self._await_message(begun > 0)
        return begun

    def _await_message(self, has_begun: bool) -> None:
        """Until the greeting is over, its deadline is the only one."""
        self._is_mid_message = has_begun
        if self._is_greeted and has_begun:
            self._deadline.after(self._limits.message_time)
        elif self._is_greeted:
            self._deadline.suspend()

    def _read_on(self) -> None:
        if self._is_paused:
            self._is_paused = False
            self.transport.resumeProducing()

    def _overdue(self) -> None:
        if self.is_closing:
            self.transport.abortConnection()
        elif self._when_sent is not None:
            self.cut_off(f"It read nothing for {self._limits.message_time:g} s.")
        elif not self._is_greeted:
            self.adapter.timed_out(f"No greeting came in {self._limits.greeting_time:g} s.")
        else:
            self.adapter.timed_out(
                f"A message took over {self._limits.message_time:g} s to arrive."
            )

    # Writing

    def flush(self) -> None:
        data = self._pending.take_all()
        if self._is_gone or self.is_closing:
            return
        if data:
            self._has_written = True
            self._output.send(data)
        if self._output.is_blocked or self._weight or self._when_sent is not None:
            self.wrote()

    def wrote(self) -> None:
        if len(self._output.backlog) > self._limits.backlog_bytes:
            self.cut_off("It has fallen too far behind in reading.")
        elif (then := self._when_sent) is None:
            self._weigh()
        elif self._output.is_blocked or self._pending.size:
            self._deadline.after(self._limits.message_time)
            self._weigh()
        else:
            self._when_sent = None
            self._deadline.suspend()
            self._go_on_writing(then)

    def _go_on_writing(self, then: Callable[[], None]) -> None:
        if self.is_closing:
            return
        if self._must_rest():
            self._weigh()
            self._rest(lambda: self._go_on_writing(then))
            return
        self._kept = 0
        try:
            self.meter(then)
        except Exception:
            self.crashed()
        self._weigh()
        self.release()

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
        self._has_input_ended = True
        if self.is_closing:
            self.transport.loseConnection()
        else:
            self._abandon_work()
            self.pump()  # what the peer sent before it went still counts

    def writeConnectionLost(self) -> None:
        self._deadline.discard()
        self._deadline = Alarm(self._time, self.transport.loseConnection)
        self._deadline.after(LINGER_TIME)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._is_gone = self._has_input_ended = True
        self._deadline.cancel()
        self._output.clear()
        self._lost(self)
        self._abandon_work()
        if self.is_closing:
            self._let_go()
        elif self._when_sent is not None:
            self.close(Reason.DISCONNECTED)
        else:
            self._scheduler.pump_soon(self)

    def _let_go(self) -> None:
        """Leave no reference cycle, since a collection of old objects stops every player."""
        self._leave_source()
        self._deadline.discard()
        self._output.discard()
        self.adapter = Dismissed()
        self._decoder = self.adapter.make_decoder()


classImplements(Connection, IProtocol, IHalfCloseableProtocol)
