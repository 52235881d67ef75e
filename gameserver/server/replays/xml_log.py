"""The XML contest's `log` as a file.

The original knows one game, so ours add the attributes `game`, `options`, `reason`, `ended_ms` and
`lost_ms`, which other readers ignore (XB-11).
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from lxml import etree
from pydantic import TypeAdapter, ValidationError

from gameserver.codecs.xmlbot import reading, writing
from gameserver.codecs.xmlbot.messages import NO_ID, Bad, Log, LoggedError, Move
from gameserver.codecs.xmlbot.notation import Notation, unfinished_turn
from gameserver.codecs.xmlbot.plugin import PROTOCOL
from gameserver.framework.limits import Limits
from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Departed, Entry, Faulted, TimeUp
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.referee import Referee
from gameserver.framework.values import JsonObject
from gameserver.server.replays.checking import BadFile, RuleBook, blaming
from gameserver.server.replays.narration import Narration, narrated
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Contestant, Record
from gameserver.server.replays.replay import why_no_replay
from gameserver.server.replays.verdicts import DROPPING_OUT
from gameserver.server.replays.visitors import without_paths

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
_OPTIONS: TypeAdapter[JsonObject] = TypeAdapter(JsonObject)
_TIME = re.compile(r"\s*(\d{1,6}):(\d{1,2}(?:\.\d{1,6})?)\s*")


def why_not(record: Record, rules: Rules | None) -> str | None:
    """Why this match has no XML log."""
    if rules is not None and (why := PROTOCOL.why_not(rules)):
        return f"The XML log cannot hold {record.game}: {why}."
    return why_no_replay(record, rules)


def write(record: Record, rules: Rules) -> bytes:
    assert record.opening is not None
    with blaming("The opening position"):
        dimensions = guard.run(Referee.replay(rules, record.opening).game.dimensions)
    first, second = (writing.legal(name).strip(reading.WHITESPACE) for name in record.names)
    names = first, second + " (2)" * (first == second)  # the log knows players by name alone
    outcome, history = record.outcome, record.public().entries
    winner = outcome.winner if outcome else None
    log = Notation(rules).log(NO_ID, names, dimensions, history, record.opening.on_turn, winner)
    reason = outcome.reason if outcome else None
    departure = next(Packed.of(record.entries).of_kind("departed"), None)
    text = document(log, record.game, reason, record.options, departure)
    if steps := unfinished_turn(history):
        taken = " ".join(map(str, Notation(rules).values(a for it in steps for a in it.actions)))
        text += f"<!-- A log holds only whole turns. The last began with: {taken} -->\n".encode()
    return text


def document(
    log: Log, game: str | None, reason: str | None, options: JsonObject, last: Entry | None = None
) -> bytes:
    """The log, with a line for each move. `last` is the loser's dropping out, if that ended it."""
    root = etree.fromstring(writing.write(log))
    extras = {"game": game, "options": options and json.dumps(options), "reason": reason}
    if isinstance(last, Departed):
        extras |= {"ended_ms": str(last.at), "lost_ms": str(last.ms or "")}
    root.attrib.update({name: str(value) for name, value in extras.items() if value})
    root.text = "\n"
    for child in root:
        child.tail = "\n"
    return etree.tostring(root, encoding="utf-8") + b"\n"


def read(data: bytes, find_rules: RuleBook, game: str | None, is_visitors: bool) -> Record:
    root, log = _parse(data)
    game = game or root.get("game") or PROTOCOL.game or ""
    if (rules := find_rules(game)) is None:
        raise BadFile(f"A log needs its game's rules, and those of {game[:64]} are not installed.")
    if why := PROTOCOL.why_not(rules):
        raise BadFile(f"The XML log cannot hold {game}: {why}.")
    referee = _set_up(rules, root.get("options"), log.map, is_visitors)
    opening = referee.opening()
    names = _seating(log, min(opening.on_turn))
    narration: Narration = {}
    entries = list(narrated(_entries(root, log, names, referee), referee, narration))
    outcome = _outcome(root, log, names, referee, entries)
    players = tuple(Contestant(name) for name in names)
    version, options = rules.game.version, opening.options
    head = "", game, version, True, players, None, options, opening
    return Record(*head, Packed.of(entries), outcome, narration=narration)


def _parse(data: bytes) -> tuple[etree._Element, Log]:
    try:
        root = etree.fromstring(data, _PARSER)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip()
        raise BadFile(f"Line {error.lineno} is cut short, or is not XML: {cause}.") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise BadFile("A DOCTYPE is not allowed.")
    if etree.QName(root).localname == "svg":
        raise BadFile("This is a picture, which has no moves. Open JSON Lines or an XML log.")
    log = _message(root)
    if isinstance(log, Bad):
        # The reader gives no line, so find the move that it objects to.
        for move in root.iterchildren("{*}move"):
            move.set("type", "move")
            if isinstance(wrong := _message(move), Bad):
                raise BadFile(f"Line {move.sourceline}: {wrong.reason}")
        if root.get("type") == "log":
            raise BadFile(f"Line {root.sourceline}: {log.reason}")
    if not isinstance(log, Log):
        raise BadFile(f'Line {root.sourceline}: expected <message type="log">.')
    return root, log


def _message(element: etree._Element) -> object:
    text = etree.tostring(element, encoding="unicode", with_tail=False)
    return reading.read(text, Limits().nesting)


def _set_up(
    rules: Rules, stated: str | None, measures: Mapping[str, int] | None, is_visitors: bool
) -> Referee:
    """Start the game with the stated options, or with whichever give a board of these measures."""
    model, given = type(rules.default_options), measures or {}
    guesses = [
        json.dumps({name: value for name, value in given.items() if name in model.model_fields}),
        *(json.dumps({name: given.get("width")}) for name in model.model_fields),
    ]
    for options in [stated] if stated else guesses:
        try:
            if is_visitors:
                options = json.dumps(without_paths(rules, _OPTIONS.validate_json(options)))
            referee = Referee.start(rules, guard.run(model.model_validate_json, options), "", 2)
            if given.items() <= guard.run(referee.game.dimensions).items():
                return referee
        except (IllegalMove, RuleError, ValidationError):
            continue
    size = " ".join(f'{name}="{value}"' for name, value in given.items())[:100]
    raise BadFile(f'<map {size}> does not fit {rules.name}. For another game, add game="NAME".')


def _seating(log: Log, starting_seat: int) -> Sequence[str]:
    if len(log.names) != 2 or log.names[0] == log.names[1]:
        raise BadFile("A log needs two <name> elements, which differ.")
    for tag, name in ("begin", log.begin), ("winner", log.winner):
        if name and name not in log.names:
            raise BadFile(f"<{tag}> holds {name[:64]!r}, who is not one of the players.")
    is_in_order = not log.begin or log.names[starting_seat] == log.begin
    return log.names if is_in_order else log.names[::-1]


def _entries(
    root: etree._Element, log: Log, names: Sequence[str], referee: Referee
) -> Iterator[Entry]:
    notation, at, number = Notation(referee.rules), 0, 0
    for element, item in zip(root.iterchildren("{*}move", "{*}error"), log.entries, strict=True):
        if isinstance(item, LoggedError):
            if item.name not in names:
                raise BadFile(f"Line {element.sourceline}: {item.name[:64]!r} is not a player.")
            yield Faulted(at, names.index(item.name), item.text)
            continue
        number += 1
        where = f"Line {element.sourceline}, move {number}"
        before, at = at, max(at, _milliseconds(item, where))
        ms = at - before if item.ms is None else item.ms
        seat = min(referee.position.on_turn, default=0)
        with blaming(where):
            try:
                actions = notation.actions(item.values)
                entry = referee.play(seat, actions, whole_turn=True, at=at, ms=ms)
            except ValueError as error:
                raise IllegalMove(str(error)) from None
            except IllegalMove as refusal:
                step = refusal.step if item.values else None
                raise IllegalMove(notation.blame(item.values, step, refusal.reason)) from None
        if referee.position.used_chance:
            raise BadFile(f"{where}: chance takes part, and a log has no seed. Use JSON Lines.")
        yield entry


def _milliseconds(move: Move, where: str) -> int:
    if move.time is None:
        return 0
    if (time := _TIME.fullmatch(move.time)) is None:
        raise BadFile(f"{where}: the time {move.time[:20]!r} is not like 1:02.50.")
    return round((int(time[1]) * 60 + float(time[2])) * 1000)


def _whole_number(root: etree._Element, attribute: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", text := root.get(attribute, "0")):
        raise BadFile(f"Line {root.sourceline}: {attribute} must be a whole number.")
    return int(text)


def _outcome(
    root: etree._Element, log: Log, names: Sequence[str], referee: Referee, entries: list[Entry]
) -> Outcome | None:
    """The rules' result. Where the moves stop short of one, add the loser's dropping out."""
    ruled, stated = referee.position.outcome, root.get("reason")
    winner = names.index(log.winner) if log.winner else None
    if ruled is not None:
        if winner not in (None, ruled.winner):
            found = "a draw" if ruled.winner is None else f"the win to {names[ruled.winner]}"
            raise BadFile(f"<winner> is {log.winner}, but the moves give {found}.")
        return ruled
    if stated is not None and stated not in list(Reason):
        raise BadFile(f"Line {root.sourceline}: {stated[:20]!r} is no reason for a match to end.")
    reason = Reason(stated or Reason.LEFT)
    if winner is None and stated is None:
        return None
    at = entries[-1].at if entries else 0
    if winner is not None and reason in DROPPING_OUT:
        at = max(at, _whole_number(root, "ended_ms"))
        entries.append(Departed(at, 1 - winner, reason, ms=_whole_number(root, "lost_ms")))
        return Outcome(
            reason, winner, note="" if stated else "or so it seems, since the log gives no cause"
        )
    outcome = Outcome(reason, winner)
    if reason is Reason.TIME_UP:
        entries.append(TimeUp(at))
    elif outcome.status != "aborted":
        raise BadFile(f"The moves stop short of the stated result ({reason}).")
    return outcome
