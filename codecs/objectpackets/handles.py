"""What a stream's back-references may point at, in bounded memory (OP-11)."""

from dataclasses import astuple
from sys import getsizeof

from cachetools import LRUCache

from gameserver.codecs.objectpackets.java import FIRST_HANDLE, STRING, Constant, JavaClass
from gameserver.codecs.objectpackets.messages import LAYOUT_OF_PACKET, Packet
from gameserver.protocol import ProtocolError

Referent = JavaClass | Constant | Packet | str | int | float | bool

KEPT = 1000
# A string of more bytes than this takes the room of several.
STRING_ROOM = 1024
TEXT_ROOM = KEPT * STRING_ROOM
# Java has one object for each pinned value, unless a program says `new Integer(1)`.
PINNED_COPIES = 4


class Handles:
    """Numbers every object of a stream, and keeps those that a peer is likely to refer to.

    Floats and packets come too fast for an exact LRU. They go into `recent`, which `age` retires
    when it is full, and whatever is not used again by the next retirement is let go.
    """

    def __init__(self) -> None:
        self.next = FIRST_HANDLE
        self.pinned: dict[int, Referent] = {}
        self.recent: dict[int, Referent] = {}
        self._retired: dict[int, Referent] = {}
        self._pins: dict[tuple[type, Referent], list[int]] = {}
        self._strings = LRUCache[int, str](TEXT_ROOM, _room_for)
        self._packets_with_text = LRUCache[int, Packet](TEXT_ROOM, _room_for)

    def assign(self) -> int:
        self.next += 1
        return self.next - 1

    def pin(self, handle: int, value: Referent) -> None:
        """Keep for good one of a finite set of values."""
        copies = self._pins.setdefault((type(value), value), [])  # The type, since True == 1.
        if len(copies) < PINNED_COPIES:
            copies.append(handle)
            self.pinned[handle] = value
        else:
            self.recent[handle] = value

    def pinned_as(self, value: Referent) -> int:
        """The first handle of a value that has been pinned."""
        return self._pins[type(value), value][0]

    def keep_string(self, handle: int, text: str) -> None:
        self._strings[handle] = text

    def keep_packet(self, handle: int, packet: Packet) -> None:
        if STRING in LAYOUT_OF_PACKET[type(packet)].fields:
            self._packets_with_text[handle] = packet
        else:
            self.recent[handle] = packet

    def age(self) -> None:
        """Call between packets, so that what is let go does not depend on how they were read."""
        if len(self.recent) >= KEPT:
            self._retired, self.recent = self.recent, {}

    def look_up(self, handle: int) -> Referent:
        for table in (self.pinned, self.recent, self._strings, self._packets_with_text):
            if handle in table:
                return table[handle]
        if handle in self._retired:
            value = self.recent[handle] = self._retired[handle]
            return value
        if FIRST_HANDLE <= handle < self.next:
            raise ProtocolError(
                f"Handle {handle:#x} was last used so long ago that it has been let go: "
                "send a new object, or call reset() now and then."
            )
        raise ProtocolError(f"Handle {handle:#x} refers to nothing that the stream has sent.")


def _room_for(value: str | Packet) -> int:
    parts = (value,) if isinstance(value, str) else astuple(value)
    return min(max(sum(map(getsizeof, parts)), STRING_ROOM), TEXT_ROOM)
