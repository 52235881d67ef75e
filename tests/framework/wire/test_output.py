import socket
from contextlib import suppress

from gameserver.framework.wire.output import open_output
from gameserver.framework.wire.scheduler import Scheduled


class Owner(Scheduled):
    def wrote(self):
        pass


class Transport:
    """As much of Twisted's as matters here, on a real socket."""

    def __init__(self, sock):
        self.sock, self.buffer = sock, b""

    def getHandle(self):
        return self.sock

    def registerProducer(self, producer, streaming):
        self.producer = producer

    def write(self, data):
        self.buffer += data

    def do_write(self):
        if self.buffer:
            self.buffer = self.buffer[self.sock.send(self.buffer) :]
            if not self.buffer:
                self.producer.resumeProducing()


def test_bytes_keep_their_order_when_the_socket_fills_and_drains():
    near, far = socket.socketpair()
    with near, far:
        near.setblocking(False)
        far.settimeout(10)
        transport = Transport(near)
        output, sent, received, most_behind = open_output(transport, Owner()), b"", b"", 0
        for number in range(60):
            piece = bytes([number]) * 50_000
            output.add(piece)
            output.flush()
            sent += piece
            if number % 20 < 8:
                received += far.recv(20_000)  # which makes room that a later piece must not take
            most_behind = max(most_behind, len(output.backlog))
            if number % 20 == 19:
                while len(received) < len(sent):
                    with suppress(BlockingIOError):
                        transport.do_write()
                    received += far.recv(2**20)
    assert received == sent
    assert most_behind > 0
