"""Writes packets: one encoding for all of a server's clients, or a client's own stream."""

from collections.abc import Iterator
from typing import Any

from gameserver.codecs.objectpackets import java
from gameserver.codecs.objectpackets.java import JavaClass
from gameserver.codecs.objectpackets.messages import (
    ENUMS,
    LAYOUT_OF_PACKET,
    LAYOUTS,
    NULLABLE,
    PACKET_TYPE,
    EntityPosition,
    Packet,
)
from gameserver.codecs.objectpackets.positions import WITH_NEW_ID

RESET = java.TC_RESET

Element = tuple[JavaClass, Any]


class _ObjectStream:
    """Assigns handles as `ObjectOutputStream` does, and refers back to what Java has one of."""

    def __init__(self) -> None:
        self.references: dict[JavaClass | Element, bytes] = {}
        self._next_handle = java.FIRST_HANDLE

    def array(self, elements: list[Element]) -> bytes:
        head = java.TC_ARRAY + self._class(java.OBJECT_ARRAY) + java.I32.pack(len(elements))
        self._assign()
        return head + b"".join([self._element(kind, value) for kind, value in elements])

    def _element(self, kind: JavaClass, value: Any) -> bytes:
        if value is None:
            return java.TC_NULL
        if reference := self.references.get((kind, value)):
            return reference
        if kind is java.STRING:
            self._assign()
            return _string(value)
        descriptor = self._class(kind)
        reference = self._assign()
        if kind.constants or java.is_shared(kind, value):
            self.references[kind, value] = reference
        if kind.constants:
            return java.TC_ENUM + descriptor + self._element(java.STRING, value)
        return java.TC_OBJECT + descriptor + java.BOXES[kind].pack(value)

    def _class(self, kind: JavaClass | None) -> bytes:
        if kind is None:
            return java.TC_NULL
        if reference := self.references.get(kind):
            return reference
        self.references[kind] = self._assign()
        name = java.U16.pack(len(kind.name)) + kind.name.encode()
        return java.TC_CLASSDESC + name + kind.signature + self._class(kind.parent)

    def _assign(self) -> bytes:
        self._next_handle += 1
        return java.reference(self._next_handle - 1)


def _string(text: str) -> bytes:
    data = java.encode_text(text)
    if len(data) > 0xFFFF:
        return java.TC_LONGSTRING + java.U64.pack(len(data)) + data
    return java.TC_STRING + java.U16.pack(len(data)) + data


def _fields(packet: Packet) -> Iterator[Element]:
    layout = LAYOUT_OF_PACKET[type(packet)]
    for name, kind in zip(packet.__match_args__, layout.fields, strict=True):
        yield kind, getattr(packet, name)


def _preamble() -> tuple[bytes, dict[JavaClass | Element, bytes]]:
    """A `CONNECTPLAYER`, which clients ignore, that introduces every class and every constant."""
    tag, *constants = [(enum, name) for enum in ENUMS for name in enum.constants]
    boxes = [(java.INTEGER, 0), (java.FLOAT, 0.0), (java.BOOLEAN, False), (java.BOOLEAN, True)]
    stream = _ObjectStream()
    return stream.array([tag, *boxes, *constants]), stream.references


PREAMBLE, _REFERENCES = _preamble()

_HEADS = {
    layout.packet: java.TC_ARRAY
    + _REFERENCES[java.OBJECT_ARRAY]
    + java.I32.pack(1 + len(layout.fields))
    + _REFERENCES[PACKET_TYPE, layout.tag]
    for layout in LAYOUTS
}
_POSITION_HEAD = _HEADS[EntityPosition]
_NEW_INTEGER = java.TC_OBJECT + _REFERENCES[java.INTEGER]
_NEW_FLOAT = java.TC_OBJECT + _REFERENCES[java.FLOAT]


def encode(packet: Packet) -> bytes:
    """The bytes of a packet in any stream that has had `PREAMBLE` since its header or last reset.

    Raises `ValueError` for an unknown constant, and as `struct` does for a number that won't fit.
    """
    if type(packet) is EntityPosition:
        return WITH_NEW_ID.pack(
            _POSITION_HEAD,
            _NEW_INTEGER, packet.id,
            _NEW_FLOAT, packet.x,
            _NEW_FLOAT, packet.y,
            _NEW_FLOAT, packet.fx,
            _NEW_FLOAT, packet.fy,
        )  # fmt: skip
    return _HEADS[type(packet)] + b"".join([_field(kind, value) for kind, value in _fields(packet)])


def _field(kind: JavaClass, value: Any) -> bytes:
    if kind is java.INTEGER or kind is java.FLOAT:
        return java.TC_OBJECT + _REFERENCES[kind] + java.BOXES[kind].pack(value)
    if value is None and kind in NULLABLE:
        return java.TC_NULL
    if kind is java.STRING:
        return _string(value)
    if reference := _REFERENCES.get((kind, value)):
        return reference
    raise ValueError(f"{kind} has no constant {value!r}.")


class PacketWriter:
    """A client's stream after `STREAM_HEADER`, byte for byte as `ObjectOutputStream` writes it.

    Every string is written out, as Java does with strings that are distinct objects.
    """

    def __init__(self) -> None:
        self._stream = _ObjectStream()

    def encode(self, packet: Packet) -> bytes:
        encode(packet)  # Raises for a bad value before any handle has been spent on it.
        tag = (PACKET_TYPE, LAYOUT_OF_PACKET[type(packet)].tag)
        return self._stream.array([tag, *_fields(packet)])

    def reset(self) -> bytes:
        """Forget every handle, and give the bytes that tell the reader to do so too."""
        self._stream = _ObjectStream()
        return RESET
