"""Plays a file's moves by the rules, to see that they are legal and give the stated result."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Arrived, Entry, Faulted, Opening
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.rules.referee import Referee
from gameserver.server.replays.narration import Narration, narrated
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import own_rules, why_no_replay
from gameserver.server.replays.timeline import spell

RuleBook = Callable[[str], Rules | None]


class BadFile(Exception):
    """The message is one line, and names the line or the move."""


def check(record: Record, lines: Sequence[int], rules: Rules | None) -> Record:
    """The record as the rules judge it, if there are any. `lines` has each entry's in the file."""
    _check_seats(record)
    rules = rules and own_rules(record, rules)
    if rules and record.opening is None and record.outcome is None and not record.is_revised:
        record = replace(record, opening=_knowable_opening(record, rules))
    if why_no_replay(record, rules):
        return record
    assert rules is not None
    assert record.opening is not None
    try:
        referee = Referee.replay(rules, record.opening)
    except (IllegalMove, RuleError):
        raise BadFile("Line 1: the opening position or its options do not fit the rules.") from None
    numbered = zip(lines, record.entries, strict=True)
    narration: Narration = {}
    entries = Packed.of(narrated(play_through(referee, numbered), referee, narration))
    record = replace(record, entries=entries, narration=narration)
    check_result(record, ruled := referee.position.outcome)
    if ruled and record.outcome and record.status == "finished":
        return replace(record, outcome=replace(ruled, note=record.outcome.note))
    return record


def play_through(referee: Referee, numbered: Iterable[tuple[int, Entry]]) -> Iterator[Entry]:
    move = 1
    for line, entry in numbered:
        with blaming(f"Line {line}, move {move}", entry):
            if isinstance(entry, Acted):
                entry = referee.play(entry.seat, entry.actions, at=entry.at, ms=entry.ms)
                move += entry.ends_turn
            elif referee.position.outcome is not None and not isinstance(entry, Faulted):
                raise IllegalMove("The match is over.")
            else:
                referee.apply(entry)
        yield entry


def check_result(record: Record, ruled: Outcome | None) -> None:
    """An abort comes from outside the rules, so it can follow any moves."""
    stated = record.outcome
    if record.status == "aborted" or stated == ruled:
        return
    if ruled is None:
        raise BadFile(f"The moves stop short of the stated result: {record.verdict}.")
    if stated is None or _result_of(stated, stated) != _result_of(ruled, stated):
        said, found = _result(record), _result(replace(record, outcome=ruled))
        if said == found:
            said, found = _in_detail(stated, record.names), _in_detail(ruled, record.names)
        raise BadFile(f"The file says {said}, but its moves give {found}.")


def _result_of(outcome: Outcome, stated: Outcome) -> object:
    """A file need not state each seat's result."""
    return outcome.reason, outcome.winner, outcome.scores, stated.results and outcome.results


@contextmanager
def blaming(where: str, entry: Entry | None = None) -> Iterator[None]:
    try:
        yield
    except IllegalMove as refusal:
        actions = entry.actions[refusal.step :][:1] if isinstance(entry, Acted) else ()
        what = f" ({spell(*actions)})" if actions else ""
        raise BadFile(f"{where}{what} is illegal: {refusal.reason}") from None
    except RuleError as error:
        cause = re.sub(r"^/[^:]*/", "", str(error))[:300]  # a visitor is not told our folders
        raise BadFile(f"{where} makes the rules fail at {cause}") from None


def _result(record: Record) -> str:
    outcome = record.outcome
    facts = ", ".join(map(str, (outcome.reason, *(outcome.scores or ())))) if outcome else ""
    return f'"{record.verdict}"' + (f" [{facts}]" if facts else "")


def _in_detail(outcome: Outcome | None, names: Sequence[str]) -> str:
    """For two results that differ where their words do not."""
    assert outcome is not None
    winner = "nobody" if outcome.winner is None else f'"{names[outcome.winner]}"'
    seat = "" if outcome.winner is None else f" (seat {outcome.winner})"
    return f"{winner}{seat} as the winner, with the results [{', '.join(outcome.results)}]"


def _check_seats(record: Record) -> None:
    everyone = range(len(record.players))
    if record.outcome and record.outcome.winner not in (None, *everyone):
        raise BadFile(f"The result: no player has seat {record.outcome.winner}.")
    for each in (record.outcome.results, record.outcome.scores) if record.outcome else ():
        if each and len(each) != len(everyone):
            raise BadFile(f"The result is for {len(each)} seats, and there are {len(everyone)}.")
    if (opening := record.opening) and not (
        opening.seat_count == _seats_at_start(record)
        and {*opening.on_turn} <= {*opening.playing} <= {*everyone[: opening.seat_count]}
    ):
        raise BadFile("The opening position's seats do not fit the list of players.")


def _seats_at_start(record: Record) -> int:
    first = next(Packed.of(record.entries).of_kind("arrived"), None)
    return first.seat if isinstance(first, Arrived) else len(record.players)


def _knowable_opening(record: Record, rules: Rules) -> Opening | None:
    """The opening of a match saved while it ran, if that follows from its options alone."""
    if (
        rules.has_secrets
        or rules.waits
        or rules.is_realtime
        or _seats_at_start(record) not in rules.players
    ):
        return None
    try:
        options = guard.run(type(rules.default_options).model_validate, record.options)
        referee = Referee.start(rules, options, "", _seats_at_start(record))
        opening = referee.opening()
    except (IllegalMove, RuleError):
        return None
    with suppress(IllegalMove, RuleError):  # `check` will name the move, unless chance is to blame
        for entry in record.entries:
            referee.apply(entry)
    return None if referee.position.used_chance else opening
