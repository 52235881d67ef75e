"""Writes the page's match as a test."""

from collections.abc import Sequence
from pathlib import Path
from pprint import pformat
from typing import Any

from gameserver.framework.rules.declaration import Rules
from gameserver.server.replays.colours import seat_names
from gameserver.tools.authoring.match import Match, as_code, is_name
from gameserver.tools.dev.steps import Act, FinishCall, Join, Leave, Setup, Step, Tick, Undo, Wait

_LONGEST_VIEW = 2000


def as_test(
    file: Path, rules: Rules, setup: Setup, steps: Sequence[Step], reached: Match[Any] | None
) -> str:
    """With no position `reached`, the last step fails, and the test shows how."""
    title, count = rules.game.__name__, setup.players or rules.players[0]
    options = f", options={setup.options!r}" if setup.options else ""
    options += f", identities={setup.identities!r}" if setup.identities else ""
    seats = ", ".join(_variable(rules, seat) for seat in range(count)) + "," * (count == 1)
    body = [
        f"match = Match({title}, players={count}, seed={setup.seed}{options})",
        f"{seats} = match.seats",
        *lines_of(rules, count, steps),
        *(_checks(rules, reached) if reached else ()),
    ]
    imports = f"from gameserver.testing import Match\nfrom {file.stem} import {title}"
    if not is_name(file.stem):
        imports = (
            "from importlib import import_module\n\nfrom gameserver.testing import Match\n\n"
            f"{title} = import_module({file.stem!r}).{title}"
        )
    indented = "\n".join(body).replace("\n", "\n    ")
    return f"{imports}\n\n\ndef test_this_match():\n    {indented}\n"


def lines_of(rules: Rules, count: int, steps: Sequence[Step]) -> list[str]:
    """One for each step, in a match that began with `count` players."""
    lines = []
    for step in steps:
        match step:
            case Act():
                lines.append(as_code(_variable(rules, step.seat), step.name, step.args))
            case Wait():
                lines.append(f"match.wait({step.seconds:.12g})")
            case Tick():
                lines.append("match.tick()")
            case Join():
                lines.append(f"{_variable(rules, count)} = match.join()")
                count += 1
            case Leave():
                lines.append(f"match.leave({_variable(rules, step.seat)})")
            case Undo():
                lines.append(f"{_variable(rules, step.seat)}.undo()")
            case FinishCall():
                given = "Exception()" if step.fails else repr(step.result)
                lines.append(f"match.finish_call({given})")
    return lines


def _checks(rules: Rules, match: Match[Any]) -> list[str]:
    if outcome := match.outcome:
        checks = [f"assert match.outcome.results == {outcome.results!r}"]
    else:
        checks = [f"assert match.on_turn == {tuple(map(int, match.on_turn))!r}"]
    for seat in match.on_turn:
        if (question := seat.question) is not None:
            checks.append(f"assert {_variable(rules, seat)}.question.text == {question.text!r}")
    view = pformat(match.view(), width=90, compact=True, sort_dicts=False)
    if len(view) <= _LONGEST_VIEW:
        checks.append(f"assert match.view() == {view}")
    return checks


def _variable(rules: Rules, seat: int) -> str:
    names = seat_names(rules)
    name = names[seat] if 0 <= seat < len(names) else ""
    is_free = name not in ("match", "Match", rules.game.__name__) and names.count(name) == 1
    return name if is_name(name) and is_free else f"seat{seat}"
