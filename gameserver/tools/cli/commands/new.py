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
@click.option("--web", is_flag=True, help="Add a front end, its configuration and a Dockerfile.")
def game(name: str, into: Path, web: bool) -> None:
    """Write a rule module for a game called NAME, and its test. Nothing is overwritten."""
    paths = *write_game(name, into, web), into / "gameserver.toml", into / "site"
    rules, test, config, site = (shlex.quote(str(path)) for path in paths)
    written = f"{rules}, {test}, {config} and {site}/" if web else f"{rules} and {test}"
    hosted = f"--config {config}" if web else f"--game {rules}"
    click.echo(
        f"Wrote {written}. Now:\n"
        f"  try it    gameserver dev {rules}\n"
        f"  test it   pytest {test}  (after pip install pytest)\n"
        f"  check it  gameserver check {rules}\n"
        f"  host it   twistd -n --pidfile= gameserver {hosted}\n"
        f"  play it   gameserver bot {rules}, and open http://127.0.0.1:8400"
    )
    if web:
        click.echo("  ship it   with the Dockerfile and compose.yaml, which use container.toml")
