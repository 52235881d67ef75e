"""The least that relays `superlab` frames on Twisted: one `transport.write` for each delivery."""

import sys
from typing import Any

from twisted.internet import reactor
from twisted.internet.protocol import Factory, Protocol

MOVE, START, JOIN, JOIN_REPLY = 0, 2, 4, 7
ROOM_SIZE = int(sys.argv[1])


class Racer(Protocol):
    transport: Any
    filling: list["Racer"] = []

    def connectionMade(self) -> None:
        self.transport.setTcpNoDelay(True)
        if len(Racer.filling) == ROOM_SIZE:
            Racer.filling = []
        self.room, self.id, self.buffer = Racer.filling, len(Racer.filling), b""
        self.room.append(self)

    def dataReceived(self, data: bytes) -> None:
        data = self.buffer + data
        while len(data) >= 4 and len(data) >= (size := 4 + data[2] * (data[0] == JOIN)):
            if data[0] == MOVE:
                frame = bytes((MOVE, self.id, data[2], data[3]))
                for racer in self.room:
                    racer.transport.write(frame)
            elif data[0] == JOIN:
                self.transport.write(bytes((JOIN_REPLY, self.id, True, self.id == 0)))
            elif data[0] == START:
                for racer in self.room[1:]:
                    racer.transport.write(data[:4])
            data = data[size:]
        self.buffer = data


def serve(reactor: Any) -> None:
    port = reactor.listenTCP(0, Factory.forProtocol(Racer), interface="127.0.0.1")
    print(f"  peer tcp://127.0.0.1:{port.getHost().port}", flush=True)
    reactor.run()


if __name__ == "__main__":
    serve(reactor)
