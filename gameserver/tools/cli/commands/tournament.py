"""`gameserver tournament`: from a file of bots to standings and replays."""

from pathlib import Path

import click

from gameserver.framework.settings import ConfigError
from gameserver.server.engines.supervisor import HOST
from gameserver.tools.contests.console import TournamentConsole
from gameserver.tools.contests.terms import read_terms


@click.command()
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="Where the results go.")
@click.option("--host", default=HOST, show_default=True, help="Where the web viewer listens.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Its port.  [default: a free one]"
)
@click.option("--serve", is_flag=True, help="Keep the viewer up after the last game.")
@click.option("--again", multiple=True, metavar="NAME", help="Play this bot's games again.")
@click.option("--keep", multiple=True, metavar="NAME", help="Keep this changed bot's results.")
def tournament(
    file: Path,
    out: Path,
    host: str,
    port: int,
    serve: bool,
    again: tuple[str, ...],
    keep: tuple[str, ...],
) -> None:
    """Play the tournament that the TOML FILE describes. It needs no daemon.

    Run again with the same --out, it plays only what is missing. Each bot runs in a sandbox, which
    needs bubblewrap.

    \b
        game = "paper_soccer"
        games_per_pair = 4
        move_time = 1
    \b
        [[bot]]
        name = "alpha"
        folder = "alpha"
    \b
        [[bot]]
        name = "searcher"
        command = "gameserver searcher --stdio"
    """
    if missing := TournamentConsole(read_terms(file), out, (host, port)).run(serve, again, keep):
        raise ConfigError(
            f"The standings lack {missing} of the games. Run this again to play them."
        )
