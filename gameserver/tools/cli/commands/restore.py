"""`gameserver restore`: puts a backup in the place of the store."""

from pathlib import Path

import click

from gameserver.framework.config import choose_store, data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.cli.store import store_options


@click.command()
@click.argument("file", type=Path)
@store_options
def restore(file: Path, config: Path | None, data: Path | None) -> None:
    """Check the backup FILE, and make it the store. Stop the daemon first.

    The store that it replaces is kept, in a new folder inside the data folder.
    """
    settings = read_config(config)
    store = choose_store(settings, data_path(settings, data))
    if not isinstance(store, DataFolder):
        raise ConfigError(f"the store is in {store.name}: restore it with pg_restore")
    kept = store.restore(file)
    click.echo(f"Restored {file} into {store.name}.")
    if kept:
        click.echo(f"The store that was there is kept in {kept}.")
