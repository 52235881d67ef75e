"""Cases about XML as it stands on the wire. Their bytes are written out, not encoded."""

import re
from codecs import BOM_UTF8

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    REFUSED,
    Bot,
    Run,
    game,
    opponent_for,
    player,
)
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Move, Pick
from gameserver.framework.conformance import Skip, Such, check, like

DECLARATION = b'<?xml version="1.0" encoding="%s"?>'
MOVE = b'<message type="move" id="2"><type>%d</type></message>'


def hello(name: bytes = b"Eye", role: bytes = b"observer") -> bytes:
    return b'<message type="hello" id="1"><mod-type>%s</mod-type><name>%s</name></message>' % (
        role,
        name,
    )


@case.each(
    {
        "XB-11.1": (
            "A message may take many lines, and whitespace around a value is trimmed",
            b"<message\r\n  type='move'\r\n  id='2' >\r\n\t<type>\r\n %d\t</type>\r\n</message >",
        ),
        "XB-11.2": ("Nothing need follow a message", MOVE),
        "XB-11.3": ("Whitespace and NUL bytes may stand between messages", b" \r\n\0\t\0" + MOVE),
        "XB-11.4": ("Comments may stand between messages", b"<!-- </message> -->" + MOVE),
        "XB-11.5": ("A BOM may stand before any message", BOM_UTF8 + MOVE),
        "XB-11.6": ("A declaration may stand before any message", DECLARATION % b"UTF-8" + MOVE),
        "XB-11.7": (
            "Unknown attributes and children are ignored",
            b'<message type="move" id="2" mood="a/>b"><why><type>9</type></why>'
            b'<type sure="yes">%d</type><![CDATA[</message>]]></message>',
        ),
    }
)
def _(t: Run, template: bytes) -> None:
    starter, follower = game(t)
    values = starter.turn(EAST).values
    starter.is_accepted(template % values)
    follower.expect(like(Move, values=values))


def name_comes_back(t: Run, name: str, encoding: str, before: bytes = b"") -> Bot:
    """The winner's name in game-over shows how the server has read it."""
    ada = player(t, t.unique(name))
    if before:
        ada.is_refused(before + b"<message type='dance'/>")
    ada.is_accepted(hello(f" {ada.name}\n".encode(encoding), b"player"))
    with t.setting_up():
        next(bot for bot in opponent_for(t, ada) if bot is not ada).hang_up()
    ada.hears_winner(ada)
    return ada


@case("XB-11.8", "A declared encoding lasts, and is answered in ASCII with character references")
def _(t: Run) -> None:
    ada = name_comes_back(t, "Żółw", "iso-8859-2", DECLARATION % b"ISO-8859-2")
    check("what the server wrote", bytes(ada.raw), Such("ASCII", bytes.isascii))


@case("XB-11.9", "With no declaration, the listener's encoding holds")
def _(t: Run) -> None:
    encoding = t.options.encoding
    if (name := "Żółw玩家Tõnu".encode(encoding, "ignore").decode(encoding)).isascii():
        raise Skip(f"The kit knows no letters of {encoding}.")
    ada = name_comes_back(t, name, encoding)
    if encoding == "utf-8":
        plain = Such("the name in UTF-8", lambda raw: name.encode() in raw)
        check("what the server wrote", bytes(ada.raw), plain)


@case("XB-11.10", "The server writes a line a message, ended by LF, with no declaration")
def _(t: Run) -> None:
    starter, follower = game(t)
    with t.setting_up():
        starter.is_refused(b"<message type='a&#10;b' id='c&#10;d'/>")
        follower.hang_up()
        starter.expect(like(GameOver))
        starter.expect_close()
    one = Such("one message and LF", re.compile(rb"<message [^\r\n]*>\n").fullmatch)
    lines = bytes(starter.raw).splitlines(keepends=True)
    for line in lines:
        check("a line", line, one)
    check("the number of lines", len(lines), len(starter.heard))


@case(
    "XB-11.11",
    "A message of 100 KiB is read, and one over 128 KiB closes the connection",
    disruptive=True,
)
def _(t: Run) -> None:
    def padded(kib: int) -> bytes:
        return hello().replace(b"<name>", b"<pad>%s</pad><name>" % (b"x" * 1024 * kib))

    Bot(t, "Large").is_accepted(padded(100))
    huge = Bot(t, "Huge")
    huge.send(padded(129))
    huge.expect_close(allowing=REFUSED)


@case.each(
    {
        "XB-11.12": ("An encoding that does not extend ASCII is refused", DECLARATION % b"UTF-16"),
        "XB-13.2": ("Ill-formed XML is refused at its end", b"<message><a><b></a></message>"),
        "XB-13.3": ("A run of stray text is refused once", b"Hello?\nIs <anyone> there?\n\nHi\n"),
        "XB-13.4": (
            "A DOCTYPE is refused, together with the message after it",
            b"<!DOCTYPE message>" + hello(),
        ),
        "XB-13.5": (
            "No entity is expanded",
            b'<!DOCTYPE message [<!ENTITY me "Eye">]>' + hello(b"&me;"),
        ),
        "XB-13.6": ("An unknown type is refused", b'<message type="dance" id="5"></message>'),
        "XB-13.7": ("A missing field is refused", hello().replace(b"<name>Eye</name>", b"")),
        "XB-13.8": ("A wrong field is refused", hello(role=b"referee")),
        "XB-13.9": ("A message with no type is refused", b'<message id="5"/>'),
    },
    disruptive=True,
)
def _(t: Run, bad: bytes) -> None:
    eye = Bot(t, "Eye")
    eye.is_refused(bad)
    eye.send(eye.hello_to_observe("good"))
    eye.expect(like(Confirmation, id="good", refusal=None))


@case("XB-13.10", "A move that holds no number is refused, and can be corrected")
def _(t: Run) -> None:
    starter, follower = game(t)
    starter.is_refused(MOVE.replace(b"%d", b"east"))
    starter.plays(follower, EAST)


@case("XB-13.11", "An unknown game is refused, and the third in a row closes")
def _(t: Run) -> None:
    eye = Bot(t, "Eye")
    with t.setting_up():
        eye.is_accepted(hello())
    for _ in range(3):
        eye.is_refused(Pick("2", t.unique("Nobody vs. No one")))
    eye.expect_close()
