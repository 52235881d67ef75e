"""`gameserver check`: looks for faults in a rule module."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click
from pydantic_core import from_json

from gameserver.framework.loading import rules_in_file
from gameserver.framework.tables import validate
from gameserver.tools.authoring import check as checking
from gameserver.tools.authoring.moves import STEPS


def _option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("give KEY=VALUE, as in size=9")
    try:
        return key, from_json(value)
    except ValueError:
        return key, value


@click.command(context_settings={"show_default": True})
@click.argument("file", type=Path)
@click.option(
    "--matches",
    type=click.IntRange(1),
    show_default=f"{checking.MATCHES}, or as many as fit into {checking.SECONDS} s",
    help="How many to play. They take each number of players in turn.",
)
@click.option(
    "--steps",
    type=click.IntRange(1),
    default=STEPS,
    help="A position that this many random steps never finish counts as endless.",
)
@click.option("--allow-endless", is_flag=True, help="For a game that random play cannot finish.")
@click.option("--seed", default=0, help="The first match's seed.")
@click.option(
    "--option",
    "given",
    type=_option,
    multiple=True,
    metavar="KEY=VALUE",
    help="Set one of the game's options.",
)
def check(
    file: Path, given: tuple[tuple[str, object], ...], matches: int | None, **limits: Any
) -> None:
    """Play random matches of the games in FILE, and show the shortest way to any fault.

    Each version of a game is checked.
    """
    has_failed = False
    games = rules_in_file(file)
    for rules in [each for newest in games.values() for each in newest.versions]:
        newest, options, values = games[rules.name], rules.default_options, dict(given)
        if rules is not newest:  # it may lack options that were added later
            values = {key: it for key, it in values.items() if key in type(options).model_fields}
        if values:
            options = validate(type(options), values, Path.cwd(), f"{rules.name}: --option")
        with click.progressbar(
            length=matches or checking.MATCHES, file=sys.stderr, hidden=not sys.stderr.isatty()
        ) as bar:
            progress = partial(bar.update, 1)
            report = checking.check(rules, options, matches=matches, progress=progress, **limits)
        report.shows_version = bool(newest.older)
        click.echo(report)
        has_failed |= report.finding is not None
    if has_failed:
        raise SystemExit(1)
