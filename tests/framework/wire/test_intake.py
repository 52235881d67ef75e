import socket
import struct
from importlib.metadata import requires

import pytest
from twisted.internet.testing import MemoryReactor, StringTransport
from twisted.logger import capturedLogs

from gameserver.framework.wire.intake import Intake


class Transport(StringTransport):
    def __init__(self, sock):
        super().__init__()
        self.sock = sock

    def getHandle(self):
        return self.sock

    @property
    def is_reading(self):
        return self.producerState == "producing"


@pytest.fixture
def intake():
    return Intake(MemoryReactor())


@pytest.fixture
def connect(stack, intake):
    server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))

    def connect(received):
        far = stack.enter_context(socket.create_connection(server.getsockname()))
        near = stack.enter_context(server.accept()[0])
        near.setblocking(False)
        return far, (transport := Transport(near)), intake.open(transport, received)

    return connect


def turn(intake):
    assert intake.poller.poll(10)
    intake.doRead()


def test_twisted_has_an_upper_bound_since_we_read_from_under_its_transports():
    (twisted,) = [each for each in requires("gameserver-framework") if each.startswith("twisted")]
    assert "<" in twisted


def test_a_paused_socket_is_not_read_and_wakes_nobody(intake, connect):
    heard = []
    far, transport, source = connect(heard.append)
    source.pause()
    far.send(b"early")
    assert intake.poller.poll(0) == []
    source.resume()
    turn(intake)
    assert (heard, transport.is_reading) == ([b"early"], False)


@pytest.mark.parametrize("is_reset", [False, True])
def test_the_end_of_a_stream_is_left_to_the_transport(intake, connect, is_reset):
    heard = []
    far, transport, source = connect(heard.append)
    far.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", is_reset, 0))
    far.send(b"last words")
    far.close()
    turn(intake)
    turn(intake)
    assert (heard, transport.is_reading, intake.inputs) == ([b"last words"], True, {})
    source.pause()
    assert not transport.is_reading


def test_a_connection_that_raises_is_cut_off_and_the_others_are_read(intake, connect):
    heard = []
    (one, broken, _), (other, _, _) = connect(lambda _: 1 / 0), connect(heard.append)
    one.send(b"a")
    other.send(b"b")
    with capturedLogs() as logged:
        while not (heard and logged):
            turn(intake)
    assert (heard, broken.disconnected) == ([b"b"], True)
    assert logged[0]["log_failure"].check(ZeroDivisionError)


def test_a_socket_that_was_closed_under_it_leaves_its_number_free(intake, connect):
    heard = []
    _, gone, source = connect(heard.append)
    gone.sock.close()
    source.hand_back()
    far, _, _ = connect(heard.append)
    far.send(b"next")
    turn(intake)
    assert (heard, len(intake.inputs)) == ([b"next"], 1)
