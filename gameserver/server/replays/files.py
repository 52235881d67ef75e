"""The kinds of file that a match can be saved as, and reading either of two back."""

import webencodings

from gameserver.server.replays import jsonl, svg, xml_log
from gameserver.server.replays.checking import BadFile, RuleBook
from gameserver.server.replays.colours import seat_colours
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay

MAX_BYTES = 64 * 1024 * 1024
TOO_LARGE = f"A match's file has {MAX_BYTES // 2**20} MiB at most."
CONTENT_TYPES = {"jsonl": "application/jsonl", "xml": "application/xml", "svg": svg.CONTENT_TYPE}


def read(data: bytes, find_rules: RuleBook, game: str | None = None) -> Record:
    """Read and check a match. `game` is for an XML log that does not name its own."""
    if len(data) > MAX_BYTES:
        raise BadFile(TOO_LARGE)
    opener = webencodings.decode(data, "utf-8")[0].lstrip()[:1]
    if not opener:
        raise BadFile("The file is empty.")
    if opener == "<":
        return xml_log.read(data, find_rules, game)
    if opener != "{":
        raise BadFile("Line 1 begins neither a match in JSON Lines nor an XML log.")
    try:
        return jsonl.read(webencodings.decode(data, "utf-8", "strict")[0], find_rules)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFile(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None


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
        raise BadFile(
            replay.problem(len(replay.timeline.steps)) or f"{record.game} has no drawing."
        )
    return svg.render(drawing, record, seat_colours(rules))
