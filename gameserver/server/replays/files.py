"""The kinds of file that a match can be saved as, and reading either of two back."""

import io
from functools import partial
from typing import BinaryIO

import webencodings

from gameserver.server.replays import jsonl, svg, xml_log
from gameserver.server.replays.checking import BadFile, RuleBook
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay
from gameserver.server.replays.visitors import LONGEST_PARSE

MAX_BYTES = 64 * 1024 * 1024
TOO_LARGE = f"A match's file has {MAX_BYTES // 2**20} MiB at most."
CONTENT_TYPES = {"jsonl": "application/jsonl", "xml": "application/xml", "svg": svg.CONTENT_TYPE}


def read(data: bytes, find_rules: RuleBook, game: str | None = None) -> Record:
    """Read and check a match. `game` is for an XML log that does not name its own."""
    return read_file(io.BytesIO(data), find_rules, game)


def read_file(
    file: BinaryIO, find_rules: RuleBook, game: str | None = None, is_visitors: bool = False
) -> Record:
    if (size := file.seek(0, io.SEEK_END)) > MAX_BYTES:
        raise BadFile(TOO_LARGE)
    file.seek(0)
    pieces, encoding = webencodings.iter_decode(iter(partial(file.read, 65536), b""), "utf-8")
    opener = next(filter(None, map(str.lstrip, pieces)), "")[:1]
    file.seek(0)
    if not opener:
        raise BadFile("The file is empty.")
    if opener == "<" and is_visitors and size > LONGEST_PARSE:
        raise BadFile(f"An XML log that is opened here has {LONGEST_PARSE // 2**20} MiB at most.")
    if opener == "<":
        return xml_log.read(file.read(), find_rules, game, is_visitors)
    if opener != "{":
        raise BadFile("Line 1 begins neither a match in JSON Lines nor an XML log.")
    text = io.TextIOWrapper(file, "utf-8-sig" if encoding.name == "utf-8" else "utf-16")
    try:
        return jsonl.read(text, find_rules, is_visitors)
    except UnicodeDecodeError as error:
        unread = len(error.object) - error.start
        before = file.tell() - unread
        file.seek(0)
        line = file.read(before).count(b"\n") + 1
        raise BadFile(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None
    finally:
        text.detach()


def write(replay: Replay, kind: str) -> bytes:
    """Raises `BadFile` if the match cannot be saved as that kind."""
    record, rules = replay.record, replay.rules
    if kind == "jsonl":
        return jsonl.write(record)
    if kind == "xml":
        if why := xml_log.why_not(record, rules):
            raise BadFile(why)
        assert rules is not None
        return xml_log.write(record, rules)
    if (drawing := replay.last_drawing()) is None:
        raise BadFile(replay.problem(len(replay.timeline)) or f"{record.game} has no drawing.")
    assert rules is not None
    return svg.render(drawing, record, rules)
