import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Close, Frame, Opcode

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.codec import decode_notice, encode
from gameserver.framework.wire.codec import Goodbye
from gameserver.framework.wire.websocket import FrameDecoder, binary_frame, text_frame
from tests.support.rig import Rig
from tests.support.streams import bytewise, cuts, decode, split
from tests.support.websocket import frame, open_websocket

HELLO = encode(requests.Hello(name="玩家"))


@pytest.fixture
def peer():
    return open_websocket(Rig(), "web", decode_notice, encode, "/ws")


def close_code(peer):
    assert peer.is_closed
    return Close.parse(peer.read()[-1].data).code


def outcome(chunks):
    try:
        return decode(FrameDecoder(lambda text: [text], lambda pong: None, 100), *chunks)
    except Goodbye:
        return "goodbye"


pieces = st.builds(
    frame,
    st.binary(max_size=40),
    st.sampled_from([Opcode.TEXT, Opcode.CONT, Opcode.BINARY]),
    st.booleans(),
)


@given(st.lists(pieces | st.binary(max_size=8), max_size=8).map(b"".join), cuts)
def test_any_bytes_give_the_same_messages_or_error_under_any_split(data, at):
    assert outcome(split(data, at)) == outcome(bytewise(data)) == outcome([data])


def test_fragments_are_joined_and_pings_between_them_answered(peer):
    middle = HELLO.index("玩".encode()) + 1
    peer.write(frame(HELLO[:middle], fin=False) + frame(b"?", Opcode.PING))
    peer.write(frame(HELLO[middle:], Opcode.CONT))
    pong, welcome = peer.read()
    assert (pong.opcode, pong.data, welcome.player.name) == (Opcode.PONG, b"?", "玩家")


def test_requests_before_a_close_are_answered_first(peer):
    peer.write(frame(HELLO) + frame(Close(1000, "").serialize(), Opcode.CLOSE))
    assert [type(each) for each in peer.read()][:1] == [notices.Welcome]
    assert peer.is_closed


def test_oversized_message_is_refused_from_its_header(peer):
    peer.write(frame(b"x" * 131_073)[:14])
    assert close_code(peer) == 1009


def test_oversized_message_is_refused_across_fragments(peer):
    peer.write(frame(b"x" * 100_000, fin=False))
    peer.rig.wait(1)
    peer.write(frame(b"x" * 40_000, Opcode.CONT)[:14])
    assert close_code(peer) == 1009


def test_text_that_is_not_utf8_closes(peer):
    peer.write(frame(b"\xff"))
    assert close_code(peer) == 1007


def test_chat_is_slowed_to_what_a_slow_link_can_carry(peer):
    peer.send(requests.Hello(), requests.CreateRoom(game="gomoku"))
    peer.send(*[requests.Chat(text="x" * 1000)] * 600)
    peer.rig.wait(2)
    heard = [each for each in peer.read() if isinstance(each, notices.Chat)]
    assert 100 < len(heard) <= 2 * 64
    peer.rig.wait(10)
    assert len(heard) + sum(isinstance(each, notices.Chat) for each in peer.read()) == 600


def test_a_silent_socket_is_pinged_before_a_proxy_would_give_up(peer):
    peer.send(requests.Hello())
    for _ in range(5):
        peer.transport.clear()
        peer.rig.wait(41)
        assert peer.transport.value().startswith(b"\x89\x00")
        peer.write(frame(b"", Opcode.PONG))
    peer.send(requests.ListGames())
    assert isinstance(peer.read()[-1], notices.Games)


def test_it_works_without_the_librarys_optional_c_module():
    code = "import sys; sys.modules['websockets.speedups'] = None; import gameserver.protocol"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("size", [0, 125, 126, 1023, 1024, 65535, 65536])
def test_frames_are_written_as_the_library_writes_them(size):
    data = b"x" * size
    assert binary_frame(data) == Frame(Opcode.BINARY, data).serialize(mask=False)
    for kind in bytes, bytearray, memoryview:
        written = text_frame(kind(data))
        assert (type(written), written) == (bytes, Frame(Opcode.TEXT, data).serialize(mask=False))
