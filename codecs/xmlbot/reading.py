"""Reads one `<message>` element into a message."""

import re
from collections.abc import Callable

from lxml import etree

from gameserver.codecs.xmlbot.messages import (
    NO_ID,
    Bad,
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    LoggedError,
    Message,
    Move,
    Params,
    Pick,
)

Element = etree._Element

WHITESPACE = " \t\r\n"

_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
)
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_ID = re.compile(r"""<message\b[^<>]{0,500}?\sid\s*=\s*(["'])([\w .:-]{1,64})\1""")


class _Wrong(Exception):
    pass


def read(text: str, nesting: int) -> Message | Bad:
    try:
        root = etree.fromstring(text, _PARSER)
    except (etree.XMLSyntaxError, ValueError) as error:
        cause = str(error).removesuffix(" (<string>, line 1)")[:150]
        return Bad(salvage_id(text), f"The XML is not well-formed: {cause}.")
    ident, kind = root.get("id", NO_ID), root.get("type", "").strip(WHITESPACE)
    try:
        if text.count("<") > nesting and root.xpath("boolean(" + "/*" * (nesting + 1) + ")"):
            raise _Wrong(f"Elements are nested more than {nesting} deep.")
        if kind not in _READERS:
            raise _Wrong(f"The type {kind[:40]!r} is unknown." if kind else "The type is missing.")
        return _READERS[kind](ident, root)
    except _Wrong as wrong:
        return Bad(ident, str(wrong), kind)


def salvage_id(text: str) -> str:
    """The id of a message that cannot be parsed, if it is plain to see (XB-12)."""
    found = _ID.match(text, max(0, text.find("<message")))
    return found[2] if found else NO_ID


def _hello(ident: str, root: Element) -> Hello:
    name = _required(root, "name")
    extras = [_optional(root, tag) or None for tag in ("game", "room", "token", "resume")]
    match _required(root, "mod-type"):
        case "player":
            return Hello(ident, "player", name, *extras)
        case "observer":
            return Hello(ident, "observer", name, *extras)
    raise _Wrong("<mod-type> must hold player or observer.")


def _confirmation(ident: str, root: Element) -> Confirmation:
    refusal = _optional(root, "refused")
    if refusal is None and _child(root, "accepted") is None:
        raise _Wrong("A confirmation holds <accepted/> or <refused>.")
    return Confirmation(ident, refusal)


def _params(ident: str, root: Element) -> Params:
    measures, attack = _map(root), _child(root, "attack")
    if measures is None or attack is None:
        raise _Wrong("params holds <map> and <attack>.")
    begin = attack.get("begin", "").strip(WHITESPACE)
    if begin not in ("true", "false"):
        raise _Wrong('<attack> needs begin="true" or begin="false".')
    log_follows = root.get("log") == "true"
    side = _integer(attack.get("side", ""), "side")
    return Params(ident, measures, side, begin == "true", root.get("resume"), log_follows)


def _move(ident: str, root: Element) -> Move:
    values = tuple([_integer(_text(each), "<type>") for each in _children(root, "type")])
    ms = root.get("ms")
    thought = None if ms is None or not _INTEGER.fullmatch(ms) else int(ms)
    return Move(ident, values, root.get("time"), root.get("name"), thought)


def _log(ident: str, root: Element) -> Log:
    entries = tuple(
        _move(NO_ID, each)
        if _tag(each) == "move"
        else LoggedError(each.get("name", ""), _text(each))
        for each in _children(root, "move", "error")
    )
    begin, winner = _optional(root, "begin"), _optional(root, "winner")
    return Log(ident, entries, _names(root), _map(root), begin, winner)


_READERS: dict[str, Callable[[str, Element], Message]] = {
    "hello": _hello,
    "confirmation": _confirmation,
    "params": _params,
    "move": _move,
    "game-over": lambda ident, root: GameOver(ident, _optional(root, "name"), root.get("reason")),
    "games": lambda ident, root: Games(ident, _names(root)),
    "game": lambda ident, root: Pick(ident, _required(root, "name")),
    "log": _log,
}


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _children(root: Element, *tags: str) -> list[Element]:
    return [child for child in root if _tag(child) in tags]


def _child(root: Element, tag: str) -> Element | None:
    return next(iter(_children(root, tag)), None)


def _text(element: Element) -> str:
    text = element.text or ""
    if len(element):
        text += "".join(child.tail or "" for child in element)
    return text.strip(WHITESPACE)


def _optional(root: Element, tag: str) -> str | None:
    child = _child(root, tag)
    return None if child is None else _text(child)


def _required(root: Element, tag: str) -> str:
    if (text := _optional(root, tag)) is None:
        raise _Wrong(f"<{tag}> is missing.")
    return text


def _names(root: Element) -> tuple[str, ...]:
    return tuple(map(_text, _children(root, "name")))


def _map(root: Element) -> dict[str, int] | None:
    if (element := _child(root, "map")) is None:
        return None
    measures = ((str(name), str(value).strip(WHITESPACE)) for name, value in element.items())
    return {name: int(value) for name, value in measures if _INTEGER.fullmatch(value)}


def _integer(text: str, what: str) -> int:
    if not _INTEGER.fullmatch(text.strip(WHITESPACE)):
        raise _Wrong(f"{what} must hold a whole number, not {text[:40]!r}.")
    return int(text)
