"""`gameserver decode`."""

import pytest
from click.testing import CliRunner

from gameserver.codecs.objectpackets.conformance.players import recorded
from gameserver.tools.cli import main

UPGRADE = b"GET /ws HTTP/1.1\r\nHost: h\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
GRANTED = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
MOVE = b'<message type="move" id="1"><type>2</type></message>'


def decode(protocol, data, *args):
    run = CliRunner().invoke(main, ["decode", protocol, "-", *args], data, catch_exceptions=False)
    rows = [line.split(maxsplit=1) for line in run.stdout.splitlines()]
    return run.exit_code, {int(offset): text for offset, text in rows}, run.stderr.strip()


def test_messages_come_with_their_offsets():
    assert decode("superlab", b"\x04\x00\x02\x01Bo\x00\x00\x05\x06") == (
        0,
        {0: "Join(name=b'Bo', picture=1, id=0)", 6: "Move(x=5, y=6, id=0)"},
        "2 message(s) from a client, and no fault.",
    )


def test_a_stream_that_only_a_server_could_begin_is_read_as_a_servers():
    data = b"\x07\x02\x01\x00\x05\x03\x00\x00"
    assert decode("superlab", data)[1][4] == "Leave(id=3)"
    assert "There is no frame of type 7" in decode("superlab", data, "--from", "client")[2]


@pytest.mark.parametrize(
    ("protocol", "data", "whole", "offset", "cause"),
    [
        ("superlab", b"\x02\0\0\0\x09\0\0\0", 1, 4, "There is no frame of type 9."),
        ("superlab", b"\x02\0\0\0\x04\0\x09\0Bo", 1, 4, "ends 6 byte(s) into a message"),
        ("xmlbot", MOVE + b"\r\n <!-- -->" + MOVE.replace(b"2", b"x"), 1, 63, "a whole number"),
        ("xmlbot", MOVE + b"\n\noops" + MOVE, 1, 54, "text outside a <message>"),
        ("objectpackets", recorded("other_class"), 1, 139, "java.util.HashMap"),
        (
            "gomokujson",
            b'{action: "prepare"}\n{action: "drop", x: 1}\n',
            1,
            20,
            "y: Field required",
        ),
        ("gomokujson", '{action: "prepare"}'.encode("utf-16"), 0, 0, "This is UTF-16."),
        ("native", b'\n# a note\n{"type": "look"}\n', 0, 1, "is not JSON"),
        ("native", UPGRADE + b'\x81\x0f{"type":"look"}', 1, len(UPGRADE), "incorrect masking"),
        ("native", GRANTED + b'\x81\x0d{"type":"ok"}', 1, len(GRANTED), "id: Field required"),
    ],
)
def test_the_first_fault_is_given_with_its_offset_and_cause(protocol, data, whole, offset, cause):
    status, messages, complaint = decode(protocol, data)
    assert (status, len(messages)) == (1, whole)
    assert f"Fault at offset {offset} of" in complaint
    assert cause in complaint


def test_a_websocket_is_read_from_its_handshake_through_fragments_to_its_close():
    frames = b'\x01\x08{"type":' + b'\x80\x09"closed"}' + b"\x88\x00"
    status, messages, _ = decode("native", GRANTED + frames)
    assert status == 0
    assert messages[0].startswith("Response(status=101")
    assert messages[len(GRANTED)] == '{"type": "closed"}'


def test_json_lines_are_read_as_an_editor_saves_them():
    data = '{"type": "look"}\r\n\r\n{"type": "chat", "text": "\\u001b[2J"}'.encode("utf-8-sig")
    status, messages, _ = decode("native", data)
    assert status == 0
    assert messages == {0: '{"type": "look"}', 23: '{"type": "chat", "text": "\\u001b[2J"}'}


def test_an_unknown_protocol_is_status_2():
    assert decode("morse", b"")[0] == 2


@pytest.mark.parametrize("head", ["d4c3b2a102000400", "a1b23c4d0002", "0a0d0d0a1c0000004d3c2b1a"])
def test_a_pcap_file_is_named_with_the_way_to_export_a_stream(head):
    status, messages, error = decode("superlab", bytes.fromhex(head) + bytes(20))
    assert (status, messages) == (1, {})
    assert "pcap" in error
    assert "Follow > TCP Stream" in error
