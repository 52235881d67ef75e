import gc
import signal
import socket
import struct
import sys
import threading
import weakref
from importlib.metadata import requires
from random import Random

import pytest
from twisted.internet.error import AlreadyCalled, AlreadyCancelled, ConnectionLost
from twisted.internet.interfaces import IDelayedCall
from twisted.internet.protocol import Factory, Protocol
from twisted.internet.task import LoopingCall
from twisted.logger import capturedLogs

from gameserver.framework.wire.reactor import Reactor


class Hearer(Protocol):
    def __init__(self):
        self.heard, self.ending = b"", None

    def dataReceived(self, data):
        if data == b"raise":
            raise ZeroDivisionError
        self.heard += data

    def connectionLost(self, reason):
        self.ending = reason


@pytest.fixture
def reactor():
    yield (reactor := Reactor(read_in_groups=Hearer))
    reactor.disconnectAll()
    reactor.waker.connectionLost(None)


@pytest.fixture
def connect(stack, reactor):
    accepted = []
    factory = Factory.forProtocol(lambda: accepted.append(hearer := Hearer()) or hearer)
    port = reactor.listenTCP(0, factory, interface="127.0.0.1").getHost().port

    def connect():
        far = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        turn_until(reactor, lambda: accepted)
        return far, accepted.pop()

    return connect


def turn_until(reactor, condition):
    for _ in range(1000):
        if condition():
            return
        reactor.iterate(0.01)
    raise AssertionError("it did not happen")


def test_twisted_has_an_upper_bound_since_we_replace_parts_of_its_reactor():
    (twisted,) = [each for each in requires("gameserver-framework") if each.startswith("twisted")]
    assert "<" in twisted


@pytest.mark.parametrize("size", [1, 447, 448, 449, 20_000])
def test_what_has_arrived_is_read_in_one_turn(reactor, connect, size):
    far, near = connect()
    far.sendall(data := Random(size).randbytes(size))
    turn_until(reactor, lambda: near.heard)
    assert near.heard == data


def test_a_paused_socket_is_not_read(reactor, connect):
    (far, near), (other, witness) = connect(), connect()
    near.transport.pauseProducing()
    far.send(b"early")
    other.send(b"later")
    turn_until(reactor, lambda: witness.heard)
    assert near.heard == b""
    near.transport.resumeProducing()
    turn_until(reactor, lambda: near.heard == b"early")


@pytest.mark.parametrize("is_reset", [False, True])
def test_last_words_come_before_the_end_of_a_stream(reactor, connect, is_reset):
    far, near = connect()
    far.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", is_reset, 0))
    far.send(b"last words")
    far.close()
    turn_until(reactor, lambda: near.ending)
    assert (near.heard, near.ending.type is ConnectionLost) == (b"last words", is_reset)


def test_a_connection_that_raises_is_cut_off_and_the_others_are_read(reactor, connect):
    (one, broken), (other, sound) = connect(), connect()
    one.send(b"raise")
    other.send(b"b")
    with capturedLogs() as logged:
        turn_until(reactor, lambda: sound.heard and broken.ending)
    assert (sound.heard, sound.ending) == (b"b", None)
    assert logged[0]["log_failure"].check(ZeroDivisionError)


def test_a_connection_that_has_ended_is_let_go(reactor, connect):
    _, near = connect()
    transport = weakref.ref(near.transport)
    near.transport.abortConnection()
    turn_until(reactor, lambda: near.ending)
    near.transport = near.ending = None
    gc.collect()
    assert transport() is None


def test_a_socket_is_read_while_its_writes_wait(reactor, connect):
    far, near = connect()
    near.transport.write(data := bytes(20_000_000))
    far.send(b"still heard")
    turn_until(reactor, lambda: near.heard == b"still heard")
    assert len(far.recv(len(data))) < len(data)


def test_calls_are_made_in_the_order_of_their_times_however_they_were_moved(reactor):
    random, made = Random(0), []
    calls = {n: reactor.callLater(random.uniform(100, 200), made.append, n) for n in range(400)}
    for number in random.sample(sorted(calls), 250):
        calls.pop(number).cancel()
    reactor.iterate()
    for call in calls.values():
        call.reset(random.uniform(300, 400))
    assert (made, set(reactor.getDelayedCalls())) == ([], set(calls.values()))
    for call in calls.values():
        call.delay(-1000)
    reactor.iterate()
    assert made == sorted(calls, key=lambda number: calls[number].getTime())
    assert reactor.getDelayedCalls() == []


def test_a_call_keeps_twisteds_contract(reactor):
    made = []
    done = reactor.callLater(0, lambda *a, **k: made.append((a, k)), 1, function=3)
    (dropped := reactor.callLater(0, made.append, "never")).cancel()
    assert IDelayedCall.providedBy(done)
    assert (done.active(), dropped.active()) == (True, False)
    reactor.iterate()
    assert (made, done.active()) == ([((1,), {"function": 3})], False)
    for call, error in (done, AlreadyCalled), (dropped, AlreadyCancelled):
        for change in call.cancel, lambda call=call: call.reset(1):
            with pytest.raises(error):
                change()


@pytest.mark.parametrize("delay", [-1, float("nan")])
def test_a_call_at_no_possible_time_is_refused(reactor, delay):
    with pytest.raises(ValueError, match="cannot be made"):
        reactor.callLater(delay=delay, callable=print)


def test_a_call_that_a_call_adds_waits_until_the_sockets_have_been_read(reactor, connect):
    far, near = connect()
    seen = []

    def first():
        far.send(b"in time")
        reactor.callLater(0, lambda: seen.append(near.heard))

    reactor.callLater(0, first)
    turn_until(reactor, lambda: seen)
    assert seen == [b"in time"]


def test_a_call_that_raises_is_logged_and_the_next_is_made(reactor):
    made = []
    reactor.callFromThread(lambda: 1 / 0)
    reactor.callLater(0, sys.exit)
    reactor.callLater(0, made.append, "next")
    with capturedLogs() as logged:
        reactor.iterate()
    assert [each["log_failure"].type for each in logged] == [ZeroDivisionError, SystemExit]
    assert made == ["next"]


def test_a_signal_handler_that_raises_does_not_stop_it(reactor, stack):
    def fail(*_):
        reactor.callLater(0, reactor.stop)
        raise ZeroDivisionError

    stack.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, fail))
    sender = threading.Timer(0.01, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    reactor.callWhenRunning(reactor.callLater, 0, sender.start)
    with capturedLogs() as logged:
        reactor.run(installSignalHandlers=False)
    assert [each["log_failure"].type for each in logged] == [ZeroDivisionError]


def test_threads_wake_it_and_it_stops_once_its_triggers_are_done(reactor):
    told = []

    def work():
        for number in range(1000):
            reactor.callFromThread(told.append, number)
        reactor.callFromThread(reactor.stop)

    def wind_down():
        beat = LoopingCall(lambda: told.append("beat") if len(told) < 1003 else beat.stop())
        beat.clock = reactor
        return beat.start(0)

    reactor.addSystemEventTrigger("before", "shutdown", wind_down)
    reactor.callWhenRunning(threading.Thread(target=work).start)
    reactor.run(installSignalHandlers=False)
    assert told == [*range(1000), "beat", "beat", "beat"]
