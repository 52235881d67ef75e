"""The data folder, and the SQLite database in it."""

import fcntl
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction

DATABASE = "gameserver.db"
LOCK = "daemon.lock"


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / DATABASE

    def claim(self) -> None:
        """Lock the folder for this process and its forks, and see that it holds a sound store."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(_open_private(self.path / LOCK), fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not self.database.exists():
                self._create()
        except BlockingIOError:
            raise ConfigError(f"another daemon is using the data folder {self.path}") from None
        except OSError as error:
            raise ConfigError(f"cannot use the data folder {self.path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise ConfigError(f"cannot create {self.database}: {error}") from None
        self.check()

    def check(self) -> None:
        """Refuse, without writing to it, a store that this release cannot use."""
        if not self.database.exists():
            raise ConfigError(f"there is no store in {self.path}")
        try:
            with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as db:
                version = sql.stored_format(db)
                if version == sql.FORMAT:
                    sql.running_matches(db)
                    sql.list_matches(db, limit=1)
        except (sqlite3.Error, ValueError) as error:
            raise ConfigError(f"{self.database} is damaged or is not ours: {error}") from None
        if version != sql.FORMAT:
            raise ConfigError(
                f"{self.database} has format {version}, and this release reads format"
                f" {sql.FORMAT}: upgrade gameserver"
            )

    def connect(self) -> sqlite3.Connection:
        return _connect(self.database)

    def _create(self) -> None:
        # Built under another name, so that a crash cannot leave half a store.
        draft = self.database.with_suffix(".new")
        draft.unlink(missing_ok=True)
        os.close(_open_private(draft))  # SQLite gives its side files the same mode
        with closing(_connect(draft)) as db:
            create_schema(db)
            db.execute("PRAGMA journal_mode = WAL")
        draft.rename(self.database)


def create_schema(db: sqlite3.Connection) -> None:
    transaction(db, sql.create, "INTEGER PRIMARY KEY AUTOINCREMENT", " WITHOUT ROWID")


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=256)
    db.execute("PRAGMA synchronous = FULL")  # this also opens the files
    return db


def _open_private(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
