"""`gameserver migrate`: from a data folder to PostgreSQL."""

from contextlib import closing
from pathlib import Path

import click

from gameserver.framework.config import choose_store, data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.sql.copying import copy_store, count_rows
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.cli.store import store_options


@click.command()
@store_options
def migrate(config: Path | None, data: Path | None) -> None:
    """Copy the data folder's store, whole, into the empty database that the file names.

    Stop the daemon first. The data folder keeps its store, and running matches resume.
    """
    file = read_config(config)
    if file.cluster is None and file.database is None:
        raise ConfigError("Give --config a file with a `database`, or a [cluster] table.")
    folder = DataFolder(data_path(file, data))
    folder.check()
    folder.claim()
    database = choose_store(file, folder.path)
    database.claim()
    try:
        with closing(folder.connect()) as source, closing(database.connect()) as target:
            rows = count_rows(source)
            with click.progressbar(length=sum(rows.values()), label="Copying") as bar:
                transaction(target, copy_store, source, bar.update)
    except (folder.error, database.error) as error:
        raise ConfigError(f"Nothing was copied: {' '.join(str(error).split())}") from None
    click.echo(f"Copied {rows['matches']:,} matches and {rows['accounts']:,} accounts.")
