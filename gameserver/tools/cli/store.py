"""The store, as the tools reach it: directly, whether or not a daemon is running."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from gameserver.framework.config import choose_store, data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import Connection, Store

F = TypeVar("F", bound=Callable[..., Any])


def store_options(command: F) -> F:
    """Adds `config` and `data`, which mean what they do to the daemon."""
    config = click.option("--config", type=Path, help="The daemon's configuration file.")
    data = click.option("--data", type=Path, help="The data folder.  [default: gameserver-data]")
    return config(data(command))


def find_store(config: Path | None, data: Path | None) -> Store:
    file = read_config(config)
    store = choose_store(file, data_path(file, data))
    store.check()
    return store


@contextmanager
def open_store(
    config: Path | None, data: Path | None, read_only: bool = False
) -> Iterator[Connection]:
    store = find_store(config, data)
    store.upgrade()
    try:
        with closing(store.connect(read_only)) as db:
            yield db
    except store.error as error:
        raise ConfigError(f"the store failed: {error}") from None
