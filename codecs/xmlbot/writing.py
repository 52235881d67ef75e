"""Writes a message as one line of XML."""

import re
from collections.abc import Iterable, Mapping

from gameserver.codecs.xmlbot.messages import (
    TYPES,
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

# Names come from other protocols too, and may hold characters that XML forbids even as references.
_FORBIDDEN = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {c: f"&#{ord(c)};" for c in "\t\n\r\x85\u2028\u2029"}
)


def legal(text: str) -> str:
    return _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", text)


def write(message: Message) -> str:
    extra, content = _parts(message)
    head = f'type="{TYPES[type(message)]}" id="{_escape(message.id)}"'
    return f"<message {head}{extra}>{content}</message>\n"


def _parts(message: Message) -> tuple[str, str]:
    """The attributes after `type` and `id`, and the content."""
    match message:
        case Confirmation(refusal=None):
            return "", "<accepted/>"
        case Confirmation():
            return "", _elements(refused=message.refusal)
        case Move():
            return _move_parts(message)
        case Hello():
            role = f"<mod-type>{message.role}</mod-type>"
            seat = _elements(room=message.room, token=message.token, resume=message.resume)
            return "", role + _elements(name=message.name, game=message.game) + seat
        case Params():
            attack = _attributes(side=message.side, begin=str(message.begin).lower())
            extra = _attributes(resume=message.resume, log="true" if message.log_follows else None)
            return extra, f"{_map(message.map)}<attack{attack}/>"
        case GameOver():
            return _attributes(reason=message.reason), _elements(name=message.winner)
        case Games():
            return "", _names(message.titles)
        case Pick():
            return "", _names([message.title])
        case Log():
            head = _names(message.names) + _map(message.map) + _elements(begin=message.begin)
            entries = "".join(map(_entry, message.entries))
            return "", head + entries + _elements(winner=message.winner)


def _move_parts(move: Move) -> tuple[str, str]:
    content = "".join([f"<type>{value}</type>" for value in move.values])
    is_bare = move.time is None and move.name is None and move.ms is None
    return "" if is_bare else _attributes(time=move.time, name=move.name, ms=move.ms), content


def _entry(entry: Move | LoggedError) -> str:
    if isinstance(entry, LoggedError):
        return f"<error{_attributes(name=entry.name)}>{_escape(entry.text)}</error>"
    return "<move{}>{}</move>".format(*_move_parts(entry))


def _map(measures: Mapping[str, int] | None) -> str:
    return "" if measures is None else f"<map{_attributes(**measures)}/>"


def _names(names: Iterable[str]) -> str:
    return "".join(_elements(name=name) for name in names)


def _elements(**texts: str | None) -> str:
    return "".join([f"<{k}>{_escape(v)}</{k}>" for k, v in texts.items() if v is not None])


def _attributes(**values: str | int | None) -> str:
    return "".join([f' {k}="{_escape(str(v))}"' for k, v in values.items() if v is not None])


def _escape(text: str) -> str:
    return text if text.isalnum() else legal(text).translate(_ESCAPES)
