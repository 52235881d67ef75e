"""The data folder, and the SQLite database in it."""

import fcntl
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction

DATABASE = "gameserver.db"
LOCK = "daemon.lock"

_DIALECT = sql.Dialect("INTEGER PRIMARY KEY AUTOINCREMENT", " WITHOUT ROWID", "")
_CHECK_IN_FULL = 16 * 1024 * 1024


class DataFolder:
    error = sqlite3.Error

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        self.database = path / DATABASE
        self._is_locked = False

    def claim(self) -> None:
        """Lock the folder for this process and its forks, and see that it holds a sound store."""
        make_private_folder(self.path)
        with self._explained():
            self._lock()
            if not self.database.exists():
                self._create()
            self.database.chmod(0o600)  # a restored copy may not be
        self.check()
        self.upgrade()
        with self._reading() as db:  # what the daemon needs first
            sql.list_matches(db, limit=1)
            for _ in sql.load_running(db):
                pass

    def check(self) -> None:
        """Reads all of a small store."""
        with self._reading() as db:
            sql.stored_format(db, str(self.database))
            if self.database.stat().st_size <= _CHECK_IN_FULL:
                ((verdict,),) = db.execute("PRAGMA quick_check(1)").fetchall()
                if verdict != "ok":
                    raise ValueError(verdict)

    def upgrade(self) -> None:
        with self._reading() as db:
            if sql.stored_format(db, str(self.database)) == sql.FORMAT:
                return
        with self._explained():
            self._lock()
            with closing(self.connect()) as db:
                transaction(db, sql.upgrade, _DIALECT)

    def connect(self) -> sqlite3.Connection:
        return _connect(self.database)

    def back_up(self, target: Path) -> None:
        if target.exists():
            raise ConfigError(f"{target} exists already, and is left as it is")
        try:
            with _drafted(target) as copy, closing(self.connect()) as db:
                db.backup(copy)
        except (OSError, sqlite3.Error) as error:
            raise ConfigError(f"cannot write {target}: {error}") from None

    def _lock(self) -> None:
        if not self._is_locked:
            lock = os.open(self.path / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._is_locked = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            raise ConfigError(f"another daemon is using the data folder {self.path}") from None
        except OSError as error:
            raise ConfigError(f"cannot use the data folder {self.path}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise ConfigError(f"cannot write {self.database}: {error}") from None

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        if not self.database.exists():
            raise ConfigError(f"there is no store in {self.path}")
        try:
            with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as db:
                yield db
        except (sqlite3.Error, ValueError) as error:
            cause = " ".join(str(error).split())[:150]
            raise ConfigError(f"{self.database} is damaged or is not ours: {cause}") from None

    def _create(self) -> None:
        with _drafted(self.database) as db:
            create_schema(db)
            db.execute("PRAGMA journal_mode = WAL")


def make_private_folder(path: Path) -> None:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot use the data folder {path}: {error.strerror}") from None


@contextmanager
def _drafted(path: Path) -> Iterator[sqlite3.Connection]:
    """Build a database under another name, so that a crash cannot leave half of one."""
    handle, name = tempfile.mkstemp(".draft", f"{path.name}.", path.parent)
    os.close(handle)  # it is private to its owner, and SQLite gives its side files the same mode
    draft = Path(name)
    try:
        with closing(_connect(draft)) as db:
            yield db
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def create_schema(db: sqlite3.Connection) -> None:
    transaction(db, sql.create, _DIALECT)


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=256)
    db.execute("PRAGMA synchronous = FULL")  # this also opens the files
    db.execute("PRAGMA temp_store = MEMORY")  # or a long INSERT opens a file, to be able to undo
    return db
