import ssl
from contextlib import suppress

import pytest
from twisted.internet.address import IPv4Address
from twisted.internet.ssl import CertificateOptions
from twisted.protocols.tls import TLSMemoryBIOFactory

from tests.support.rig import MemoryTransport, Rig

CLIENT = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Server:
    """Each handshake takes it 10 ms, and then fails for want of a certificate."""

    def __init__(self):
        self.rig, self.served = Rig(), []
        options = CertificateOptions()
        options.getContext().set_tlsext_servername_callback(self._serve)
        plain = self.rig.listeners["web"].factory
        self._factory = TLSMemoryBIOFactory(options, False, plain, self.rig.clock)

    def _serve(self, connection):
        self.served.append(connection.get_servername().decode())
        self.rig.clock.rightNow += 0.01

    def greet(self, host, name):
        hello = ssl.MemoryBIO()
        with suppress(ssl.SSLWantReadError):
            CLIENT.wrap_bio(ssl.MemoryBIO(), hello, server_hostname=name).do_handshake()
        protocol = self._factory.buildProtocol(IPv4Address("TCP", host, 1))
        protocol.makeConnection(MemoryTransport())
        protocol.dataReceived(hello.read())
        return protocol


def test_handshakes_are_held_to_their_addresses_share_of_the_cpu():
    server = Server()
    for _ in range(50):
        server.greet("192.0.2.1", "flood")
    server.greet("192.0.2.2", "honest")
    assert server.served == ["flood", "honest"]
    server.rig.wait(0.5)
    assert len(server.served) == pytest.approx(26, abs=2)
    server.rig.wait(1)
    assert len(server.served) == 51


def test_the_handshake_of_a_socket_that_has_gone_is_dropped():
    server = Server()
    server.greet("192.0.2.1", "first")
    server.greet("192.0.2.1", "gone").connectionLost(None)
    server.rig.wait(1)
    assert server.served == ["first"]
