import json
from typing import get_args, get_origin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.board import drop_notice
from gameserver.codecs.gomokujson.codec import (
    Malformed,
    decode_notice,
    decode_request,
    drop_head,
    encode,
)
from gameserver.framework.wire.websocket import FrameDecoder
from tests.support.streams import NAMES, cuts, decode, split
from tests.support.websocket import frame

SCALARS = {
    int: st.integers(1 - 2**63, 2**63 - 1),
    str: st.sampled_from(NAMES) | st.text(max_size=10),
    bool: st.booleans(),
    type(None): st.none(),
}


def values(kind):
    if kind in SCALARS:
        return SCALARS[kind]
    if kind in (requests.Request, notices.Notice):
        return st.one_of(*map(values, kind.__subclasses__()))
    if hasattr(kind, "model_fields"):
        fields = {n: values(f.annotation) for n, f in kind.model_fields.items() if n != "action"}
        return st.builds(kind, **fields)
    if hasattr(kind, "__metadata__"):
        return values(kind.__origin__)
    if get_origin(kind) is tuple:
        return st.lists(values(get_args(kind)[0]), max_size=2).map(tuple)
    return st.one_of(*map(values, get_args(kind)))


def stream():
    return FrameDecoder(decode_request, lambda pong: None, 128 * 1024)


@given(st.lists(values(requests.Request), max_size=4), cuts)
def test_requests_round_trip_under_any_split(sent, at):
    data = b"".join(frame(encode(each)) for each in sent)
    assert decode(stream(), *split(data, at)) == (sent, None)


@given(values(notices.Notice))
def test_notices_round_trip_as_strict_json_whose_scalars_are_strings(notice):
    text = encode(notice).decode()
    assert decode_notice(text) == notice
    numbers = [key for key, value in json.loads(text).items() if not isinstance(value, str | list)]
    assert numbers == {"roomSons": ["nums"], "refreshLattice": ["type"]}.get(notice.action, [])


SCRAPS = [
    '{action:"drop"',
    '{action:"sendMsg",msg:',
    ",x:",
    ",y:",
    "}",
    "[",
    '"',
    "\\",
    "1e999",
    "NaN",
    "/*",
    "\\ud800",
    "\0",
    "0x",
]


@given(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3), max_size=10).map("".join))
def test_any_text_gives_a_request_or_a_reason_that_can_be_sent(text):
    message = decode_request(text)
    assert isinstance(message, requests.Request | Malformed)
    if isinstance(message, Malformed):
        assert json.loads(encode(notices.Error(id=400, msg=message.reason)))["msg"]


def test_the_originals_loose_spelling_is_read():
    assert decode_request("{action:'drop', x:\"2\", y:3, userId:'9',}") == requests.Drop(x=2, y=3)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[" * 100_000, "nested more than 32 deep"),
        ('{action:"drop",x:true,y:1}', "drop.x: it must be a number"),
        ('{action:"drop",x:1.5,y:1}', "drop.x: Input should be a valid integer"),
        ('{action:"fly"}', "'fly' is no action"),
        ("null", "an object with an action"),
    ],
)
def test_malformed_request_is_told_why(text, reason):
    assert reason in decode_request(text).reason


@given(SCALARS[str] | st.sampled_from(["100%d", ',"step"']), *[SCALARS[int]] * 4)
def test_a_drop_from_its_head_is_what_the_model_would(user, user_id, step, x, y):
    dropped = notices.Dropped(user=user, userId=user_id, step=step, x=x, y=y)
    assert drop_notice(drop_head(user, user_id), step, x, y) == encode(dropped)
