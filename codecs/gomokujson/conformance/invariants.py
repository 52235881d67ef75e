"""What must hold of every message that a server sends, in any case."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gameserver.framework.conformance import Broken, Invariants, Such, either, matches, show
from gameserver.framework.conformance.web import WebPeer
from gameserver.protocol import Json

DIGITS = Such("digits in a string", lambda value: isinstance(value, str) and value.isdecimal())
STRING = Such("a string", lambda value: isinstance(value, str))

_NUMBER = Such("a number", lambda value: type(value) is int)
_CELLS = Such("0, 1 and 2 in a string", lambda it: STRING.test(it) and re.fullmatch("[012]*", it))


def _strings(*keys: str) -> dict[str, object]:
    return dict.fromkeys(keys, STRING)


def _array_of(item: object) -> Such:
    return Such(
        f"an array of {show(item)}",
        lambda value: isinstance(value, list) and all(matches(item, each) for each in value),
    )


_WHO = _strings("user", "userId")
_SITTERS = _array_of({**_WHO, "isPrepare": either("true", "false")})
_RECORD = _strings("icon", "user", "userId", "lv", "winningRat", "escapeRate", "warRecord")

# For each action of the original: its rule, and the fields that it must have.
SHAPES: dict[str, tuple[str, object]] = {
    "login": (
        "GJ-2",
        either({"isLogin": "true", **_strings("time", "msg")}, {"isLogin": "false", "msg": STRING}),
    ),
    "error": ("GJ-3", _strings("id", "msg")),
    "toast": ("GJ-3", _strings("id", "msg")),
    "dialog": ("GJ-3", _strings("id", "msg", "ok", "cancel")),
    "Invitation": ("GJ-3", _strings("invitationuser", "invitationUserId")),
    "announcement": ("GJ-9", _strings("msg")),
    "roomList": ("GJ-10", {"list": _array_of(_SITTERS)}),
    "userInfo": ("GJ-11", _RECORD),
    "joinRoom": ("GJ-13", _WHO | _strings("roomId", "roomName")),
    "roomInfo": ("GJ-13", {"userList": _array_of(_WHO)}),
    "refreshRoom": ("GJ-13", {"users": _SITTERS}),
    "exitRoom": ("GJ-14", _WHO),
    "moveOut": ("GJ-15", _WHO | _strings("outUser", "OutUserId")),
    "roomSons": ("GJ-16", {"nums": _NUMBER}),
    "onlineInfo": ("GJ-18", {"nums": DIGITS}),
    "msg": ("GJ-20", _WHO),
    "prepare": ("GJ-21", _WHO),
    "countdown": ("GJ-21", {"roomId": STRING, "second": DIGITS}),
    "drop": ("GJ-22", _WHO | _strings("step", "x", "y")),
    "playUser": ("GJ-22", _WHO),
    "chessEnd": ("GJ-23", _strings("isWin")),
    "chessboard": ("GJ-24", {"info": _CELLS}),
    "refreshLattice": ("GJ-25", {**_strings("x", "y"), "type": _NUMBER}),
    "chessType": ("GJ-26", _strings("type")),
    "userEnd": ("GJ-27", _WHO),
    "userDrop": ("GJ-29", _WHO),
}
# The short userInfo is the original's too, and it has no message for the answer to getRoomName.
_NAMES_ALONE = {"userInfo": ("userName", _RECORD.keys()), "roomInfo": ("roomName", {"userList"})}


class Member(WebPeer):
    name = ""
    winners: set[str] | None = None
    """Who has been told that it won the game. The two players of one game share the set."""


def users_in(value: Json) -> Iterator[tuple[str, str]]:
    """Each name that stands with an id, at any depth."""
    if isinstance(value, dict) and matches(_WHO, value):
        yield value["user"], value["userId"]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from users_in(each)


class GomokuJsonInvariants(Invariants[Member, Json]):
    form = "GJ-3"

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self._last_request: dict[Member, Json] = {}
        self._ids: dict[str, str | None] = {}
        """Of the users who are online."""
        self._drops: Counter[tuple[str, str, str]] = Counter()
        """Those that were sent and not refused."""
        self._texts: set[str] = set()

    def sent(self, peer: Member, message: Json) -> None:
        self._last_request[peer] = message
        match message:
            case {"action": "login2", "userName": str(name)}:
                self._ids.setdefault(name, None)
            case {"action": "drop", "x": x, "y": y}:
                self._drops[peer.name, x, y] += 1
            case {"action": "sendMsg", "msg": str(text)}:
                self._texts |= {text, text.strip()}

    def left(self, peer: Member) -> None:
        self._ids.pop(peer.name, None)

    def received(self, peer: Member, message: Json) -> None:
        if not isinstance(message, dict):
            return
        _check_shape(message)
        self._check_ids(message)
        match message, self._last_request.get(peer):
            case {"action": "error"}, {"action": "drop", "x": x, "y": y}:
                self._drops[peer.name, x, y] -= 1
                del self._last_request[peer]
            case {"action": "drop", "user": name, "x": x, "y": y}, _:
                if name in self._ids and self._drops[name, x, y] < 1:
                    raise Broken("GJ-22", "a drop that this user made, unrefused", show(message))
            case {"action": "msg", "user": name, "msg": str(text)}, _:
                if name in self._ids and self._texts and text not in self._texts:
                    raise Broken("GJ-20", "the text as it was sent", show(message))
            case {"action": "chessboard", "info": cells}, _ if peer.winners is not None:
                if (stones := len(cells) - cells.count("0")) > (drops := self._drops.total()):
                    expected = f"at most {drops} stones, since a refused drop changes nothing"
                    raise Broken("GJ-22", expected, f"a chessboard with {stones}")
            case {"action": "chessEnd", "isWin": "true"}, _ if peer.winners is not None:
                peer.winners.add(peer.name)
                if len(peer.winners) > 1:
                    raise Broken("GJ-23", "one winner", "both players are told that they won")

    def _check_ids(self, message: Json) -> None:
        for name, ident in users_in(message):
            if name in self._ids:
                self._ids[name] = ident
                if others := [n for n, its in self._ids.items() if its == ident and n != name]:
                    actual = f"id {show(ident)} for both {show(others[0])} and {show(name)}"
                    raise Broken("GJ-11", "each user has an id of its own", actual)


def _check_shape(message: Json) -> None:
    """Other actions and further keys are the server's own additions."""
    action = message["action"]
    rule, shape = SHAPES.get(action, ("", {}))
    if action in _NAMES_ALONE:
        name, others = _NAMES_ALONE[action]
        if not message.keys() & others:
            shape = _strings(name)
        elif name in message and isinstance(shape, dict):
            shape = shape | _strings(name)
    if not matches(shape, message):
        if isinstance(shape, dict):
            shape = {key: it for key, it in shape.items() if not matches({key: it}, message)}
        raise Broken(rule, f"{action} with {show(shape)}", show(message))
