"""The Twisted protocol that every adapter runs on: order, deadlines, back-pressure and closing."""

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import mypyc_attr
from twisted.internet.interfaces import IAddress, IHalfCloseableProtocol, IProtocol, ISSLTransport
from twisted.internet.protocol import connectionDone
from twisted.logger import Logger
from twisted.python.failure import Failure
from zope.interface import classImplements

from gameserver.framework.rules.outcome import Reason
from gameserver.framework.text import printable
from gameserver.framework.timing import Alarm
from gameserver.framework.wire import sockets
from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.codec import Bytes, Goodbye, ProtocolError
from gameserver.framework.wire.handler import Handler
from gameserver.framework.wire.intake import Input, Intake
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.output import open_output
from gameserver.framework.wire.pacing import SLICE_MESSAGES, SLICE_SECONDS, Pacer
from gameserver.framework.wire.scheduler import Scheduled, Scheduler
from gameserver.framework.wire.trace import redacted

LINGER_TIME: Final = 2
_RETRY_TIME: Final = 0.2
_READ_AHEAD: Final = 16 * 1024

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
        intake: Intake | None,
        lost: Callable[["Connection"], None],
    ) -> None:
        self.listener = listener
        self.host: str = getattr(address, "host", "")
        self.peer = f"{self.host}:{getattr(address, 'port', '')}" if self.host else "local"
        self.source = self.host
        """Whom its costs are charged to."""
        self.is_closing = False
        self.is_traced = listener.plan.trace
        self._scheduler = scheduler
        self._intake = intake
        self._lost = lost
        self._limits = listener.core.limits
        self._time = listener.core.time
        self._pacer = Pacer(self._limits.messages_per_second, self._time.source())
        self._deadline = Alarm(self._time, self._overdue)
        self._is_greeted = self._is_mid_message = False
        self._holds = 0
        self._is_pumping = self._is_paused = self._has_unread = False
        self._has_input_ended = self._is_gone = False
        self._pending = ByteQueue()

    # For adapters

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

    def hold(self) -> None:
        self._holds += 1

    def release(self) -> None:
        self._holds -= 1
        if (self._has_unread or self._has_input_ended) and not (self._holds or self._is_pumping):
            self._scheduler.pump_soon(self)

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
        self.adapter.detach(cause)
        if self._is_gone:
            self._deadline.cancel()
            return
        self._read_on()
        self._input.hand_back()
        self._output.finish(self._pending.take_all())
        self._deadline.after(self._limits.message_time)
        if self._has_input_ended or ISSLTransport.providedBy(self.transport):
            self.transport.loseConnection()
        else:
            self.transport.loseWriteConnection()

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

    # Reading

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        self.connectionMade()

    def connectionMade(self) -> None:
        transport, intake = self.transport, self._intake
        sockets.tune(transport, self._limits.keepalive)
        self._input = intake.open(transport, self.dataReceived) if intake else Input(transport)
        self._output = open_output(transport)
        self.speak(self.listener.plan.protocol.adapter(self))

    def dataReceived(self, data: bytes) -> None:
        if self.is_closing:
            return
        pacer, stopwatch = self._pacer, self._time.source
        began = stopwatch()
        self._is_pumping = True
        try:
            if data:
                pacer.messages += len(data) >> 10
                self._decoder.feed(data)
            while not self._holds and not self.is_closing:
                if pacer.messages >= SLICE_MESSAGES or pacer.seconds >= SLICE_SECONDS:
                    self.hold()
                    self._time.reactor.callLater(pacer.rest(began), self.release)
                elif (message := self._decoder.next_message()) is None:
                    self._await_input()
                    break
                else:
                    pacer.messages += 1
                    self.listener.messages += 1
                    if self._is_mid_message:
                        self._await_message(False)
                    if self.is_traced:
                        self.trace("<", message)
                    self.adapter.received(message)
            else:
                self._has_unread = bool(unread := self._decoder.buffered) or self._is_paused
                if unread > _READ_AHEAD and not (self._is_paused or self.is_closing):
                    self._is_paused = True
                    self._input.pause()
        except Goodbye:
            self.close(Reason.DISCONNECTED)
        except ProtocolError as error:
            self.adapter.unreadable(str(error))
        except Exception:
            self.crashed()
        self._is_pumping = False
        pacer.seconds += stopwatch() - began

    def pump(self) -> None:
        """Go on with what has been read already."""
        self.dataReceived(b"")

    def _await_input(self) -> None:
        if self._has_input_ended:
            self.close(Reason.DISCONNECTED)
            return
        if self._is_paused:
            self._read_on()
        self._has_unread = False
        if self._is_mid_message != (self._decoder.buffered > 0):
            self._await_message(not self._is_mid_message)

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
            self._input.resume()

    def _overdue(self) -> None:
        if self.is_closing:
            self.transport.abortConnection()
        elif not self._is_greeted:
            self.adapter.timed_out(f"No greeting came in {self._limits.greeting_time:g} s.")
        else:
            self.adapter.timed_out(
                f"A message took over {self._limits.message_time:g} s to arrive."
            )

    # Writing

    def flush(self) -> None:
        data = self._pending.take_all()
        if self._is_gone or not data:
            return
        output = self._output
        output.send(data)
        if output.is_blocked and len(output.backlog) > self._limits.backlog_bytes:
            output.backlog.clear()
            self.close(Reason.DISCONNECTED, "It has fallen too far behind in reading.")
            self.transport.abortConnection()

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
            self.pump()  # what the peer sent before it went still counts

    def writeConnectionLost(self) -> None:
        self._deadline.cancel()
        self._deadline = Alarm(self._time, self.transport.loseConnection)
        self._deadline.after(LINGER_TIME)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._is_gone = self._has_input_ended = True
        self._deadline.cancel()
        self._input.hand_back()
        self._lost(self)
        self._scheduler.pump_soon(self)


classImplements(Connection, IProtocol, IHalfCloseableProtocol)
