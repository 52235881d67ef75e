"""What is asked of SQLite and PostgreSQL, and what happens when they cannot give it."""

import sqlite3
from contextlib import closing
from queue import SimpleQueue

import pytest
from click.testing import CliRunner
from twisted.internet.task import Clock

from benchmarks.backends import PgBouncer
from gameserver.framework.rooms import commands, events
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql, sqlite
from gameserver.framework.storage.database import (
    StorageError,
    ThreadedDatabase,
    Unstorable,
    transaction,
    translated,
)
from gameserver.framework.storage.postgres import PostgresStore
from gameserver.framework.storage.records import RoomDeleted, RoomSaved
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.tools.cli import main
from tests.framework.storage.test_sql import ids, store_match
from tests.server.daemon.test_keeping_data import FORMATS
from tests.support.daemon import eventually, listen
from tests.support.needs import program
from tests.support.rig import Disk, Rig, play


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path / "gameserver-data")
    folder.claim()
    return folder


class Threads(Clock):
    """A daemon's readers and writer, on a clock that the test controls."""

    def __init__(self, stack, store):
        super().__init__()
        self.database = stack.enter_context(closing(ThreadedDatabase(self, store)))

    def callFromThread(self, *_):
        pass

    def rows(self, lane, statement):
        found = SimpleQueue()
        getattr(self.database, lane)(lambda db: found.put(db.execute(statement).fetchall()))
        return found.get(timeout=60)


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ConfigError, match=r"3\.35 or later is needed"):
        DataFolder(tmp_path).claim()


def test_a_restored_backup_runs_with_a_log_that_reaches_the_disk(folder, tmp_path):
    with closing(folder.connect()) as db:
        db.execute("VACUUM INTO ?", [str(tmp_path / sqlite.DATABASE)])
    DataFolder(tmp_path).claim()
    with closing(DataFolder(tmp_path).connect()) as db:
        settings = [db.execute(f"PRAGMA {it}").fetchone() for it in ("journal_mode", "fullfsync")]
    assert settings == [("wal",), (1,)]


def test_a_log_that_readers_kept_from_starting_over_is_emptied(folder, stack):
    log, threads = folder.path / f"{sqlite.DATABASE}-wal", Threads(stack, folder)
    with closing(folder.connect()) as db, closing(folder.connect()) as reader:
        reader.execute("BEGIN")
        sql.running_matches(reader)
        db.execute("INSERT INTO meta VALUES ('padding', zeroblob(9000000))")
        assert log.stat().st_size > 9_000_000
        reader.execute("COMMIT")
        threads.advance(1)
        threads.rows("write", "SELECT 'after all earlier work'")
        assert log.stat().st_size == 0


def test_a_deleted_account_is_in_no_file_even_if_sqlite_left_copies(folder, tmp_path):
    with closing(folder.connect()) as db:
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("PRAGMA synchronous = OFF")
        account = sql.add_account(db, "Wilhelmina", "her-hash", 0)
        for number in range(200):
            sql.add_account(db, f"user {number}", "hash" * 20, 0)
            store_match(db, str(number), ["Wilhelmina", "Bo"], accounts=(account.id, None))
        command = ["delete", "account", "Wilhelmina", "--data", str(folder.path)]
        assert CliRunner().invoke(main, command).exit_code == 0
        folder.back_up(folder.path / "backup")
        for path in folder.path.iterdir():
            content = path.read_bytes().lower()
            assert b"helmina" not in content
            assert b"her-hash" not in content


def test_damage_fails_a_backup_and_shows_in_the_health_and_the_log(tmp_path, start_daemon):
    folder = DataFolder(tmp_path / "data")
    folder.path.mkdir()
    with closing(folder.connect()) as db:
        sqlite.create_schema(db)
        store_match(db, "a")
        db.execute("UPDATE matches SET status = 'aborted'")
        db.execute("INSERT INTO meta VALUES ('too large to check at start', zeroblob(17000000))")
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'name_parts'")
    with folder.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    with pytest.raises(ConfigError, match="is damaged, so no copy was made"):
        folder.back_up(tmp_path / "copy")
    assert not list(tmp_path.glob("copy*"))
    daemon = start_daemon(listen("web"), args=["--data", folder.path])
    assert daemon.fetch("/healthz")[0] == 200
    assert daemon.fetch("/api/matches?player=a")[0] >= 500
    status, body = daemon.fetch("/healthz")
    assert (status, b"damaged" in body) == (503, True)
    eventually(lambda: "The store is damaged" in daemon.log)


def test_namesakes_of_an_old_store_keep_their_accounts(tmp_path):
    with closing(sqlite3.connect(tmp_path / sqlite.DATABASE)) as db:
        db.executescript(FORMATS[-1].read_text())
        db.execute("INSERT INTO accounts VALUES (7, 'Ada', 'one', 0), (8, 'ada', 'two', 0)")
        db.commit()
    DataFolder(tmp_path).claim()
    with closing(DataFolder(tmp_path).connect()) as db:
        assert [sql.find_account(db, name)[0].id for name in ("Ada", "ada", "ADA")] == [7, 8, 7]
        assert sql.register(db, {"new": "", "aDa": ""}, 0) == []
        assert sql.list_matches(db, 9, player="TÕN")


class ChoosyDisk(Disk):
    """It takes no move at x = 13."""

    def _commit(self, work, args):
        if '"x":13' in str(args):
            raise Unstorable("no thirteen")
        return super()._commit(work, args)


def test_a_record_that_can_never_be_stored_costs_its_own_match_only():
    rig = Rig(disk=ChoosyDisk())
    tables = [rig.seated("gomoku") for _ in range(5)]
    matches = [black.room.match.id for black, _ in tables]
    for (black, _), x in zip(tables, [1, 2, 13, 4, 5], strict=True):
        rig.core.router.submit(black.connection, play("place", x=x, y=0), lambda _: None)
    rig.settle()

    assert rig.core.journal.fault is None
    assert tables.pop(2)[1].heard(events.Ended)[0].outcome.reason is Reason.INTERRUPTED
    assert sql.find_match(rig.disk.db, matches.pop(2)).outcome.note == "it could not be stored"
    for (_, white), match in zip(tables, matches, strict=True):
        white.play("place", x=7, y=7)
        assert len(sql.load_match(rig.disk.db, match).entries) == 2
        white.ok(commands.Resign())


def test_a_waiting_room_that_can_never_be_stored_costs_no_other():
    rig = Rig(disk=ChoosyDisk())
    for room, state in (1, "first"), (2, '"x":13'), (3, "gone"), (3, None), (4, "last"):
        rig.core.journal.append(RoomSaved(room, state) if state else RoomDeleted(room))
    rig.core.journal.flush()
    rig.settle()
    assert rig.core.journal.fault is None
    assert rig.stored_rooms() == ["first", "last"]


@pytest.mark.parametrize("moves_before", [0, 8], ids=["first move", "winning move"])
def test_a_move_that_cannot_be_stored_is_refused_and_told_to_nobody(moves_before):
    rig = Rig(disk=ChoosyDisk())
    players = rig.seated("gomoku")
    for step in range(moves_before):
        players[step % 2].play("place", x=9 + step // 2, y=step % 2)
    assert "could not be stored" in players[0].refused(play("place", x=13, y=0)).reason
    for player in players:
        assert len(player.heard(events.Recorded)) == moves_before
        assert [each.outcome for each in player.heard(events.Ended)] == [
            rig.stored().summary.outcome
        ]
    assert len(rig.stored().entries) == moves_before


def test_postgres_tells_a_bad_value_from_a_bad_day(postgres):
    store = PostgresStore(postgres.new_database())
    store.claim()
    with closing(store.connect()) as db:
        for statement, values, kind in (
            ("INSERT INTO meta VALUES ('a', ?)", ["\0"], Unstorable),
            ("INSERT INTO counters VALUES ('a', ?)", [2**70], Unstorable),
            ("INSERT INTO meta VALUES ('format', '')", [], Unstorable),
            ("SELECT pg_terminate_backend(pg_backend_pid())", [], StorageError),
        ):
            with pytest.raises(store.error) as caught:
                db.execute(statement, values)
            assert type(translated(store, caught.value)) is kind


def test_postgres_in_another_encoding_is_refused(postgres):
    with pytest.raises(ConfigError, match="its encoding is LATIN1"):
        PostgresStore(postgres.new_database("-T template0 -E LATIN1")).claim()


def test_match_ids_sort_by_bytes_in_a_danish_database(postgres):
    store = PostgresStore(
        postgres.new_database("-T template0 --locale-provider=icu --icu-locale=da")
    )
    store.claim()
    with closing(store.connect()) as db:
        assert db.execute("SELECT 'aa' > 'b'").fetchall() == [(True,)]
        for match in "aa", "b":
            store_match(db, match)
        assert ids(sql.list_matches(db, 9)) == "baa"


def test_a_reader_may_take_its_time_and_a_writer_may_not(postgres, stack):
    threads = Threads(stack, PostgresStore(postgres.new_database()))
    show = "SHOW idle_in_transaction_session_timeout"
    assert [threads.rows(lane, show) for lane in ("read", "write")] == [[("0",)], [("3s",)]]


def test_pgbouncer_may_give_each_transaction_another_session(postgres, stack):
    program("pgbouncer")
    pooler = stack.enter_context(PgBouncer(postgres))
    store = PostgresStore(postgres.new_database().replace(str(postgres.port), str(pooler.port)))
    store.claim()
    db, other = (stack.enter_context(closing(store.connect())) for _ in range(2))
    store_match(db, "a", moves=3)
    for number in range(30):
        if number > 10:
            other.execute("BEGIN" if number % 2 else "COMMIT")
        assert len(transaction(db, sql.load_match, "a").entries) == 3
