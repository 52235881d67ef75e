"""A WebSocket client's bytes, for tests that must cut them up or get them wrong."""

from websockets.frames import Frame, Opcode
from websockets.protocol import CLIENT, Protocol


def handshake(path="/", origin=None):
    extra = f"Origin: {origin}\r\n" if origin else ""
    return (
        f"GET {path} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n{extra}\r\n"
    ).encode()


def frame(data, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


class ServerFrames:
    """Decodes what a server sends after its handshake: texts by `parse`, the rest as frames."""

    def __init__(self, parse):
        self._protocol, self._parse, self._frames = Protocol(CLIENT, max_size=None), parse, []

    def feed(self, data):
        if data.startswith(b"HTTP/1.1 101"):
            data = data.partition(b"\r\n\r\n")[2]
        self._protocol.receive_data(data)
        self._frames += [f for f in self._protocol.events_received() if f.opcode is not Opcode.PING]

    def next_message(self):
        if not self._frames:
            return None
        found = self._frames.pop(0)
        return self._parse(found.data.decode()) if found.opcode is Opcode.TEXT else found


def open_websocket(rig, listener, parse, encode, path="/", host="127.0.0.1"):
    peer = rig.connect(listener, ServerFrames(parse), lambda message: frame(encode(message)), host)
    peer.write(handshake(path))
    return peer
