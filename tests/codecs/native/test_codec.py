import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.native import requests
from gameserver.codecs.native.codec import decode_request, encode, schema
from gameserver.codecs.native.requests import Malformed
from gameserver.framework.wire.websocket import FrameDecoder
from tests.support.needs import ROOT
from tests.support.streams import cuts, decode, split
from tests.support.websocket import frame

ids = st.none() | st.integers() | st.text(max_size=64)
data = st.recursive(ids | st.booleans(), lambda inner: st.lists(inner, max_size=3), max_leaves=5)
some_requests = st.one_of(
    st.builds(requests.Hello, id=ids, name=st.text(min_size=1, max_size=64), token=st.text()),
    st.builds(requests.Act, id=ids, args=st.dictionaries(st.text(), data, max_size=3)),
    st.builds(requests.Join, id=ids, room=st.integers()),
    st.builds(requests.Join, id=ids, code=st.text()),
    *(st.builds(kind, id=ids) for kind in requests.Request.__args__ if kind is not requests.Join),
)
SCRAPS = [
    '{"type":"act"',
    '{"type":',
    ',"action":"a"',
    ',"args":',
    ',"id":',
    "{",
    "}",
    "[",
    '"',
    "1e999",
    "NaN",
    '"\\ud800"',
]


@given(st.lists(some_requests, max_size=4), cuts)
def test_requests_round_trip_under_any_split(sent, at):
    decoder = FrameDecoder(decode_request, lambda pong: None, 128 * 1024)
    assert decode(decoder, *split(b"".join(frame(encode(r)) for r in sent), at)) == (sent, None)


@given(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3), max_size=10).map("".join))
def test_any_text_gives_a_request_or_a_reason(text):
    assert isinstance(decode_request(text), requests.Request | Malformed)


@pytest.mark.parametrize(("depth", "is_taken"), [(32, True), (33, False), (100_000, False)])
def test_nesting_is_limited(depth, is_taken):
    nest = "[" * (depth - 2) + "]" * (depth - 2)
    message = decode_request(f'{{"type":"act","action":"a","args":{{"x":{nest}}}}}')
    assert isinstance(message, requests.Act) if is_taken else "nested" in message.reason


@pytest.mark.parametrize(
    ("text", "ident"), [("1.5", 1.5), ("2", 2), ("1e999", None), ("true", None)]
)
def test_an_id_may_be_any_number(text, ident):
    message = decode_request(f'{{"type":"look","id":{text}}}')
    assert (repr(message.id), isinstance(message, Malformed)) == (repr(ident), ident is None)


def test_docs_name_every_message_of_the_schema():
    page = (ROOT / "docs/protocols/native.md").read_text()
    types = [name for side in schema().values() for name in side["discriminator"]["mapping"]]
    assert len(types) > 40
    assert [name for name in types if f"`{name}" not in page] == []
