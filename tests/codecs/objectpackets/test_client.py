import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from gameserver.codecs.objectpackets.client import OWN_COLOR, ObjectPacketsClient
from gameserver.codecs.objectpackets.codec import PREAMBLE, STREAM_HEADER, PacketDecoder, encode
from gameserver.codecs.objectpackets.messages import (
    ConnectPlayer,
    DisconnectPlayer,
    EntityColor,
    NewPlayer,
)
from gameserver.framework.wire.codec import ProtocolError
from tests.support.streams import decode


@contextmanager
def server_that_says(data):
    """Gives its address, and a future of all that the client sent."""

    def serve():
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as incoming:
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            return incoming.read()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(10)
        yield listener.getsockname(), pool.submit(serve)


def test_join_finds_its_own_echo_and_keeps_what_came_before():
    early = [NewPlayer(70, "Ana"), replace(OWN_COLOR, id=70), EntityColor(3, 1, 1, 1, 1)]
    script = [*early, replace(OWN_COLOR, id=71), DisconnectPlayer(70)]
    data = STREAM_HEADER + PREAMBLE + b"".join(map(encode, script))
    with server_that_says(data) as (address, heard), ObjectPacketsClient(address) as client:
        assert client.join("Tõnu") == 71
        assert client.players == {70: "Ana"}
        assert [client.receive() for _ in range(4)] == [*early, DisconnectPlayer(70)]
        assert client.players == {}
    assert decode(PacketDecoder(), heard.result()) == ([ConnectPlayer("Tõnu"), OWN_COLOR], None)


@pytest.mark.parametrize(("data", "error"), [(b"\xac\xed", EOFError), (b"HTTP", ProtocolError)])
def test_connecting_fails_without_a_stream_header(data, error):
    with server_that_says(data) as (address, _), pytest.raises(error):
        ObjectPacketsClient(address)
