"""Reads the two messages of every turn without an XML parser, where they are plainly spelt.

Anything else, or anything doubtful, is left to `framing` and `reading`.
"""

import re
from typing import Final

from gameserver.codecs.xmlbot.messages import Confirmation, Move
from gameserver.protocol import ByteQueue

_LONGEST: Final = 2048
_PLAIN: Final = re.compile(
    rb"""
    [ \t\r\n]*+ <message \x20 type="
    (?: confirmation" \x20 id="([\w.-]{1,32})"> [ \t\r\n]*+ <accepted\x20?/>
      | move" \x20 id="([\w.-]{1,32})"> ((?: [ \t\r\n]*+ <type>[0-9]{1,9}</type> ){1,64}+)
    )
    [ \t\r\n]*+ </message> [ \t\r\n]*+
    """,
    re.VERBOSE,
)
_NUMBER: Final = re.compile(rb"[0-9]+")


def take_plain(unread: ByteQueue, max_message: int) -> Confirmation | Move | None:
    """Take a plain message off the front, if one is there whole."""
    found = _PLAIN.match(unread.peek(min(max_message, _LONGEST)))
    if found is None:
        return None
    unread.drop(found.end())
    confirmed: bytes | None = found[1]
    if confirmed is not None:
        return Confirmation(confirmed.decode())
    mover: bytes = found[2]
    return Move(mover.decode(), tuple([int(each) for each in _NUMBER.findall(found[3])]))
