"""Keeps a SQLite database from being mixed with the log that another one left behind.

SQLite applies whichever log has the database's name. So each start writes a new number into the
database and into a file beside the log, and a log is used only where the two agree.
"""

import secrets
import sqlite3
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from gameserver.framework.settings import ConfigError

_LOG, _MARK = "{}-wal", "id-of-{}"
_FILES = "{}", _LOG, "{}-shm", "{}-journal", _MARK
# In the header, as https://sqlite.org/fileformat.html has it.
_WRITE_VERSION, _USER_VERSION = slice(18, 19), slice(60, 64)
_IN_WAL_MODE = b"\2"


def require_own(database: Path) -> None:
    """Call it with no connection open: closing a file drops this process's locks on it."""
    log = _beside(database, _LOG)
    with suppress(FileNotFoundError):
        if log.stat().st_size and not _is_log_of(database):
            raise ConfigError(
                f"{log} was left by another store than {database.name}, as when a backup is copied"
                " into place. Nothing was changed. Use `gameserver restore BACKUP`"
            )


def _is_log_of(database: Path) -> bool:
    if not database.exists():
        return False
    with database.open("rb") as file:
        header = file.read(_USER_VERSION.stop)
    if header[_WRITE_VERSION] != _IN_WAL_MODE:  # as a backup is not
        return False
    try:
        marked = _beside(database, _MARK).read_bytes()
    except FileNotFoundError:  # an earlier release's, or a start was cut short
        return True
    return marked in (b"", header[_USER_VERSION].hex().encode())


def unmark(database: Path) -> None:
    """Before the first write of a start, since the database may be another than the last time."""
    _beside(database, _MARK).unlink(missing_ok=True)


def mark(database: Path, db: sqlite3.Connection) -> None:
    number = secrets.randbits(31)
    db.execute(f"PRAGMA user_version = {number}")
    ((is_busy, *_),) = db.execute("PRAGMA wal_checkpoint(FULL)").fetchall()
    if not is_busy:  # or a reader has kept the number from reaching the database's own file
        (file := _beside(database, _MARK)).touch(0o600)
        file.write_text(f"{number:08x}")


def move_away(database: Path) -> Path | None:
    """Into a new folder beside it. Cut short, this leaves a log that `require_own` refuses."""
    files = [file for name in _FILES if (file := _beside(database, name)).exists()]
    if not files:
        return None
    folder = Path(tempfile.mkdtemp("", time.strftime("replaced-%Y%m%d-%H%M%S-"), database.parent))
    for file in files:
        file.rename(folder / file.name)
    return folder


def _beside(database: Path, name: str) -> Path:
    return database.with_name(name.format(database.name))
