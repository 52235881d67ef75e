from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import Join, JoinReply, Leave, Map, Move, Start, Stop, Win
from tests.support.streams import bytewise, cuts, decode, split

byte = st.integers(0, 255)
frames = st.one_of(
    st.builds(Move, byte, byte, byte),
    st.builds(Win, byte),
    st.builds(Join, st.binary(max_size=255), byte, byte),
    st.builds(Leave, byte),
    st.builds(Map, byte),
    st.sampled_from([Start(), Stop()]),
)
replies = st.builds(JoinReply, byte, st.booleans(), st.booleans())
junk = st.lists(st.integers(0, 8) | byte, max_size=60).map(bytes)


@given(st.lists(frames | replies), cuts)
def test_servers_frames_round_trip_under_any_split(sent, at):
    data = b"".join(map(encode, sent))
    assert decode(FrameDecoder(from_server=True), *split(data, at)) == (sent, None)


@given(st.lists(frames), cuts)
def test_an_id_from_a_client_is_ignored(sent, at):
    anonymous = [replace(each, id=0) if hasattr(each, "id") else each for each in sent]
    assert decode(FrameDecoder(), *split(b"".join(map(encode, sent)), at)) == (anonymous, None)


@given(junk, cuts, st.booleans())
def test_any_bytes_give_the_same_frames_or_error_under_any_split(data, at, from_server):
    whole = decode(FrameDecoder(from_server=from_server), data)
    assert decode(FrameDecoder(from_server=from_server), *split(data, at)) == whole
    assert decode(FrameDecoder(from_server=from_server), *bytewise(data)) == whole
