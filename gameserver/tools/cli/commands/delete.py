"""`gameserver delete`: removes a match, an account or the ratings from the store."""

from pathlib import Path

import click

from gameserver.framework.lobby.erasing import delete_account
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.text import printable, storable
from gameserver.observers.ratings import start_over
from gameserver.tools.cli.store import find_store, open_store, store_options


@click.group()
def delete() -> None:
    """Delete a match, an account or the ratings for good, while the daemon runs or not."""


@delete.command()
@click.argument("match_id", metavar="ID")
@store_options
def match(match_id: str, config: Path | None, data: Path | None) -> None:
    """Delete a match that is over, with its whole history."""
    with open_store(config, data) as db:
        found = sql.find_match(db, match_id)
        if found is None:
            raise ConfigError(f"There is no match {match_id}.")
        if found.outcome is None:
            raise ConfigError("That match is running. End it with `gameserver room close`.")
        transaction(db, sql.delete_matches, [found.id])
    click.echo(f"Deleted match {found.id}.")


@delete.command()
@click.argument("name")
@store_options
def account(name: str, config: Path | None, data: Path | None) -> None:
    """Delete an account, and end its sessions. Its matches stay, without its name."""
    with open_store(config, data) as db:
        found = sql.find_account(db, storable(name, 255))
        if found is None:
            raise ConfigError(f"There is no account {name}.")
        transaction(db, delete_account, found[0].id)
    click.echo(f"Deleted the account {printable(found[0].name)}.")
    find_store(config, data).scrub()


@delete.command()
@store_options
def ratings(config: Path | None, data: Path | None) -> None:
    """Delete the ratings. The daemon works them out again from the matches that are stored."""
    with open_store(config, data) as db:
        transaction(db, start_over)
    click.echo("Deleted the ratings.")
