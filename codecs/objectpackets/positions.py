"""Tuned code. Nearly every packet is a position, and nearly every position has one of two shapes.

Either is one `struct` call, where the general reader takes over twenty steps.
"""

from struct import Struct
from typing import Final

from gameserver.codecs.objectpackets import java
from gameserver.codecs.objectpackets.handles import Handles
from gameserver.codecs.objectpackets.messages import LAYOUT_OF_PACKET, PACKET_TYPE, EntityPosition

# The array up to its type, then five times a prefix and a number: the id, x, y, fx and fy.
WITH_NEW_ID: Final = Struct(">15s 6si 6sf 6sf 6sf 6sf")
WITH_SHARED_ID: Final = Struct(">15s ci 6sf 6sf 6sf 6sf")

_LAYOUT = LAYOUT_OF_PACKET[EntityPosition]


class PositionReader:
    """Reads the positions that follow a stream's first, which has introduced their classes.

    It must leave the handles just as the general reader would, since a position that arrives in
    pieces goes that way. It needs no size check: the descriptors before it were longer.
    """

    def __init__(self, handles: Handles) -> None:
        array, tag, integer, real = (
            java.reference(handles.pinned_as(known))
            for known in (
                java.OBJECT_ARRAY,
                java.Constant(PACKET_TYPE, _LAYOUT.tag),
                java.INTEGER,
                java.FLOAT,
            )
        )
        head = java.TC_ARRAY + array + java.I32.pack(1 + len(_LAYOUT.fields)) + tag
        self._handles = handles
        self._start_with_new_id = head + java.TC_OBJECT + integer
        self._start_with_shared_id = head + java.TC_REFERENCE
        self._new_float = java.TC_OBJECT + real

    def take(self, buffer: bytearray) -> EntityPosition | None:
        """Remove a whole position from the buffer's start, or give None and change nothing."""
        if buffer.startswith(self._start_with_shared_id):
            shape = WITH_SHARED_ID
        elif buffer.startswith(self._start_with_new_id):
            shape = WITH_NEW_ID
        else:
            return None
        if len(buffer) < shape.size:
            return None
        _, _, number, pre_x, x, pre_y, y, pre_fx, fx, pre_fy, fy = shape.unpack_from(buffer)
        if not pre_x == pre_y == pre_fx == pre_fy == self._new_float:
            return None

        handles = self._handles
        recent = handles.recent
        array = last = handles.next
        if shape is WITH_SHARED_ID:
            entity = handles.pinned.get(number)
            if type(entity) is not int:
                return None
        else:
            entity, last = number, last + 1
            if entity in java.SMALL_INTEGERS:
                handles.pin(last, entity)
            else:
                recent[last] = entity
        recent[last + 1], recent[last + 2], recent[last + 3], recent[last + 4] = x, y, fx, fy
        position = recent[array] = EntityPosition(entity, x, y, fx, fy)
        handles.next = last + 5
        del buffer[: shape.size]
        return position
