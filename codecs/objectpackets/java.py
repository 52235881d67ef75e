"""The part of Java's object serialization format that packets use: its codes, classes and text."""

from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple

from mutf8 import decode_modified_utf8, encode_modified_utf8

STREAM_HEADER = b"\xac\xed\x00\x05"
FIRST_HANDLE = 0x7E0000

TC_NULL = b"\x70"
TC_REFERENCE = b"\x71"
TC_CLASSDESC = b"\x72"
TC_OBJECT = b"\x73"
TC_STRING = b"\x74"
TC_ARRAY = b"\x75"
TC_BLOCKDATA = b"\x77"
TC_ENDBLOCKDATA = b"\x78"
TC_RESET = b"\x79"
TC_BLOCKDATALONG = b"\x7a"
TC_EXCEPTION = b"\x7b"
TC_LONGSTRING = b"\x7c"
TC_ENUM = b"\x7e"

SC_SERIALIZABLE = 0x02
SC_ENUM = 0x10

U16 = Struct(">H")
I32 = Struct(">i")
U64 = Struct(">Q")

# `Integer.valueOf` has one object for each of these, so a stream spells each out only once.
SMALL_INTEGERS = range(-128, 128)


@dataclass(frozen=True, slots=True, eq=False)
class JavaClass:
    """`signature` is what a class descriptor has between the name and the parent."""

    name: str
    signature: bytes = b""
    parent: "JavaClass | None" = None
    constants: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name.rpartition(".")[2].replace(";", "[]")


class Constant(NamedTuple):
    """A name alone would not do: three of the enums have an IDLE."""

    enum: JavaClass
    name: str


def _signature(version: int, flags: int = SC_SERIALIZABLE, value_type: bytes = b"") -> bytes:
    fields = [value_type + U16.pack(5) + b"value"] if value_type else []
    return b"".join(
        [U64.pack(version), bytes([flags]), U16.pack(len(fields)), *fields, TC_ENDBLOCKDATA]
    )


OBJECT_ARRAY = JavaClass("[Ljava.lang.Object;", _signature(0x90CE589F1073296C))
ENUM = JavaClass("java.lang.Enum", _signature(0, SC_SERIALIZABLE | SC_ENUM))
NUMBER = JavaClass("java.lang.Number", _signature(0x86AC951D0B94E08B))
INTEGER = JavaClass("java.lang.Integer", _signature(0x12E2A0A4F7818738, value_type=b"I"), NUMBER)
FLOAT = JavaClass("java.lang.Float", _signature(0xDAEDC9A2DB3CF0EC, value_type=b"F"), NUMBER)
BOOLEAN = JavaClass("java.lang.Boolean", _signature(0xCD207280D59CFAEE, value_type=b"Z"))
STRING = JavaClass("java.lang.String")  # Has a code of its own, and never a descriptor.

BOXES = {INTEGER: I32, FLOAT: Struct(">f"), BOOLEAN: Struct(">?")}


def java_enum(name: str, constants: str) -> JavaClass:
    return JavaClass(name, ENUM.signature, ENUM, tuple(constants.split()))


def is_shared(box: JavaClass, value: object) -> bool:
    """Whether boxing this value gives the same object every time."""
    return box is BOOLEAN or (box is INTEGER and value in SMALL_INTEGERS)


def reference(handle: int) -> bytes:
    return TC_REFERENCE + I32.pack(handle)


def encode_text(text: str) -> bytes:
    data: bytes = encode_modified_utf8(text)
    return data


def decode_text(data: bytes) -> str | None:
    """The text that Java would write as these bytes, or None if there is none."""
    try:
        text: str = decode_modified_utf8(data)
    except (UnicodeDecodeError, RuntimeError):  # The latter is from mutf8 without its C extension.
        return None
    # mutf8 makes characters up for stray and missing continuation bytes, which Java refuses.
    return text if encode_text(text) == data else None
