"""`gameserver matches`: the stored matches, with or without a daemon."""

from datetime import datetime
from pathlib import Path

import click

from gameserver.framework.config import read_config
from gameserver.framework.plugins import Plugins
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.records import MatchSummary
from gameserver.framework.text import storable
from gameserver.server.replays import files
from gameserver.server.replays.checking import BadFile
from gameserver.server.replays.record import Record
from gameserver.server.replays.replay import Replay
from gameserver.server.replays.verdicts import verdict
from gameserver.tools.cli.store import open_store, store_options
from gameserver.tools.cli.tables import print_table


@click.command()
@click.argument("match", required=False, metavar="[ID]")
@store_options
@click.option(
    "--player", help="List those with this in a name. In double quotes, it is the whole name."
)
@click.option("--game", help="List those of this game.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@click.option("--before", metavar="ID", help="List those older than this one.")
@click.option("--output", "-o", type=Path, help="Export to this file.  [default: standard output]")
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(files.CONTENT_TYPES)),
    help="[default: by the file's suffix, else jsonl]",
)
@click.option(
    "--rules", "modules", type=Path, multiple=True, help="For xml and svg: a rule module."
)
def matches(
    match: str | None,
    config: Path | None,
    data: Path | None,
    player: str | None,
    game: str | None,
    limit: int,
    before: str | None,
    output: Path | None,
    kind: str | None,
    modules: tuple[Path, ...],
) -> None:
    """List the stored matches, newest first. Given an ID, export that match."""
    if match is None and (output or kind):
        raise click.UsageError("Give the ID of the match to export.")
    with open_store(config, data, read_only=True) as db:
        if match is None:
            older = before and storable(before, 64)
            _list(sql.list_matches(db, limit, older, player=player, game=game, unlisted_too=True))
            return
        stored = transaction(db, sql.load_match, match)
    if stored is None:
        raise ConfigError(f"There is no match {match}.")
    suffix = output.suffix.lower().lstrip(".") if output else ""
    kind = kind or (suffix if suffix in files.CONTENT_TYPES else "jsonl")
    games = {} if kind == "jsonl" else Plugins.load([*read_config(config).games, *modules]).games
    try:
        content = files.write(Replay(Record.stored(stored), games.get(stored.summary.game)), kind)
    except BadFile as error:
        raise ConfigError(str(error)) from None
    if output is None:
        click.echo(content, nl=False)
    else:
        output.write_bytes(content)


def _list(found: list[MatchSummary]) -> None:
    if found:
        print_table(["ID", "Started", "Game", "Players", "Result"], map(_row, found))
    else:
        click.echo("No match was found.")


def _row(match: MatchSummary) -> list[str]:
    names = [seat.name for seat in match.seats]
    started = f"{datetime.fromtimestamp(match.started_at):%Y-%m-%d %H:%M}"
    return [match.id, started, match.game, ", ".join(names), verdict(match.outcome, names)]
