"""The data folder, and the SQLite database in it."""

import fcntl
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import side_files, sql
from gameserver.framework.storage.database import (
    Connection,
    Damaged,
    StorageError,
    Unstorable,
    transaction,
)
from gameserver.framework.storage.sql import rooms

DATABASE = "gameserver.db"
LOCK = "daemon.lock"

_DIALECT = sql.Dialect("INTEGER PRIMARY KEY AUTOINCREMENT", " WITHOUT ROWID", "")
_OLDEST_SQLITE = 3, 35  # the first with RETURNING
_CHECK_IN_FULL = 16 * 1024 * 1024
_LOG_SIZE = 8 * 1024 * 1024
_BUSY_MS, _TIDYING_MS, _SCRUBBING_MS = 5000, 40, 60_000
_KINDS: dict[int, type[StorageError]] = {
    sqlite3.SQLITE_CORRUPT: Damaged,
    sqlite3.SQLITE_NOTADB: Damaged,
    sqlite3.SQLITE_TOOBIG: Unstorable,
    sqlite3.SQLITE_CONSTRAINT: Unstorable,
    sqlite3.SQLITE_MISMATCH: Unstorable,
}


class DataFolder:
    error = sqlite3.Error

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = str(path)
        self.database = path / DATABASE
        self._is_locked = False

    def kind_of(self, error: Exception) -> type[StorageError]:
        return _KINDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, StorageError)

    def claim(self) -> None:
        """Lock the folder for this process and its forks, and see that it holds a sound store."""
        _check_version()
        make_private_folder(self.path)
        with self._explained():
            self._lock()
            side_files.require_own(self.database)
            side_files.unmark(self.database)
            if not self.database.exists():
                self._create()
            self.database.chmod(0o600)  # a restored copy may not be
        self.check()
        self.upgrade()
        with self._explained(), closing(self.connect()) as writer:
            ((mode,),) = writer.execute("PRAGMA journal_mode = WAL").fetchall()
            side_files.mark(self.database, writer)
        if mode != "wal":
            raise ConfigError(f"SQLite cannot keep its log in {self.path}: use a local disk")
        with self._reading() as db:  # what the daemon needs first
            sql.list_matches(db, limit=1)
            for _ in rooms.load_owned(db, 0):
                pass

    def check(self) -> None:
        """Reads all of a small store."""
        _check_version()
        with self._explained():
            side_files.require_own(self.database)
        with self._reading() as db:
            sql.stored_format(db, str(self.database))
            if self.database.stat().st_size <= _CHECK_IN_FULL:
                _require_sound(db)

    def upgrade(self) -> None:
        with self._reading() as db:
            if sql.stored_format(db, str(self.database)) == sql.FORMAT:
                return
        with self._explained():
            self._lock()
            with closing(self.connect()) as db:
                transaction(db, sql.upgrade, _DIALECT)

    def connect(self, read_only: bool = False) -> sqlite3.Connection:
        db = _connect(self.database)
        db.execute(f"PRAGMA query_only = {read_only}")
        return db

    def tidy(self, db: Connection) -> None:
        """While readers follow each other closely, the log never starts over by itself."""
        with suppress(FileNotFoundError):
            if Path(f"{self.database}-wal").stat().st_size > _LOG_SIZE:
                _empty_log(db, _TIDYING_MS)

    def scrub(self) -> None:
        """`secure_delete` misses the copies that are left where rows were moved between pages."""
        with self._explained(), closing(self.connect()) as db:
            db.execute("PRAGMA temp_store = FILE")
            db.execute("VACUUM")
            if not _empty_log(db, _SCRUBBING_MS):
                raise ConfigError(f"a reader keeps old pages in {self.database}-wal for now")

    def back_up(self, target: Path) -> None:
        """The copy holds nothing that was deleted, and is checked before it gets its name."""
        if target.exists():
            raise ConfigError(f"{target} exists already, and is left as it is")
        try:
            with _drafted(target) as draft, closing(self.connect()) as db:
                db.execute("VACUUM INTO ?", [str(draft.absolute())])
                with closing(_connect(draft)) as copy:
                    _require_sound(copy)
        except (OSError, ValueError, sqlite3.Error) as error:
            cause = " ".join(str(error).split())[:150]
            if isinstance(error, ValueError) or self.kind_of(error) is Damaged:
                raise ConfigError(
                    f"{self.database} is damaged, so no copy was made: {cause}"
                ) from None
            raise ConfigError(f"cannot write {target}: {cause}") from None

    def restore(self, backup: Path) -> Path | None:
        """Gives the folder that keeps the store that was here, if there was one."""
        _check_version()
        if not backup.is_file():
            raise ConfigError(f"{backup}: there is no such file")
        make_private_folder(self.path)
        with self._explained():
            self._lock()
            with _drafted(self.database) as draft:
                _copy_checked(backup, draft)
                if os.geteuid() == 0:  # or the daemon's own user could not open them
                    for path in draft, self.path / LOCK:
                        os.chown(path, self.path.stat().st_uid, -1, follow_symlinks=False)
                _sync(draft)  # which may fail or take long, so the old store is still in place
                return side_files.move_away(self.database)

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
        with _drafted(self.database) as draft, closing(_connect(draft)) as db:
            create_schema(db)


def _copy_checked(backup: Path, target: Path) -> None:
    side_files.require_own(backup)
    try:
        with closing(sqlite3.connect(f"{backup.absolute().as_uri()}?mode=ro", uri=True)) as db:
            sql.stored_format(db, str(backup))
            _require_sound(db)
            db.execute("VACUUM INTO ?", [str(target.absolute())])
    except (sqlite3.Error, ValueError) as error:
        cause = " ".join(str(error).split())[:150]
        raise ConfigError(f"{backup} cannot be restored, so nothing was changed: {cause}") from None


def _check_version() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise ConfigError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and {needed} or later is needed"
        )


def _empty_log(db: Connection, patience_ms: int) -> bool:
    db.execute(f"PRAGMA busy_timeout = {patience_ms}")
    try:
        ((is_busy, *_),) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        db.execute(f"PRAGMA busy_timeout = {_BUSY_MS}")
    return not is_busy


def _require_sound(db: sqlite3.Connection) -> None:
    ((verdict,),) = db.execute("PRAGMA integrity_check(1)").fetchall()
    if verdict != "ok":
        raise ValueError(verdict)


def make_private_folder(path: Path) -> None:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot use the data folder {path}: {error.strerror}") from None


@contextmanager
def _drafted(path: Path) -> Iterator[Path]:
    """Build a database under another name, so that a crash cannot leave half of one."""
    handle, name = tempfile.mkstemp(".draft", f"{path.name}.", path.parent)
    os.close(handle)  # it is private to its owner, and SQLite gives its side files the same mode
    draft = Path(name)
    try:
        yield draft
        _sync(draft)
        draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file)


def create_schema(db: sqlite3.Connection) -> None:
    transaction(db, sql.create, _DIALECT)


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=256)
    db.execute("PRAGMA synchronous = FULL")  # this also opens the files
    db.execute("PRAGMA fullfsync = ON")  # on macOS, nothing less reaches the disk
    db.execute("PRAGMA secure_delete = ON")
    db.execute(f"PRAGMA journal_size_limit = {_LOG_SIZE}")
    db.execute("PRAGMA temp_store = MEMORY")  # or a long INSERT opens a file, to be able to undo
    return db
