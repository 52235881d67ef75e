"""The store, as the tools reach it: directly, whether or not a daemon is running."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from gameserver.framework.config import data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sqlite import DataFolder

F = TypeVar("F", bound=Callable[..., Any])


def store_options(command: F) -> F:
    """Adds `config` and `data`, which mean what they do to the daemon."""
    config = click.option("--config", type=Path, help="The daemon's configuration file.")
    data = click.option("--data", type=Path, help="The data folder.  [default: gameserver-data]")
    return config(data(command))


@contextmanager
def open_store(config: Path | None, data: Path | None) -> Iterator[Connection]:
    folder = DataFolder(data_path(read_config(config), data))
    folder.check()
    try:
        with closing(folder.connect()) as db:
            yield db
    except sqlite3.Error as error:
        raise ConfigError(f"{folder.database}: {error}") from None
