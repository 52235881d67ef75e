"""`gameserver backup`: a consistent copy of a store that may be in use."""

from pathlib import Path

import click

from gameserver.tools.cli.store import find_store, store_options


@click.command()
@click.argument("file", type=Path)
@store_options
def backup(file: Path, config: Path | None, data: Path | None) -> None:
    """Copy the store to FILE, while the daemon runs or not, and check the copy.

    `gameserver restore` puts it back.
    """
    find_store(config, data).back_up(file)
    click.echo(f"Copied the store to {file}.")
