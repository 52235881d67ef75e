"""`gameserver tournament`: from a file of bots to standings and replays."""

from pathlib import Path

import click

from gameserver.framework.settings import ConfigError
from gameserver.tools.contests.console import TournamentConsole
from gameserver.tools.contests.terms import HOST, read_terms


@click.command()
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="Where the results go.")
@click.option("--host", default=HOST, show_default=True, help="Where the web viewer listens.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Its port.  [default: a free one]"
)
@click.option("--serve", is_flag=True, help="Keep the viewer up after the last game.")
def tournament(file: Path, out: Path, host: str, port: int, serve: bool) -> None:
    """Play the tournament that the TOML FILE describes. It needs no daemon.

    Run again with the same --out, it plays only what is missing. Bots are not sandboxed: each can
    do whatever you can.

    \b
        game = "paper_soccer"
        games_per_pair = 4
        move_time = 1
    \b
        [[bot]]
        name = "alpha"
        command = "alpha/bot {host} {port}"
    \b
        [[bot]]
        name = "searcher"
        command = "gameserver searcher --stdio"
    """
    if missing := TournamentConsole(read_terms(file), out, (host, port)).run(serve):
        raise ConfigError(
            f"The standings lack {missing} of the games. Run this again to play them."
        )
