import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.messages import (
    NO_ID,
    Bad,
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    LoggedError,
    Move,
    Params,
    Pick,
)
from gameserver.codecs.xmlbot.writing import legal
from gameserver.framework.limits import Limits
from tests.support.streams import NAMES, bytewise, cuts, decode, split

texts = st.sampled_from(NAMES) | st.text(max_size=12).map(lambda t: legal(t).strip(" \t\r\n"))
words = texts.filter(bool)
maybe = st.none() | words
numbers = st.integers(-(10**17), 10**17)
tuples = lambda of: st.lists(of, max_size=4).map(tuple)  # noqa: E731
maps = st.dictionaries(st.sampled_from(["width", "height", "goal"]), numbers)
moves = lambda ids: st.builds(Move, ids, tuples(numbers), maybe, maybe, st.none() | numbers)  # noqa: E731
entries = moves(st.just(NO_ID)) | st.builds(LoggedError, texts, texts)
messages = st.one_of(
    st.builds(Hello, texts, st.sampled_from(["player", "observer"]), texts, *[maybe] * 4),
    st.builds(Confirmation, texts, st.none() | texts),
    st.builds(Params, texts, maps, numbers, st.booleans(), maybe, st.booleans()),
    moves(texts),
    st.builds(GameOver, texts, maybe, maybe),
    st.builds(Games, texts, tuples(texts)),
    st.builds(Pick, texts, texts),
    st.builds(Log, texts, tuples(entries), tuples(texts), st.none() | maps, maybe, maybe),
)
SCRAPS = [
    *(b"<message", b"</message", b">", b"/>", b" ", b'"', b"\0", b"\xef\xbb\xbf", b"\xff", b"&x;"),
    *(b"<!--", b"-->", b"<![CDATA[", b"]]>", b"<?xml", b"?>", b"<!DOCTYPE", b' encoding="cp1250"'),
    *(b'<message type="move">', b"<type>1</type>", b"</message>", b'<message type="games"/>'),
    *(b'<message type="move" id="1">', b'<message type="confirmation" id="1"><accepted/>', b"\n"),
]
junk = st.lists(st.sampled_from(SCRAPS) | st.binary(max_size=4), max_size=25).map(b"".join)

HELLO = '<message type="hello" id="7"><mod-type>player</mod-type><name>{}</name></message>'
GOOD = HELLO.format("A").encode()
A = Hello("7", "player", "A")


@given(st.lists(messages, max_size=4), cuts, st.sampled_from(["utf-8", "iso8859-2"]))
def test_messages_round_trip_under_any_split(sent, at, encoding):
    lines = [encode(message, encoding) for message in sent]
    assert all(line.count(b"\n") == 1 for line in lines)
    assert decode(MessageDecoder(encoding=encoding), *split(b"".join(lines), at)) == (sent, None)


@given(junk, st.integers(0, 10**10), junk, cuts)
def test_a_plain_move_reads_as_the_parser_would_read_it(before, number, after, at):
    data = before + encode(Move("1", (number, 2))) + encode(Confirmation("a-1")) + after
    by_parser = decode(MessageDecoder(), *bytewise(data))
    assert decode(MessageDecoder(), data) == decode(MessageDecoder(), *split(data, at)) == by_parser


@given(junk, cuts)
def test_any_bytes_give_the_same_messages_or_error_under_any_split(data, at):
    limits = Limits(message_bytes=60)
    whole = decode(MessageDecoder(limits), data)
    assert decode(MessageDecoder(limits), *split(data, at)) == whole
    assert decode(MessageDecoder(limits), *bytewise(data)) == whole


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"\xef\xbb\xbf<?xml version='1.0'?>\0<!-- <message> -->\r\n" + GOOD, "A"),
        (
            b'<?xml version="1.0" encoding="ISO-8859-2"?>' + HELLO.format("Żółw").encode("l2"),
            "Żółw",
        ),
        (HELLO.format("<![CDATA[</message>]]>").encode(), "</message>"),
        (HELLO.format("\n  A<!-- </message> --> <br/>B\n").encode(), "A B"),
        (GOOD.replace(b"</message>", b"<messages></messages></message\n>"), "A"),
        (GOOD.replace(b"id=", b'xmlns="urn:x" extra="/>" id='), "A"),
        (GOOD.replace(b"<name>", b"<?note <!-- </message> ?><name>"), "A"),
        (GOOD.replace(b"<name>", b"<message>hi<message a='>'/></message><name>"), "A"),
    ],
)
def test_what_a_careful_client_might_send_is_read(data, name):
    assert decode(MessageDecoder(), *bytewise(data)) == ([Hello("7", "player", name)], None)


@pytest.mark.parametrize(
    ("data", "ident", "reason"),
    [
        (b"hello <b>there</b> <!-- & -->", "0", "text outside"),
        (HELLO.format("<b>").encode(), "7", "not well-formed"),
        (HELLO.format("&secret;").encode(), "7", "not well-formed"),
        (HELLO.format("Żółw").encode("l2"), "7", "not in utf-8"),
        (HELLO.format("<a>" * 40 + "</a>" * 40).encode(), "7", "nested more than 32"),
        (b'<!DOCTYPE m [<!ENTITY x "A">]>' + HELLO.format("&x;").encode(), "7", "DOCTYPE"),
        (b'<?xml version="1.0" encoding="UTF-16"?>', "0", "does not extend ASCII"),
        (b'<?xml version="1.0" encoding="hex"?>', "0", "not a known encoding"),
        (b'<message type="dance" id="3"/>', "3", "'dance' is unknown"),
        (b'<message type="dance" id="a/>b"/>', "a/>b", "'dance' is unknown"),
        (b'<message id="3" type="move><type>1</type></message>', "3", "not well-formed"),
        (b'<message type="move"><type>1_0</type></message>', "0", "whole number"),
    ],
)
def test_bad_input_counts_once_and_reading_goes_on(data, ident, reason):
    (bad, after), error = decode(MessageDecoder(), *bytewise(data + GOOD))
    assert (type(bad), bad.id, after, error) == (Bad, ident, A, None)
    assert reason in bad.reason


@pytest.mark.parametrize("start", [b"<message>", b"<other>", b"<!--", b"<message><![CDATA["])
def test_endless_input_is_cut_off_at_the_limit(start):
    decoder = MessageDecoder()
    assert decode(decoder, start, *[b"x" * 1024] * 500)[1] == "A message has 131,072 bytes at most."
    assert decoder.buffered < 130 * 1024


def test_characters_that_xml_forbids_are_replaced():
    assert b"<name>a\xef\xbf\xbdb</name>" in encode(GameOver("1", "a\x1bb"))
