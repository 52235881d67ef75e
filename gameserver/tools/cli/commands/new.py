"""`gameserver new`: working files to start from."""

import shlex
from pathlib import Path

import click

from gameserver.tools.authoring.scaffold import write_game
from gameserver.tools.contests.scaffold import bot


@click.group(commands=[bot])
def new() -> None:
    """Write working files to start from."""


@new.command()
@click.argument("name")
@click.option("--into", type=Path, default=".", metavar="FOLDER", help="Where to write them.")
def game(name: str, into: Path) -> None:
    """Write a rule module for a game called NAME, and its test. Nothing is overwritten."""
    rules, test = (shlex.quote(str(path)) for path in write_game(name, into))
    click.echo(
        f"Wrote {rules} and {test}. Now:\n"
        f"  test it   pytest {test}  (after pip install pytest)\n"
        f"  check it  gameserver check {rules}\n"
        f"  host it   twistd -n --pidfile= gameserver --game {rules}\n"
        f"  play it   gameserver bot {rules}, and open http://127.0.0.1:8400"
    )
