import errno
import os
import shutil
import signal
import sqlite3
from contextlib import ExitStack, closing

import pytest
from click.testing import CliRunner

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.cli import main
from tests.support.daemon import Daemon, listen, run_cli
from tests.support.tables import native_guest


def names(store):
    with closing(sqlite3.connect(store)) as db:
        return sorted(each.name for each in sql.list_accounts(db))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("gameserver.db*")}


def restore(file, data):
    return CliRunner().invoke(main, ["restore", str(file), "--data", str(data)])


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Ada is in `backup.db` and in `copy.db`. Then Bob signs up, and the daemon is killed."""
    daemon = Daemon(tmp_path_factory.mktemp("history"), listen("web"))
    with ExitStack() as stack:
        stack.enter_context(daemon)
        native_guest(stack, daemon, "Ada", password="a long password", create=True)
        DataFolder(daemon.data).back_up(daemon.folder / "backup.db")
        refused = run_cli("restore", daemon.folder / "backup.db", "--data", daemon.data)
        assert "another daemon is using the data folder" in refused.stderr
        daemon.stop()
        shutil.copy(daemon.data / "gameserver.db", daemon.folder / "copy.db")
        native_guest(stack, daemon.start(), "Bob", password="a long password", create=True)
        daemon.stop(signal.SIGKILL)
    return daemon.folder


@pytest.fixture
def crashed(history, tmp_path):
    return shutil.copytree(history / "gameserver-data", tmp_path / "data")


def test_a_crashed_store_opens_with_its_own_log(crashed):
    DataFolder(crashed).claim()
    assert names(crashed / "gameserver.db") == ["Ada", "Bob"]


@pytest.mark.parametrize("copy", ["backup.db", "copy.db", None])
def test_a_store_is_never_mixed_with_the_log_of_another(history, crashed, copy):
    (crashed / "gameserver.db").unlink()
    if copy:
        shutil.copy(history / copy, crashed / "gameserver.db")
    before = contents(crashed)
    for use in DataFolder(crashed).check, DataFolder(crashed).claim:
        with pytest.raises(ConfigError, match=r"left by another store.*gameserver restore"):
            use()
    assert contents(crashed) == before


@pytest.mark.parametrize("copy", ["backup.db", "copy.db"])
def test_restore_keeps_all_that_it_replaces(history, crashed, copy):
    assert "is kept in" in restore(history / copy, crashed).output
    assert names(crashed / "gameserver.db") == ["Ada"]
    assert (crashed / "gameserver.db").stat().st_mode & 0o077 == 0
    (kept,) = crashed.glob("replaced-*/gameserver.db")
    assert restore(kept, crashed.parent / "again").exit_code == 0
    assert names(crashed.parent / "again/gameserver.db") == ["Ada", "Bob"]


def break_an_index(path):
    """`PRAGMA quick_check` does not see this."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA writable_schema = ON")
        wrong = "replace(sql, '(name_key)', '(password)')"
        db.execute(f"UPDATE sqlite_master SET sql = {wrong} WHERE name = 'accounts_by_name'")


def make_newer(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("UPDATE meta SET value = '99' WHERE name = 'format'")


@pytest.mark.parametrize(
    ("harm", "complaint"),
    [
        (break_an_index, "missing from index"),
        (make_newer, "has format 99"),
        (lambda path: path.write_bytes(path.read_bytes()[:8192]), "cannot be restored"),
        (lambda path: path.write_bytes(b""), "cannot be restored"),
        (lambda path: path.unlink(), "no such file"),
    ],
)
def test_a_bad_backup_changes_nothing(history, crashed, tmp_path, harm, complaint):
    harm(backup := shutil.copy(history / "backup.db", tmp_path / "bad.db"))
    before = contents(crashed)
    refused = restore(backup, crashed)
    assert (refused.exit_code, complaint in refused.output) == (1, True), refused.output
    assert contents(crashed) == before


def test_a_copy_that_cannot_reach_the_disk_changes_nothing(history, crashed, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(crashed)
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in restore(history / "backup.db", crashed).output
    assert contents(crashed) == before


def test_a_small_store_with_a_damaged_index_is_refused(history, tmp_path):
    break_an_index(shutil.copy(history / "backup.db", tmp_path / "gameserver.db"))
    with pytest.raises(ConfigError, match="is damaged"):
        DataFolder(tmp_path).claim()
