import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.codecs.pbrain.codec import ReplyDecoder, encode
from gameserver.codecs.pbrain.messages import (
    Begin,
    Board,
    End,
    Info,
    Move,
    Ok,
    Other,
    Remark,
    Start,
    Turn,
)
from tests.support.streams import cuts, decode, split

STREAM = b"MESSAGE 1,2 \xff\r\n\r\n \r\nok\r\nDEBUG\n7,0\r 10 , 14 \r\nERROR no\r\n1,2,3\r\n4,"
REPLIES = [Remark(), Remark(), Ok(), Remark(), Move(7, 0), Move(10, 14)]


@given(cuts)
def test_replies_read_the_same_however_they_are_split(at):
    expected = [*REPLIES, Other("ERROR no"), Other("1,2,3")]
    assert decode(ReplyDecoder(100), *split(STREAM, at)) == (expected, None)


@given(st.binary(), cuts)
def test_any_bytes_give_replies_or_one_error_wherever_they_are_split(data, at):
    assert decode(ReplyDecoder(8), *split(data, at)) == decode(ReplyDecoder(8), data)


@pytest.mark.parametrize("line", [b"x" * 101, b"x" * 101 + b"\r\n"])
def test_an_overlong_line_is_an_error(line):
    assert decode(ReplyDecoder(100), line) == ([], "A line has 100 bytes at most.")


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        (Start(15), b"START 15\r\n"),
        (Info("rule", 0), b"INFO rule 0\r\n"),
        (Begin(), b"BEGIN\r\n"),
        (Turn(0, 14), b"TURN 0,14\r\n"),
        (Board(((3, 4, False), (0, 1, True))), b"BOARD\r\n3,4,2\r\n0,1,1\r\nDONE\r\n"),
        (End(), b"END\r\n"),
    ],
)
def test_commands_are_lines_that_end_in_crlf(command, lines):
    assert encode(command) == lines
