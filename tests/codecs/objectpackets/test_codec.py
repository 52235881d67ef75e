import gc
import json
import struct
import subprocess
import tracemalloc
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.objectpackets import java
from gameserver.codecs.objectpackets.codec import (
    PREAMBLE,
    RESET,
    STREAM_HEADER,
    PacketDecoder,
    PacketWriter,
    encode,
)
from gameserver.codecs.objectpackets.messages import (
    ENUMS,
    LAYOUT_OF_PACKET,
    LAYOUTS,
    NULLABLE,
    BlockState,
    Chat,
    ConnectPlayer,
    EntityPosition,
    PlayerState,
    RemoveEntity,
    Score,
)
from gameserver.framework.wire.codec import ProtocolError
from tests.support import needs
from tests.support.streams import NAMES, bytewise, cuts, decode, split

BOXED = {
    java.INTEGER: st.integers(-130, 130) | st.integers(-(2**31), 2**31 - 1),
    java.FLOAT: st.floats(width=32, allow_nan=False),
    java.BOOLEAN: st.booleans(),
    java.STRING: st.text() | st.sampled_from([*NAMES, "\0", "\ud800", "\udc00\ud800"]),
}


def values_of(kind):
    values = st.sampled_from(kind.constants) if kind.constants else BOXED[kind]
    return values | st.none() if kind in NULLABLE else values


def packets_of(layout):
    return st.builds(layout.packet, *map(values_of, layout.fields))


positions = packets_of(LAYOUT_OF_PACKET[EntityPosition])
packet_lists = st.lists(
    st.sampled_from(LAYOUTS).flatmap(packets_of) | positions, min_size=1, max_size=12
)


def client_stream(*packets):
    return STREAM_HEADER + b"".join(map(PacketWriter().encode, packets))


def server_stream(*packets):
    return STREAM_HEADER + PREAMBLE + b"".join(map(encode, packets))


def read(data, **options):
    """Decode, and check on the way that single bytes give the same."""
    result = decode(PacketDecoder(**options), data)
    assert repr(decode(PacketDecoder(**options), *bytewise(data))) == repr(result)
    return result


def ref(index):
    return b"\x71" + struct.pack(">i", 0x7E0000 + index)


def string(data):
    return b"\x74" + struct.pack(">H", len(data)) + data


def array(*elements, length=None):
    """An Object[], in a stream that has had one before."""
    length = len(elements) if length is None else length
    return b"\x75" + ref(0) + struct.pack(">i", length) + b"".join(elements)


# Written by the ObjectOutputStream of OpenJDK 17, in one stream.
ODD_NAME = "Tõnu 🐢\0\ud800"
FROM_JAVA = {
    ConnectPlayer(ODD_NAME): """
        757200135b4c6a6176612e6c616e672e4f626a6563743b90ce589f1073296c0200007870000000027e72001c73
        72632e6e65742e7061636b6574732e5061636b657424547970657300000000000000001200007872000e6a6176
        612e6c616e672e456e756d0000000000000000120000787074000d434f4e4e454354504c4159455274001154c3
        b56e7520eda0bdedb0a2c080eda080""",
    EntityPosition(-1, 1.5, -2, 0, 0.25): """
        7571007e0000000000067e71007e0002740011414354454e54495459504f534954494f4e737200116a6176612e
        6c616e672e496e746567657212e2a0a4f781873802000149000576616c7565787200106a6176612e6c616e672e
        4e756d62657286ac951d0b94e08b0200007870ffffffff7372000f6a6176612e6c616e672e466c6f6174daedc9
        a2db3cf0ec02000146000576616c75657871007e000b3fc000007371007e000dc00000007371007e000d000000
        007371007e000d3e800000""",
    EntityPosition(-1, 3, 4, 5, 6): """
        7571007e00000000000671007e000871007e000c7371007e000d404000007371007e000d408000007371007e00
        0d40a000007371007e000d40c00000""",
    EntityPosition(300, 3, 4, 5, 6): """
        7571007e00000000000671007e00087371007e000a0000012c7371007e000d404000007371007e000d40800000
        7371007e000d40a000007371007e000d40c00000""",
}
OPENING = STREAM_HEADER + bytes.fromhex("".join(FROM_JAVA.values()))
# Then the same JVM sent the name again, a literal equal to a constant's name, and an old array.
REUSING = bytes.fromhex(
    "7571007e0000000000037e71007e00027400074d45535341474571007e000671007e001f71007e0012"
)

# Handles in OPENING. The next one that it would assign is AFTER_OPENING.
CONNECT, NAME, POSITION, MINUS_ONE, OLD_ARRAY, ID_300 = map(ref, (4, 6, 8, 12, 18, 24))
NEW_INTEGER, NEW_FLOAT = b"\x73" + ref(10), b"\x73" + ref(13)
AFTER_OPENING = 29
ONE = NEW_FLOAT + struct.pack(">f", 1)


def position(entity=MINUS_ONE, x=ONE):
    return array(POSITION, entity, x, ONE, ONE, ONE)


def integer(value):
    return NEW_INTEGER + struct.pack(">i", value)


def test_writer_gives_the_bytes_that_java_does():
    assert client_stream(*FROM_JAVA) == OPENING


def test_bytes_from_java_decode_with_their_back_references():
    reused = [Chat(ODD_NAME, "MESSAGE"), EntityPosition(-1, 3, 4, 5, 6)]
    assert read(OPENING + REUSING) == ([*FROM_JAVA, *reused], None)


def captured(value):
    if isinstance(value, dict):
        return value["name"] if "enum" in value else float(value["float"])
    return value


def test_captures_decode_or_are_refused_as_listed():
    captures = sorted(needs.shared_data("objectpackets").glob("*.bin"))
    assert captures
    for capture in captures:
        listed = json.loads(capture.with_suffix(".json").read_bytes())
        packets, error = read(capture.read_bytes())
        rows = [[LAYOUT_OF_PACKET[type(packet)].tag, *astuple(packet)] for packet in packets]
        expected = [list(map(captured, row)) for row in listed["packets"]]
        assert repr(rows) == repr(expected), capture.name  # repr tells NaN, -0.0, 1 and True apart.
        assert bool(error) == bool(listed["refuse"]), capture.name


def test_enums_are_those_of_the_game():
    listed = json.loads(needs.shared_data("objectpackets/enums.json").read_bytes())
    assert {enum.name: list(enum.constants) for enum in ENUMS} == listed


@given(packet_lists, packet_lists, cuts)
def test_client_stream_round_trips_across_a_reset(before, after, at):
    writer = PacketWriter()
    parts = [*map(writer.encode, before), writer.reset(), *map(writer.encode, after)]
    decoder = PacketDecoder()
    result = decode(decoder, *split(STREAM_HEADER + b"".join(parts), at))
    assert repr(result) == repr((before + after, None))
    assert decoder.buffered == 0


@given(packet_lists, packet_lists, cuts)
def test_server_stream_round_trips_across_a_reset(before, after, at):
    data = server_stream(*before) + RESET + PREAMBLE + b"".join(map(encode, after))
    expected = [packet for packet in before + after if not isinstance(packet, ConnectPlayer)]
    assert repr(decode(PacketDecoder(from_server=True), *split(data, at))) == repr((expected, None))


def check_survives(data, at):
    whole = decode(PacketDecoder(), data)
    assert repr(decode(PacketDecoder(), *split(data, at))) == repr(whole)
    if error := whole[1]:
        assert error.isprintable()
        assert len(error) < 250


@given(st.sampled_from([b"", STREAM_HEADER, OPENING]), st.binary(), cuts)
def test_arbitrary_bytes_give_packets_or_a_one_line_refusal(start, noise, at):
    check_survives(start + noise, at)


edits = st.tuples(
    st.integers(0, 10_000),
    st.integers(0, 2),
    st.binary(max_size=2) | st.integers(0x70, 0x7E).map(lambda code: bytes([code])),
)


@given(packet_lists, st.lists(edits, min_size=1, max_size=3), cuts)
def test_mutated_streams_give_packets_or_a_one_line_refusal(packets, changes, at):
    data = bytearray(client_stream(*packets))
    for offset, removed, inserted in changes:
        start = -1 - offset % len(data)
        data[start : start + removed] = inserted
    check_survives(bytes(data), at)


def test_any_handle_in_any_place_gives_the_same_whole_or_bytewise():
    start = OPENING + position(integer(5))
    for handle in map(ref, range(-1, AFTER_OPENING + 8)):
        for packet in handle, position(handle), position(x=handle), position(b"\x73" + handle):
            read(start + packet)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (string(b"hello"), "must be an Object[], but this is a String"),
        (integer(1), "must be an Object[], but this is Integer"),
        (b"\x70", "but this is null"),
        (b"\x77\x01\x00", "raw data"),
        (STREAM_HEADER, "use one ObjectOutputStream"),
        (b"\x73\x72\x00\x04a.B\n", r"Class 'a.B\n' is not allowed"),
        (b"\x73\x72\x10\x00" + b"a" * 4096, "aaa... is not allowed"),
        (b"\x73\x72\x00\x0fjava.lang.Float" + bytes(20), "descriptor of java.lang.Float"),
        (array(), "length 0"),
        (array(length=-1), "length -1"),
        (array(NAME), "must start with a Packet$Types constant, not String"),
        (array(b"\x7e" + ref(2) + string(b"JUMP")), "Packet$Types has no constant 'JUMP'"),
        (
            array(CONNECT),
            "CONNECTPLAYER takes 1 field(s) after its type (name), but this one has 0",
        ),
        (array(CONNECT, NAME, NAME), "but this one has 2"),
        (array(CONNECT, array()), "cannot contain an array"),
        (array(CONNECT, OLD_ARRAY), "cannot contain an array"),
        (array(CONNECT, ref(AFTER_OPENING)), "cannot contain itself"),
        (array(CONNECT, RESET), "cannot contain a reset"),
        (array(CONNECT, ref(999)), "refers to nothing"),
        (RESET + position(), "refers to nothing"),
        (position(x=MINUS_ONE), "Field 2 (x) of ACTENTITYPOSITION must be Float, not Integer"),
        (position(x=integer(1)), "must be Float, not Integer"),
        (position(b"\x70"), "must be Integer, not null"),
        (position(CONNECT), "must be Integer, not Packet$Types"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_names_its_cause(data, cause):
    packets, error = read(OPENING + data)
    assert packets == list(FROM_JAVA)
    assert cause in error


def test_boolean_is_not_taken_for_an_id():
    true = b"\x73\x72\x00\x11java.lang.Boolean" + java.BOOLEAN.signature + b"\x70\x01"
    data = OPENING + array(CONNECT, true) + position(ref(AFTER_OPENING + 2))
    assert "must be Integer, not Boolean" in read(data, from_server=True)[1]


def test_constant_of_another_enum_is_refused():
    idle = encode(PlayerState(1, "IDLE", True, "IDLE", None))[-6:-1]
    data = server_stream(BlockState(1, "LIVE"))[:-5] + idle
    assert "must be Block$StateType, not PlayerCommon$StateType" in read(data, from_server=True)[1]


def test_class_that_is_its_own_parent_is_refused():
    descriptor = b"\x72\x00\x0fjava.lang.Float" + java.FLOAT.signature
    assert "descriptor of java.lang.Float" in read(STREAM_HEADER + b"\x73" + descriptor * 2000)[1]


@pytest.mark.parametrize(
    "text", [b"\x80", b"\xff", b"\xc3", b"\xc3(", b"\xe2\x82", b"\xe2((", "🐢".encode(), b"\0"]
)
def test_text_that_java_would_not_write_is_refused(text):
    assert "modified UTF-8" in read(OPENING + array(CONNECT, string(text)))[1]


def test_wrong_stream_header_is_refused_for_good():
    decoder = PacketDecoder()
    assert "starts with b'GET '" in decode(decoder, b"GET / HTTP/1.1")[1]
    with pytest.raises(ProtocolError, match="starts with"):
        decoder.next_message()


def test_preamble_is_refused_from_a_client():
    assert "CONNECTPLAYER takes 1 field" in read(server_stream())[1]


@pytest.mark.parametrize(
    "claim",
    [
        array(length=2**31 - 1),
        array(CONNECT, b"\x74\x03\xe8"),
        array(CONNECT, b"\x7c" + b"\xff" * 8),
        b"\x75\x72\x03\xe8",
    ],
)
def test_oversized_claim_is_refused_before_its_bytes_arrive(claim):
    assert "over the limit of 1000" in read(OPENING + claim, max_message=1000)[1]


def test_limit_is_on_the_whole_packet_and_exact():
    chat = Chat("a" * 300, "b" * 300)
    size = len(PacketWriter().encode(chat))
    data = STREAM_HEADER + RESET * 1000 + PacketWriter().encode(chat)
    assert read(data, max_message=size) == ([chat], None)
    assert "over the limit" in read(data, max_message=size - 1)[1]


def test_buffered_counts_the_unfinished_packet_alone():
    decoder = PacketDecoder()
    decode(decoder, OPENING + position()[:-1])
    assert decoder.buffered == len(position()) - 1


def last_of(*parts):
    """The last packet or the error, which must not depend on how positions were read."""
    packets, error = decode(PacketDecoder(), OPENING, *parts)
    data = OPENING + b"".join(parts)
    pieces = [data[i : i + 50] for i in range(0, len(data), 50)]  # None holds a whole position.
    assert decode(PacketDecoder(), *pieces) == (packets, error)
    return error or packets[-1]


def names(count):
    return array(CONNECT, string(b"someone")) * count


def test_small_integers_and_strings_outlast_a_run_of_positions():
    start = position(integer(5)) + position() * 1000
    assert last_of(start, position(ref(AFTER_OPENING + 1))).id == 5
    assert last_of(start, array(CONNECT, NAME)) == ConnectPlayer(ODD_NAME)


@pytest.mark.parametrize(("reuse", "entity"), [(OLD_ARRAY, -1), (position(ID_300), 300)])
def test_other_objects_are_kept_while_in_use_and_then_let_go(reuse, entity):
    assert last_of((position() * 190 + reuse) * 5).id == entity
    assert "has been let go" in last_of(position() * 410, reuse)


def test_the_thousand_strings_last_used_are_kept():
    reuse = array(CONNECT, NAME)
    assert last_of(names(999), reuse, names(999), reuse) == ConnectPlayer(ODD_NAME)
    assert "has been let go" in last_of(names(1000), reuse)


@pytest.mark.parametrize(
    ("packet", "count", "limit"),
    [
        (position(), 10_000, 400_000),
        (position(integer(5)), 10_000, 400_000),
        (array(CONNECT, string(b"x" * 60_000)), 200, 2_500_000),
    ],
    ids=["positions", "new Integer(5)", "long strings"],
)
def test_memory_stays_bounded(packet, count, limit):
    decoder = PacketDecoder()
    decode(decoder, OPENING)
    tracemalloc.start()
    try:
        for _ in range(count):
            decoder.feed(packet)
            assert decoder.next_message()
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < limit


@pytest.mark.parametrize("bad", [BlockState(1, "IDLE"), BlockState(1, None), Score(1, 2**31)])
def test_bad_value_raises_and_leaves_the_writer_usable(bad):
    writer = PacketWriter()
    with pytest.raises((ValueError, struct.error)):
        writer.encode(bad)
    assert read(STREAM_HEADER + writer.encode(RemoveEntity(1))) == ([RemoveEntity(1)], None)


def every_constant():
    """Packets of every type, which between them have every constant and null of every field."""
    plain = {java.INTEGER: [-129, -128, 127, 128], java.FLOAT: [0.1, -0.0, float("inf")]}
    plain |= {java.BOOLEAN: [True, False], java.STRING: [*NAMES, "", "\udc00\0\ud800"]}
    for layout in LAYOUTS:
        columns = [
            [*(kind.constants or plain[kind]), *[None] * (kind in NULLABLE)]
            for kind in layout.fields
        ]
        for row in range(max(map(len, columns), default=1)):
            yield layout.packet(*(column[row % len(column)] for column in columns))


def test_java_reads_the_server_encoding_and_rewrites_it_as_our_writer_does(tmp_path):
    sources = [
        *(needs.ROOT / "examples" / "java").rglob("*.java"),
        Path(__file__).with_name("Rewrite.java"),
    ]
    subprocess.run([needs.program("javac"), "-d", tmp_path, *sources], check=True)
    packets = [*every_constant(), Chat("x" * 65_535, "é" * 32_768)]
    data = server_stream(*packets) + RESET + PREAMBLE + b"".join(map(encode, packets))
    rewritten = subprocess.run(
        [needs.program("java"), "-cp", tmp_path, "Rewrite"],
        input=data,
        stdout=subprocess.PIPE,
        check=True,
    )
    assert rewritten.stdout == client_stream(*packets, *packets)
