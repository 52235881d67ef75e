"""`gameserver preflight`: what a start would do, without doing it."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from rich.console import Console
from rich.progress import track

from gameserver.framework.config import Plan, choose_store, make_plan
from gameserver.framework.lobby.review import in_words
from gameserver.framework.rules.guard import Watchdog
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection, Store, transaction
from gameserver.framework.storage.sql import suspensions
from gameserver.framework.storage.sqlite import DATABASE, DataFolder
from gameserver.framework.text import printable
from gameserver.server.daemon.preflight import Forecast, verdicts
from gameserver.server.daemon.service import check_plan
from gameserver.tools.cli.store import store_options

_TOLD_EVERY = 10_000


@click.command()
@store_options
@click.option("--game", "games", type=Path, multiple=True, help="A rule module, as for the daemon.")
def preflight(config: Path | None, data: Path | None, games: tuple[Path, ...]) -> None:
    """Say what a start with this configuration and these rules would do to running matches.

    It changes nothing, and is safe beside a running daemon. It exits with 1 if the start would
    fail, or would suspend a match.
    """
    plan = make_plan(config, data, None, games)
    check_plan(plan)
    forecast, store = Forecast(), choose_store(plan.file, plan.data)
    if not isinstance(store, DataFolder) or store.database.exists():
        try:
            with _in_todays_format(store) as db:
                _survey(db, plan, forecast)
        except store.error as error:
            raise ConfigError(f"the store failed: {error}") from None
    _report(forecast)
    if forecast.suspended or forecast.unreadable:
        sys.exit(1)


@contextmanager
def _in_todays_format(store: Store) -> Iterator[Connection]:
    store.check()
    with closing(store.connect(read_only=True)) as db:
        if (found := sql.stored_format(db, store.name)) == sql.FORMAT:
            yield db
            return
    if not isinstance(store, DataFolder):
        raise ConfigError(
            f"the start would upgrade the store from format {found}. Until then, its"
            " matches cannot be checked"
        )
    click.echo(f"The start would upgrade the store from format {found}. This checks a copy.")
    with TemporaryDirectory() as folder:
        store.back_up(Path(folder, DATABASE))
        (copy := DataFolder(Path(folder))).upgrade()
        with closing(copy.connect(read_only=True)) as db:
            yield db


def _survey(db: Connection, plan: Plan, forecast: Forecast) -> None:
    rooms, console = transaction(db, suspensions.in_doubt, ()), Console(stderr=True)
    found, is_logged = verdicts(db, plan.plugins.games, rooms), not console.is_terminal
    shown = track(found, "Checking", len(rooms), console=console, transient=True, disable=is_logged)
    watchdog = Watchdog(plan.file.limits.rule_time)
    watchdog.start()
    try:
        for count, verdict in enumerate(shown, 1):
            forecast.add(verdict)
            if is_logged and count % _TOLD_EVERY == 0:
                click.echo(f"Checked {count:,} of {len(rooms):,} rooms.", err=True)
    finally:
        watchdog.stop()


def _report(forecast: Forecast) -> None:
    click.echo(f"The configuration is sound. {_rooms(forecast.unchanged)} would go on unchanged.")
    for (game, change), count in forecast.changed.items():
        click.echo(printable(f"{_rooms(count)} of {game} would go on: {change}."))
    for (game, reason), count in forecast.suspended.items():
        click.echo(printable(in_words(game, reason, count, "would be")))
        for line in forecast.traces[game, reason]:
            click.echo(f"  {printable(line)}")
    if forecast.unreadable:
        click.echo(f"{_rooms(forecast.unreadable)} cannot be read, and would be closed.")


def _rooms(count: int) -> str:
    return "1 room" if count == 1 else f"{count:,} rooms"
