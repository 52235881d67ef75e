"""Feeding decoders, for the properties that every codec shares."""

from itertools import pairwise

from hypothesis import strategies as st

from gameserver.framework.wire.codec import ProtocolError, drain

NAMES = ["Tõnu", "Żółw <&>", "玩家1", "🐢"]

cuts = st.lists(st.integers(0, 10_000), max_size=30)


def split(data, at):
    offsets = sorted(cut % (len(data) + 1) for cut in at)
    return [data[start:end] for start, end in pairwise([0, *offsets, len(data)])]


def bytewise(data):
    return [data[i : i + 1] for i in range(len(data))]


def decode(decoder, *chunks):
    """The messages in the chunks, and the text of the error that ended them, if one did."""
    messages = []
    try:
        for chunk in chunks:
            decoder.feed(chunk)
            for message in drain(decoder):
                messages.append(message)
    except ProtocolError as error:
        return messages, str(error)
    return messages, None
