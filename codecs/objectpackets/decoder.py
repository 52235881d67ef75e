"""Reads packets from a Java object stream. Names are only ever looked up in our tables (OP-7)."""

from collections.abc import Generator
from struct import Struct
from typing import Any, TypeVar

from gameserver.codecs.objectpackets import java
from gameserver.codecs.objectpackets.handles import Handles, Referent
from gameserver.codecs.objectpackets.java import Constant, JavaClass
from gameserver.codecs.objectpackets.messages import (
    ENUMS,
    LAYOUT_OF_TAG,
    NULLABLE,
    PACKET_TYPE,
    ConnectPlayer,
    EntityPosition,
    Layout,
    Packet,
)
from gameserver.codecs.objectpackets.positions import PositionReader
from gameserver.protocol import ProtocolError

T = TypeVar("T")

# A read yields whenever it runs out of bytes and resumes there, so no byte is parsed twice.
Read = Generator[None, None, T]

_CLASSES = {
    known.name: known for known in (java.OBJECT_ARRAY, java.ENUM, java.NUMBER, *java.BOXES, *ENUMS)
}
_CLASS_OF_TYPE = {int: java.INTEGER, float: java.FLOAT, bool: java.BOOLEAN, str: java.STRING}
_LENGTH_OF_STRING = {java.TC_STRING: java.U16, java.TC_LONGSTRING: java.U64}
_MEANING_OF_CODE = {
    java.TC_NULL: "null",
    java.TC_STRING: "a String",
    java.TC_LONGSTRING: "a String",
    java.TC_ENUM: "an enum constant",
    java.TC_ARRAY: "an array",
    java.TC_RESET: "a reset",
    java.TC_BLOCKDATA: "raw data, as from writeInt or writeUTF",
    java.TC_BLOCKDATALONG: "raw data, as from writeInt or writeUTF",
    java.TC_EXCEPTION: "word that the sender's writeObject failed",
    java.STREAM_HEADER[:1]: "a new stream header: use one ObjectOutputStream throughout",
}


class PacketDecoder:
    """One direction of a connection, from its stream header on.

    With `from_server`, `CONNECTPLAYER` arrays are skipped: they are the server's preamble.
    `types_class` is a further name for `Packet.Types`, for a server that has it in another package.
    """

    def __init__(
        self,
        max_message: int = 128 * 1024,
        *,
        from_server: bool = False,
        types_class: str = PACKET_TYPE.name,
    ) -> None:
        self._max_message = max_message
        self._from_server = from_server
        self._types_class = types_class
        self._buffer = bytearray()  # Starts where the packet that is being read does.
        self._offset = 0
        self._handles = Handles()
        self._positions: PositionReader | None = None
        self._open_array: int | None = None
        self._reading: Read[Packet | None] | None = self._header()
        self._failure: str | None = None

    def feed(self, data: bytes) -> None:
        self._buffer += data

    @property
    def buffered(self) -> int:
        return len(self._buffer)

    def next_message(self) -> Packet | None:
        if self._failure:
            raise ProtocolError(self._failure)
        while self._buffer:
            if self._reading is None:
                self._handles.age()
                if self._positions and (position := self._positions.take(self._buffer)):
                    return position
                self._reading = self._packet_or_reset()
            try:
                next(self._reading)
            except StopIteration as finished:
                packet: Packet | None = finished.value
            except ProtocolError as error:
                self._failure = str(error)
                raise
            else:
                return None
            del self._buffer[: self._offset]
            self._offset, self._reading = 0, None
            if packet and not (self._from_server and isinstance(packet, ConnectPlayer)):
                return packet
        return None

    # Packets

    def _header(self) -> Read[None]:
        header = yield from self._bytes(len(java.STREAM_HEADER))
        if header != java.STREAM_HEADER:
            raise ProtocolError(
                f"The stream starts with {header!r}, not with ObjectOutputStream's AC ED 00 05."
            )

    def _packet_or_reset(self) -> Read[Packet | None]:
        match code := (yield from self._bytes(1)):
            case java.TC_ARRAY:
                return (yield from self._packet())
            case java.TC_RESET:
                if self._handles.next != java.FIRST_HANDLE:
                    self._handles, self._positions = Handles(), None
                return None
            case java.TC_REFERENCE:
                referent = yield from self._referent()
                if isinstance(referent, Packet):
                    return referent
                found = _describe(referent)
            case java.TC_OBJECT:
                found = str((yield from self._class()))
            case _:
                found = _describe_code(code)
        raise ProtocolError(f"A packet must be an Object[], but this is {found}.")

    def _packet(self) -> Read[Packet]:
        if (found := (yield from self._class())) is not java.OBJECT_ARRAY:
            raise ProtocolError(f"A packet must be an Object[], but this is {found}.")
        handle = self._open_array = self._handles.assign()
        length = yield from self._unpack(java.I32)
        if length < 1:
            raise ProtocolError(f"An Object[] of length {length} has no room for a packet type.")
        self._check_room(length)  # Even a null takes a byte.

        tag = yield from self._element()
        if not (isinstance(tag, Constant) and tag.enum is PACKET_TYPE):
            raise ProtocolError(
                f"A packet must start with a {PACKET_TYPE} constant, not {_describe(tag)}."
            )
        layout = LAYOUT_OF_TAG[tag.name]
        if self._from_server and layout.packet is ConnectPlayer:
            for _ in range(length - 1):
                yield from self._element()
            packet: Packet = ConnectPlayer(None)
        else:
            packet = layout.packet(*(yield from self._fields(layout, length - 1)))

        self._open_array = None
        self._handles.keep_packet(handle, packet)
        if layout.packet is EntityPosition and self._positions is None:
            self._positions = PositionReader(self._handles)
        return packet

    def _fields(self, layout: Layout, count: int) -> Read[list[Any]]:
        names = layout.packet.__match_args__
        if count != len(names):
            raise ProtocolError(
                f"{layout.tag} takes {len(names)} field(s) after its type "
                f"({', '.join(names) or 'none'}), but this one has {count}."
            )
        values: list[Any] = []
        for name, expected in zip(names, layout.fields, strict=True):
            value = yield from self._element()
            if not (expected in NULLABLE if value is None else _class_of(value) is expected):
                raise ProtocolError(
                    f"Field {len(values) + 1} ({name}) of {layout.tag} must be {expected}, "
                    f"not {_describe(value)}."
                )
            values.append(value.name if isinstance(value, Constant) else value)
        return values

    # Objects

    def _element(self) -> Read[Referent | None]:
        match code := (yield from self._bytes(1)):
            case java.TC_REFERENCE:
                referent = yield from self._referent()
                if _class_of(referent):
                    return referent
                found = _describe(referent)
            case java.TC_OBJECT:
                return (yield from self._box())
            case java.TC_ENUM:
                return (yield from self._constant())
            case java.TC_STRING | java.TC_LONGSTRING:
                text = yield from self._text(_LENGTH_OF_STRING[code])
                self._handles.keep_string(self._handles.assign(), text)
                return text
            case java.TC_NULL:
                return None
            case _:
                found = _describe_code(code)
        raise ProtocolError(f"A packet cannot contain {found}.")

    def _referent(self) -> Read[Referent]:
        handle = yield from self._unpack(java.I32)
        if handle == self._open_array:
            raise ProtocolError("A packet cannot contain itself.")
        return self._handles.look_up(handle)

    def _box(self) -> Read[Referent]:
        box = yield from self._class()
        if box not in java.BOXES:
            raise ProtocolError(f"Expected an Integer, a Float or a Boolean, not {box}.")
        value: Referent = yield from self._unpack(java.BOXES[box])
        if java.is_shared(box, value):
            self._handles.pin(self._handles.assign(), value)
        else:
            self._handles.recent[self._handles.assign()] = value
        return value

    def _constant(self) -> Read[Constant]:
        enum = yield from self._class()
        code = yield from self._bytes(1)
        if code not in _LENGTH_OF_STRING:
            raise ProtocolError(f"Expected the name of a constant, not {_describe_code(code)}.")
        name = yield from self._text(_LENGTH_OF_STRING[code])
        if name not in enum.constants:
            raise ProtocolError(f"{enum} has no constant {_quote(name)}.")
        constant = Constant(enum, name)
        self._handles.pin(self._handles.assign(), constant)
        self._handles.pin(self._handles.assign(), name)  # An equal literal is this same String.
        return constant

    # Classes

    def _class(self, child: JavaClass | None = None) -> Read[JavaClass]:
        """Read a class descriptor, which must be that of `child`'s parent if there is a child."""
        code = yield from self._bytes(1)
        if code == java.TC_REFERENCE:
            found = yield from self._referent()
            if not isinstance(found, JavaClass):
                raise ProtocolError(f"Expected a class descriptor, not {_describe(found)}.")
        elif code == java.TC_CLASSDESC:
            name = yield from self._text(java.U16)
            if name == self._types_class:
                name = PACKET_TYPE.name
            if name not in _CLASSES:
                raise ProtocolError(
                    f"Class {_quote(name)} is not allowed: a packet is an Object[] of String, "
                    "Integer, Float, Boolean and the game's enums."
                )
            found = _CLASSES[name]
        else:
            raise ProtocolError(f"Expected a class descriptor, not {_describe_code(code)}.")
        if child and found is not child.parent:
            raise _misdescribed(child)
        if code == java.TC_CLASSDESC:
            yield from self._rest_of_descriptor(found)
        return found

    def _rest_of_descriptor(self, known: JavaClass) -> Read[None]:
        self._handles.pin(self._handles.assign(), known)
        if (yield from self._bytes(len(known.signature))) != known.signature:
            raise _misdescribed(known)
        if known.parent:
            yield from self._class(child=known)
        elif (yield from self._bytes(1)) != java.TC_NULL:
            raise _misdescribed(known)

    # Bytes

    def _text(self, length: Struct) -> Read[str]:
        data = yield from self._bytes((yield from self._unpack(length)))
        if (text := java.decode_text(data)) is None:
            raise ProtocolError(f"The string {_quote(data)} is not in Java's modified UTF-8.")
        return text

    def _unpack(self, number: Struct) -> Read[Any]:
        return number.unpack((yield from self._bytes(number.size)))[0]

    def _bytes(self, count: int) -> Read[bytes]:
        self._check_room(count)
        start, end = self._offset, self._offset + count
        while len(self._buffer) < end:
            yield
        self._offset = end
        return bytes(self._buffer[start:end])

    def _check_room(self, count: int) -> None:
        if self._offset + count > self._max_message:
            raise ProtocolError(
                f"A packet of at least {self._offset + count} bytes is over the limit "
                f"of {self._max_message}."
            )


def _class_of(value: Referent) -> JavaClass | None:
    """The class of a value, or None if it is not one that a packet may contain."""
    return value.enum if isinstance(value, Constant) else _CLASS_OF_TYPE.get(type(value))


def _describe(value: Referent | None) -> str:
    if value is None:
        return "null"
    if isinstance(value, JavaClass):
        return "a class descriptor"
    return str(_class_of(value) or "an array")


def _describe_code(code: bytes) -> str:
    return _MEANING_OF_CODE.get(code, f"type code 0x{code.hex()}")


def _quote(text: str | bytes, limit: int = 80) -> str:
    quoted = repr(text[:limit])
    return quoted if len(quoted) <= limit else f"{quoted[:limit]}..."


def _misdescribed(known: JavaClass) -> ProtocolError:
    return ProtocolError(f"The descriptor of {known.name} is not the one that Java writes.")
