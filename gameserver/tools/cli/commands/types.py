"""`gameserver types`: TypeScript for a rule module's games."""

from pathlib import Path
from typing import TextIO

import click

from gameserver.framework.loading import rules_in_file
from gameserver.tools.authoring.typescript import declarations


@click.command()
@click.argument("file", type=Path)
@click.option(
    "-o",
    "--output",
    type=click.File("w", encoding="utf-8"),
    default="-",
    help="Write to this file, such as game.d.ts, and not to standard output.",
)
def types(file: Path, output: TextIO) -> None:
    """Write TypeScript for the views, options and actions of the games in FILE.

    Of several versions of a game, it takes the newest.
    """
    output.write(declarations([*rules_in_file(file).values()]))
