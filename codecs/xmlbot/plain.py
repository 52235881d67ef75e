"""Reads the two messages of every turn without an XML parser, where they are plainly spelt.

Anything else, or anything doubtful, is left to `framing` and `reading`.
"""

import re

from gameserver.codecs.xmlbot.messages import Confirmation, Move

_PLAIN = re.compile(
    rb"""
    [ \t\r\n]*+ <message \x20 type="
    (?: confirmation" \x20 id="([\w.-]{1,32})"> [ \t\r\n]*+ <accepted\x20?/>
      | move" \x20 id="([\w.-]{1,32})"> ((?: [ \t\r\n]*+ <type>[0-9]{1,9}</type> ){1,64}+)
    )
    [ \t\r\n]*+ </message> [ \t\r\n]*+
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(rb"[0-9]+")


def take_plain(buffer: bytearray, max_message: int) -> Confirmation | Move | None:
    """Take a plain message off the front of the buffer, if one is there whole."""
    found = _PLAIN.match(buffer, 0, max_message)
    if found is None:
        return None
    confirmed, mover, steps = found.groups()
    del buffer[: found.end()]
    if confirmed is not None:
        return Confirmation(confirmed.decode())
    return Move(mover.decode(), tuple(map(int, _NUMBER.findall(steps))))
