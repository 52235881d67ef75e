"""A blocking `objectpackets` client, for bots, tests and tools."""

from collections import deque
from dataclasses import replace

from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketDecoder, PacketWriter
from gameserver.codecs.objectpackets.messages import (
    ConnectPlayer,
    DisconnectPlayer,
    EntityColor,
    NewPlayer,
    Packet,
)
from gameserver.protocol import StreamClient

# Exact as Java floats, so that the echo compares equal, and unlikely to be an entity's colour.
OWN_COLOR = EntityColor(-1, 0.875, 0.4375, 0.625, 1.0)


class ObjectPacketsClient(StreamClient[Packet, Packet]):
    """`players` has the names of the other players by id, as of the last packet read."""

    def __init__(self, address: tuple[str, int], timeout: float | None = 10.0) -> None:
        super().__init__(address, PacketDecoder(from_server=True), PacketWriter().encode, timeout)
        self.players: dict[int, str | None] = {}
        self._early: deque[Packet] = deque()
        try:
            self._exchange_headers()
        except BaseException:
            self.close()
            raise

    def join(self, name: str | None) -> int:
        """Enter a room and give our id. What came before the id is left for `receive`."""
        self.send(ConnectPlayer(name), OWN_COLOR)
        while True:
            packet = self._read()
            if isinstance(packet, EntityColor) and self._is_echo(packet):
                return packet.id
            self._early.append(packet)

    def receive(self) -> Packet:
        return self._early.popleft() if self._early else self._read()

    def _read(self) -> Packet:
        match packet := super().receive():
            case NewPlayer():
                self.players[packet.id] = packet.name
            case DisconnectPlayer():
                self.players.pop(packet.id, None)
        return packet

    def _is_echo(self, color: EntityColor) -> bool:
        """Another player is announced before its colour (OP-3), and we never are."""
        return color.id not in self.players and color == replace(OWN_COLOR, id=color.id)

    def _exchange_headers(self) -> None:
        self.socket.sendall(STREAM_HEADER)
        while (missing := len(STREAM_HEADER) - self._decoder.buffered) > 0:  # OP-1
            if not (data := self.socket.recv(missing)):
                raise EOFError("The server closed the connection before its stream header.")
            self._decoder.feed(data)
        self._decoder.next_message()  # Raises if that was no stream header.
