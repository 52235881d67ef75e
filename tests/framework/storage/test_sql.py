"""The same statements, against both databases."""

import sqlite3
from contextlib import closing, suppress
from itertools import chain
from random import Random
from types import SimpleNamespace

import pytest

from gameserver import Action
from gameserver.framework.rules.entries import OPENING, Acted, Opening, dump_entry
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.postgres import PostgresStore
from gameserver.framework.storage.records import (
    ROOM_TERMS,
    Account,
    AnnouncementSet,
    EntryAdded,
    MatchClosed,
    MatchOpened,
    Progress,
    RoomDeleted,
    RoomSaved,
    RoomTerms,
    SeatTaken,
    Tally,
)
from gameserver.framework.storage.sql import rooms, running, search
from gameserver.framework.storage.sql.copying import TABLES
from gameserver.framework.storage.sql.email_names import replace_email_names
from gameserver.framework.storage.sql.entries import UNFILED_SIZE, add_batch, add_rows, file_batches
from gameserver.framework.storage.sql.rows import chunks
from gameserver.framework.storage.sqlite import DataFolder
from tests.support.streams import NAMES

ROOM = RoomTerms(1, "Room", None, "venue", "automatic")
START = Opening({}, {}, "seed", 2, (0, 1), (0,), False)


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    store = DataFolder(tmp_path)
    if request.param == "postgres":
        store = PostgresStore(request.getfixturevalue("postgres").new_database())
    store.claim()
    with closing(store.connect()) as db:
        yield db


def move(number):
    return Acted(number, number % 2, (Action("say", {"text": f"100% ? '\0\n\u2028{number}"}),))


def store_match(db, match, names="AB", outcome=None, moves=0, listed=True, accounts=(None, None)):
    room, opening = ROOM_TERMS.dump_json(ROOM).decode(), OPENING.dump_json(START).decode()
    records = [MatchOpened(match, "game", 1, True, listed, room, opening, 1.5)]
    records += [SeatTaken(match, s, f"p{s}", names[s], accounts[s], "wire", "key") for s in (0, 1)]
    records += [EntryAdded(match, n, dump_entry(move(n))) for n in range(moves)]
    records += [MatchClosed(match, outcome, 100)] if outcome else []
    transaction(db, sql.append, records, add_batch if is_sqlite(db) else add_rows)


def is_sqlite(db):
    return isinstance(db, sqlite3.Connection)


def ids(matches):
    return "".join(each.id for each in matches)


def test_match_reads_back_whole_even_if_its_commit_is_repeated(db):
    outcome = Outcome(Reason.SCORE, 1, (1.5, 2), "close", ("loss", "win"), (1, 0))
    for _ in range(2):
        store_match(db, "a", NAMES[2:], outcome, moves=250)
    stored = sql.load_match(db, "a")
    assert (stored.room, stored.opening, stored.summary.outcome) == (ROOM, START, outcome)
    assert stored.entries == tuple(map(move, range(250)))
    assert [seat.name for seat in stored.summary.seats] == NAMES[2:]
    assert sql.load_match(db, "a", skip=249).entries == (move(249),)
    assert sql.load_match(db, "\0") is None


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_entries_read_back_whole_however_they_are_batched_repeated_and_filed(db):
    random, counts = Random(1), {"a": 0, "ab": 0, "b": 0}
    for match in counts:
        store_match(db, match)
    for _ in range(80):
        batch = []
        for match in random.choices(list(counts), k=random.randrange(6)):
            batch.append(EntryAdded(match, counts[match], dump_entry(move(counts[match]))))
            counts[match] += 1
        # A commit that is tried again has grown by what came meanwhile.
        for attempt in [batch[: random.randrange(6)], batch][random.randrange(2) :]:
            transaction(db, sql.append, attempt)
            if random.random() < 0.2:
                transaction(db, file_batches)
        match = random.choice(list(counts))
        skip = random.randrange(counts[match] + 2)
        assert sql.load_match(db, match, skip).entries == tuple(
            map(move, range(skip, counts[match]))
        )
    loaded = {match: sql.load_recent(db, match).entries for match in counts}
    assert loaded == {match: tuple(map(move, range(count))) for match, count in counts.items()}


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_batches_are_filed_once_they_are_large(db):
    moves = UNFILED_SIZE // len(dump_entry(move(0)))
    store_match(db, "a", moves=moves // 2)
    assert db.execute("SELECT match_id FROM entries").fetchall() == []
    store_match(db, "b", moves=moves // 2)
    rows = db.execute("SELECT match_id, number FROM entries ORDER BY match_id").fetchall()
    assert rows == [("a", moves // 2 - 1), ("b", moves // 2 - 1)]


def test_failed_transaction_leaves_nothing(db):
    def half(db):
        sql.append(db, [AnnouncementSet("never")])
        raise KeyError

    with pytest.raises(KeyError):
        transaction(db, half)
    assert sql.announcement(db) is None


def test_lists_are_paged_searched_and_leave_out_the_unlisted(db):
    store_match(db, "a", ["Ada", "50%"], Outcome(Reason.DRAW))
    store_match(db, "b", ["Bo", "500"])
    store_match(db, "c", ["Ada", "Bo"], listed=False)
    store_match(db, "d", ["Cy", "ADAM"])
    assert ids(sql.list_matches(db, 2)) == "db"
    assert ids(sql.list_matches(db, 2, "b")) == "a"
    assert ids(sql.list_matches(db, 9, player="ada")) == "da"
    assert ids(sql.list_matches(db, 9, player="0%")) == "a"
    assert ids(sql.list_matches(db, 9, over=True)) == "a"
    assert sql.running_matches(db) == ["b", "c", "d"]


def test_matches_are_paged_by_their_end(db):
    for match in "abcde":
        store_match(db, match)
    ends = {"a": 400, "b": 200, "c": 200, "d": 100}
    closed = [MatchClosed(match, Outcome(Reason.DRAW), at) for match, at in ends.items()]
    transaction(db, sql.append, closed, add_rows)
    assert ids(sql.list_matches(db, 9, order="ended")) == "acbd"
    assert ids(sql.list_matches(db, 2, "c", order="ended", game="game")) == "bd"


def test_accounts_tokens_and_tallies(db):
    ada, bo = (sql.add_account(db, name, "hash", 0) for name in ("Ada", "Bo"))
    assert sql.add_account(db, "Ada", "other", 0) is None
    sql.add_token(db, "digest", ada, 10)
    assert [sql.token_holder(db, "digest", now) for now in (9, 11)] == [
        Account(ada.id, ada.name, login="digest"),
        None,
    ]
    endings = [Reason.WIN, Reason.LEFT, Reason.RESIGNED, Reason.DISCONNECTED]
    for match, reason, winner in zip("abcd", endings, (0, 1, 1, 0), strict=True):
        store_match(db, match, outcome=Outcome(reason, winner), accounts=(ada.id, bo.id))
    store_match(db, "e", outcome=Outcome(Reason.ABANDONED), accounts=(ada.id, bo.id))
    store_match(db, "f", outcome=Outcome(Reason.WIN, 1), accounts=(None, bo.id))
    assert sql.tally(db, ada.id, "game") == Tally(ada, played=4, wins=2, escapes=1)
    assert ids(sql.matches_of_accounts(db, "game", "a", 9)) == "bcd"
    assert ids(sql.matches_of_accounts(db, "game", "a", page_size=2)) == "bcd"
    assert sql.tally(db, 2**62, "game") is None
    sql.delete_account(db, bo.id)
    assert sql.add_account(db, "Bo", "hash", 0) not in (None, Account(bo.id, "Bo"))


def test_only_matches_that_ended_long_enough_ago_expire(db):
    store_match(db, "a", outcome=Outcome(Reason.DRAW), moves=3)
    store_match(db, "b", moves=1)
    assert [sql.delete_expired(db, before, 9) for before in (100, 101)] == [0, 1]
    assert db.execute("SELECT match_id FROM entries").fetchall() == [("b",)]


def test_match_is_deleted_though_another_process_commits_meanwhile(tmp_path):
    def execute(*statement):
        with suppress(sqlite3.OperationalError):  # it would wait
            transaction(daemon, sql.append, [AnnouncementSet(str(statement))])
        return command.execute(*statement)

    (store := DataFolder(tmp_path)).claim()
    with closing(store.connect()) as daemon, closing(store.connect()) as command:
        daemon.execute("PRAGMA busy_timeout = 0")
        store_match(daemon, "a", outcome=Outcome(Reason.DRAW), moves=3)
        transaction(SimpleNamespace(execute=execute), sql.delete_matches, ["a"])
        assert daemon.execute("SELECT * FROM entries").fetchall() == []


def test_commits_are_synced(db):
    if is_sqlite(db):
        assert db.execute("PRAGMA synchronous").fetchall() == [(2,)]  # FULL
    else:
        assert db.execute("SHOW synchronous_commit").fetchall() == [("on",)]


def test_search_folds_any_script_and_finds_whole_names(db):
    store_match(db, "a", ["ΟΔΥΣΣΕΥΣ", "Straße"])
    store_match(db, "b", ["Łukasz the Long-Named", "Ada"])
    store_match(db, "c", ["Adam", "玩家1"])
    for text, found in {
        "σσευσ": "a",
        "STRASSE": "a",
        "łUK": "b",
        "z the long-n": "b",
        "z the long-x": "",
        "家": "c",
        "ada": "cb",
        '"ada"': "b",
        '"ad"': "",
        "“Ada”": "b",
        "„Ada“": "b",
        "\u200b": "",
        "\0": "",
    }.items():
        assert ids(sql.list_matches(db, 9, player=text)) == found, text


def test_search_is_the_same_for_common_names(db, monkeypatch):
    monkeypatch.setattr(search, "_FEW", 3)
    for match in "abcdef":
        store_match(db, match, ["Ada" if match != "e" else "Bo", f"player {match}"])
    for text in "ad", '"ada"':
        assert ids(sql.list_matches(db, 3, "f", player=text)) == "dcb"
    assert ids(sql.list_matches(db, 9, player="PLAYER")) == "fedcba"


def test_search_does_not_go_through_the_matches(tmp_path):
    DataFolder(tmp_path).claim()
    with closing(DataFolder(tmp_path).connect()) as db:
        db.execute("PRAGMA synchronous = OFF")
        for number in range(500):
            store_match(db, f"{number:03}", [f"name {number}", "Bo"])
        steps = []
        db.set_progress_handler(lambda: steps.append(1), 1)
        assert ids(sql.list_matches(db, 9, player="me 7", game="game")).endswith("072071")
        assert sql.list_matches(db, 9, player="nobody") == sql.list_matches(db, 9, game="no") == []
        assert len(steps) < 2000


def test_a_page_by_the_end_does_not_go_through_the_matches(tmp_path):
    DataFolder(tmp_path).claim()
    with closing(DataFolder(tmp_path).connect()) as db:
        db.execute("PRAGMA synchronous = OFF")
        for number in range(500):
            store_match(db, f"{number:03}", outcome=Outcome(Reason.DRAW))
        db.execute("UPDATE matches SET ended_at = 1000 - CAST(id AS INTEGER)")
        steps = []
        db.set_progress_handler(lambda: steps.append(1), 1)
        for game in None, "game":
            assert ids(sql.list_matches(db, 2, "250", order="ended", game=game)) == "251252"
        assert len(steps) < 1500


def test_a_deleted_match_takes_its_names_and_milestones_along(db):
    store_match(db, "a", ["Ada", "Bo"], Outcome(Reason.DRAW))
    store_match(db, "b", ["Cy", "Bo"], Outcome(Reason.DRAW))
    transaction(db, sql.delete_matches, ["a"])
    assert sorted(db.execute("SELECT DISTINCT name FROM name_parts").fetchall()) == [
        ("bo",),
        ("cy",),
    ]
    assert db.execute("SELECT match_id FROM milestones").fetchall() == [("b",)]


def test_a_subject_gets_one_new_account_until_that_is_deleted(db):
    owner = transaction(db, sql.register, {"Ada": "hash"}, 1)[0]
    account, _ = transaction(db, sql.add_subject, "user", "ADA", 2)
    assert (account.id != owner.id, account.name.split()[0]) == (True, "ADA")
    transaction(db, sql.void_jwts, account.id, 3.5)
    assert transaction(db, sql.add_subject, "user", "Other", 4) == (account, 3.5)
    assert sql.subjects_of(db, [owner.id, account.id]) == {account.id: "user"}
    transaction(db, sql.delete_account, account.id)
    assert (sql.find_subject(db, "user"), sql.subjects_of(db, [account.id])) == (None, {})


def test_names_that_jwts_took_from_email_addresses_are_replaced_everywhere(db):
    names = "ada@example.org", "ADA@example.org", "b" * 58 + "@example.org"[:6], "B@tman"
    ada, twin, cut, batman = (transaction(db, sql.add_subject, it, it, 1)[0] for it in names)
    owner = transaction(db, sql.register, {"cy@example.net": "hash"}, 1)[0]
    transaction(db, sql.register, {f"player {twin.id}": "hash"}, 1)
    opening = MatchOpened("m", "gomoku", 1, True, True, ROOM_TERMS.dump_json(ROOM).decode(), "", 1)
    seats = [
        SeatTaken("m", n, "p", it.name, it.id, "native", "") for n, it in enumerate([ada, twin])
    ]
    transaction(db, sql.append, [opening, *seats])

    renamed = transaction(db, replace_email_names)
    assert [*renamed] == [ada.id, twin.id, cut.id]
    assert renamed[ada.id] == f"Player {ada.id}"
    assert len({each.name.lower() for each in sql.list_accounts(db)}) == 6
    assert [sql.find_account(db, it.name)[0] for it in (batman, owner)] == [batman, owner]
    assert sql.find_subject(db, names[0])[0] == sql.find_account(db, renamed[ada.id])[0]
    assert [seat.name for seat in sql.find_match(db, "m").seats] == [*renamed.values()][:2]
    assert [each.id for each in sql.list_matches(db, 9, player="layer")] == ["m"]
    stored = str(
        [db.execute(f"SELECT * FROM {it}").fetchall() for it in TABLES if it != "subjects"]
    )
    assert "ada@" not in stored.lower()
    assert transaction(db, replace_email_names) == {}


def test_deliveries_are_queued_put_off_and_discarded_for_one_webhook_at_a_time(db):
    queue = sql.deliveries
    made = [sql.Delivery(n, f"id{n}", "m", seat, n) for n, seat in enumerate([1, 0, None])]
    for webhook in "ab":
        transaction(db, queue.add, webhook, made)
    transaction(db, queue.put_off, "a", 1, 9, "refused")
    assert queue.due(db, "a", 8, 5) == [made[0]._replace(is_stale=1), made[2]]
    assert transaction(db, queue.retry, "a", 8) == len(queue.due(db, "a", 8, 5)) == 3
    assert [transaction(db, queue.discard, *it) for it in [("a", "id0"), ("b", None)]] == [1, 3]
    assert queue.backlogs(db) == {"a": sql.Backlog(2, 1)}


def test_of_one_commits_records_the_newest_stand(db):
    records = [
        *(RoomSaved(1, "a"), RoomSaved(2, "b"), RoomDeleted(1), RoomSaved(2, "c")),
        Progress("m", None, 1, "f"),
        Progress("m", None, 2, "f"),
    ]
    transaction(db, sql.append, records)
    assert [rooms.find(db, number) for number in (1, 2)] == [None, (2, False, "c", None)]
    assert running.progress(db, "m") == Progress("m", None, 2, "f")


def test_any_number_of_rows_takes_few_kinds_of_statement():
    splits = [list(chunks(range(count))) for count in range(300)]
    assert all([*chain(*split)] == [*range(count)] for count, split in enumerate(splits))
    assert len({len(chunk) for split in splits for chunk in split}) < 10
