import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.protocol import LineDecoder
from tests.support.streams import bytewise, cuts, decode, split

texts = st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff"), max_size=20)


@given(st.lists(texts), st.sampled_from(["\n", "\r\n"]), cuts)
def test_lines_read_the_same_wherever_the_stream_is_cut(lines, ending, at):
    data = "".join(line + ending for line in lines).encode()
    assert decode(LineDecoder(100), *split(data, at)) == (lines, None)


@pytest.mark.parametrize("cut", [bytewise, lambda data: [data]])
def test_a_line_past_the_limit_is_refused_after_those_before_it(cut):
    chunks = cut(b"12345\n123456\n")
    assert decode(LineDecoder(5), *chunks) == (["12345"], "A line is longer than 5 bytes.")


def test_a_byte_order_mark_is_dropped_and_other_encodings_are_named():
    data = "hello\n".encode("utf-8-sig") + "Tõnu\n".encode("latin-1")
    assert decode(LineDecoder(100), data) == (["hello"], "A line is not UTF-8.")
