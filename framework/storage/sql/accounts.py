"""Accounts and their tokens."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from gameserver.framework.limits import MAX_NAME
from gameserver.framework.names import DELETED, name_key
from gameserver.framework.players import account_player
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    Account,
    AccountChange,
    SanctionKind,
    SeatPassed,
    Tally,
)
from gameserver.framework.storage.sql.rows import marks
from gameserver.framework.storage.sql.sanctions import lift
from gameserver.framework.storage.sql.search import add_names, forget_names, search_name
from gameserver.framework.values import replace

NO_PASSWORD = "!"
TOKENS_KEPT = 100
"""Of those that expire, for each account."""
LOGOUTS_KEPT = 100
"""For each account, so that every node learns of them. Older ones go when nothing needs them."""


def find_account(db: Connection, name: str) -> tuple[Account, str] | None:
    """The account and its password's hash. Among an old store's namesakes, spelling decides."""
    rows = db.execute(
        "SELECT id, name, generation, '', coalesce(subject, ''), password"
        " FROM accounts LEFT JOIN subjects ON id = account WHERE name_key = ?"
        " ORDER BY name = ? DESC, id LIMIT 1",
        [name_key(name), name],
    ).fetchall()
    return next(((Account(*fields), password) for *fields, password in rows), None)


def register(db: Connection, passwords: Mapping[str, str], now: float) -> list[Account]:
    """An account for each name and its hash, or none at all if a name is taken in any spelling."""
    _next_change(db)
    if any(find_account(db, name) for name in passwords):
        return []
    return [it for name in passwords if (it := add_account(db, name, passwords[name], now))]


def add_account(db: Connection, name: str, password: str, now: float) -> Account | None:
    """None if one is spelt just so already. A tournament's bots need differ by no more."""
    position = _next_change(db)
    if db.execute("SELECT 1 FROM accounts WHERE name = ?", [name]).fetchall():
        return None
    ((account,),) = db.execute(
        "INSERT INTO accounts (name, name_key, password, created_at) VALUES (?, ?, ?, ?)"
        " RETURNING id",
        [name, name_key(name), password, now],
    ).fetchall()
    _note_change(db, account, position)
    return Account(account, name)


def find_subject(db: Connection, subject: str) -> tuple[Account, float] | None:
    """The account of a JWT's subject, and the time before which its JWTs are void."""
    rows = db.execute(
        "SELECT id, name, generation, not_before FROM subjects JOIN accounts ON id = account"
        " WHERE subject = ?",
        [subject],
    ).fetchall()
    return next(
        ((replace(Account(*it), subject=subject), not_before) for *it, not_before in rows), None
    )


def add_subject(db: Connection, subject: str, name: str, now: float) -> tuple[Account, float]:
    """The account is always a new one. If the name is taken, it gets a number."""
    position = _next_change(db)
    if found := find_subject(db, subject):  # another login came first
        return found
    account = add_account(db, _free_name(db, name, position), NO_PASSWORD, now)
    assert account is not None
    db.execute("INSERT INTO subjects (subject, account) VALUES (?, ?)", [subject, account.id])
    return replace(account, subject=subject), 0


def _free_name(db: Connection, name: str, first_number: int) -> str:
    free, numbers = name, count(first_number)
    while find_account(db, free):
        suffix = f" {next(numbers)}"
        free = name[: MAX_NAME - len(suffix)] + suffix
    return free


def rename_account(db: Connection, account: int, wanted: str) -> str:
    """Rename it in its stored matches too, and give the name. One that is taken gets a number."""
    position = _next_change(db)
    _set_name(db, account, name := _free_name(db, wanted, position), position)
    return name


def rename_if_free(db: Connection, account: int, name: str) -> bool:
    """As `rename_account`, unless another account has the name."""
    position = _next_change(db)
    query = "SELECT 1 FROM accounts WHERE name_key = ? AND id <> ?"
    if db.execute(query, [name_key(name), account]).fetchall():
        return False
    _set_name(db, account, name, position)
    return True


def _set_name(db: Connection, account: int, name: str, position: int) -> None:
    update = "UPDATE accounts SET name = ?, name_key = ? WHERE id = ?"
    db.execute(update, [name, name_key(name), account])
    _note_change(db, account, position)
    earlier = _search_names(db, account)
    update = "UPDATE seats SET name = ?, search_name = ? WHERE account = ?"
    db.execute(update, [name, search_name(name), account])
    forget_names(db, earlier)
    add_names(db, _search_names(db, account))


def _search_names(db: Connection, account: int) -> list[str]:
    query = "SELECT DISTINCT search_name FROM seats WHERE account = ?"
    return [name for (name,) in db.execute(query, [account]).fetchall()]


def subjects_of(db: Connection, accounts: Sequence[int]) -> dict[int, str]:
    """For those of them that log in by JWT."""
    query = f"SELECT account, subject FROM subjects WHERE account IN ({marks(accounts)})"
    return dict(db.execute(query, accounts).fetchall()) if accounts else {}


def void_jwts(db: Connection, account: int, now: float) -> None:
    db.execute("UPDATE subjects SET not_before = ? WHERE account = ?", [now, account])


def add_token(db: Connection, digest: str, account: Account, expires_at: float | None) -> None:
    """The token is void from the start if the account has moved on to another generation."""
    db.execute(
        "INSERT INTO tokens (digest, account, generation, expires_at) VALUES (?, ?, ?, ?)",
        [digest, account.id, account.generation, expires_at],
    )
    db.execute(
        "DELETE FROM tokens WHERE digest <> ? AND digest IN (SELECT digest FROM tokens"
        " WHERE account = ? AND expires_at IS NOT NULL ORDER BY expires_at DESC LIMIT ? OFFSET ?)",
        [digest, account.id, TOKENS_KEPT, TOKENS_KEPT],
    )


def token_account(db: Connection, digest: str) -> int | None:
    """Even if the token has expired, since its sockets and its seats may still be there."""
    rows = db.execute("SELECT account FROM tokens WHERE digest = ?", [digest]).fetchall()
    return next((account for (account,) in rows), None)


def end_login(db: Connection, account: int, login: str, valid_until: float, now: float) -> None:
    """Void one token or JWT, with its sockets and seat secrets. A JWT is `valid_until` a date."""
    _note_change(db, account, position := _next_change(db))
    db.execute("DELETE FROM tokens WHERE digest = ?", [login])
    row = account, login, position, valid_until
    db.execute("INSERT INTO ended_logins VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)
    db.execute(
        "DELETE FROM ended_logins WHERE account = ? AND valid_until < ? AND position <= (SELECT"
        " position FROM ended_logins WHERE account = ? ORDER BY position DESC LIMIT 1 OFFSET ?)"
        " AND NOT EXISTS (SELECT 1 FROM members JOIN rooms USING (room)"
        " WHERE player = ? AND replace(state, login, '') <> state)",
        [account, now, account, LOGOUTS_KEPT, account_player(account)],
    )


def token_holder(db: Connection, digest: str, now: float) -> Account | None:
    rows = db.execute(
        "SELECT id, name, accounts.generation, digest, coalesce(subject, '') FROM tokens"
        " JOIN accounts ON id = tokens.account LEFT JOIN subjects ON id = subjects.account"
        " WHERE digest = ? AND tokens.generation = accounts.generation"
        " AND (expires_at IS NULL OR expires_at > ?)",
        [digest, now],
    ).fetchall()
    return next((Account(*row) for row in rows), None)


def tally(db: Connection, account: int, game: str) -> Tally | None:
    query = "SELECT id, name, generation FROM accounts WHERE id = ?"
    if not (found := db.execute(query, [account]).fetchall()):
        return None
    (counts,) = db.execute(
        "SELECT count(*), count(*) FILTER (WHERE winner = seat),"
        " count(*) FILTER (WHERE winner <> seat AND reason IN (?, ?))"
        " FROM seats JOIN matches ON matches.id = match_id"
        " WHERE account = ? AND game = ? AND status = 'finished'",
        [Reason.LEFT.value, Reason.DISCONNECTED.value, account, game],
    ).fetchall()
    return Tally(Account(*found[0]), *counts)


def list_accounts(db: Connection) -> list[Account]:
    rows = db.execute("SELECT id, name, generation FROM accounts ORDER BY id").fetchall()
    return [Account(*row) for row in rows]


def taken_names(db: Connection, keys: Sequence[str]) -> set[str]:
    """Those of these name keys that accounts have."""
    query = f"SELECT name_key FROM accounts WHERE name_key IN ({marks(keys)})"
    return {key for (key,) in db.execute(query, keys).fetchall()}


def end_sessions(db: Connection, account: int) -> None:
    """Begin the account's next generation, which voids its tokens, seat secrets and sockets."""
    _note_change(db, account, _next_change(db))
    db.execute("UPDATE accounts SET generation = generation + 1 WHERE id = ?", [account])
    db.execute("DELETE FROM tokens WHERE account = ?", [account])


def set_password(db: Connection, account: int, password: str) -> None:
    """Also ends its sessions, which whoever knew the old password may hold."""
    end_sessions(db, account)
    db.execute("UPDATE accounts SET password = ? WHERE id = ?", [password, account])


def change_password(db: Connection, account: Account, password: str) -> Account | None:
    """None if its sessions have been ended since the old password was checked."""
    _next_change(db)
    query = "SELECT 1 FROM accounts WHERE id = ? AND generation = ?"
    if not db.execute(query, [account.id, account.generation]).fetchall():
        return None
    set_password(db, account.id, password)
    return Account(account.id, account.name, account.generation + 1)


def delete_account(db: Connection, account: int) -> None:
    """Its matches are its opponents' too, so they stay, with its name taken off the seats."""
    end_sessions(db, account)
    db.execute("DELETE FROM accounts WHERE id = ?", [account])
    db.execute("DELETE FROM subjects WHERE account = ?", [account])
    db.execute("DELETE FROM ended_logins WHERE account = ?", [account])
    db.execute("DELETE FROM ratings WHERE account = ?", [account])
    for kind in SanctionKind:
        lift(db, kind, account_player(account))
    _erase_seats(db, account)


def pass_seat(db: Connection, record: SeatPassed) -> None:
    where, which = "WHERE match_id = ? AND player = ?", [record.match, record.guest]
    earlier = db.execute(f"SELECT search_name FROM seats {where}", which).fetchall()
    db.execute(
        "UPDATE seats SET player = ?, name = ?, search_name = ?, account = ?, key_digest = '',"
        f" was_guest = 1 {where}",
        [record.player, record.name, search_name(record.name), record.account, *which],
    )
    forget_names(db, [name for (name,) in earlier])
    add_names(db, [search_name(record.name)])
    erase_deleted(db, [record.account])


def erase_deleted(db: Connection, accounts: Sequence[int]) -> None:
    """Take these accounts off any seats that they got while they were being deleted."""
    query = (
        f"SELECT account FROM account_changes WHERE account IN ({marks(accounts)})"
        " AND NOT EXISTS (SELECT 1 FROM accounts WHERE id = account)"
    )
    for (account,) in db.execute(query, accounts).fetchall():
        _erase_seats(db, account)


def _erase_seats(db: Connection, account: int) -> None:
    names = _search_names(db, account)
    db.execute(
        "UPDATE seats SET account = NULL, name = ?, search_name = '', key_digest = ''"
        " WHERE account = ?",
        [DELETED, account],
    )
    forget_names(db, names)


def account_changes(db: Connection, after: int) -> list[AccountChange]:
    """The last change to each account that has had one since, oldest first."""
    rows = db.execute(
        "SELECT changes.position, changes.account, name_key, coalesce(generation, 0),"
        " coalesce(name, ''), login"
        " FROM account_changes AS changes LEFT JOIN accounts ON id = changes.account"
        " LEFT JOIN ended_logins ON ended_logins.account = changes.account"
        " WHERE changes.position > ? ORDER BY changes.position",
        [after],
    )
    logins: dict[tuple[int, int, str | None, int, str], list[str]] = defaultdict(list)
    for position, account, key, generation, name, login in rows.fetchall():
        logins[position, account, key, generation, name] += [login] if login else []
    return [AccountChange(*change, frozenset(ended)) for change, ended in logins.items()]


def _next_change(db: Connection) -> int:
    """This locks the counter, so changes to accounts commit one at a time and in order."""
    ((position,),) = db.execute(
        "INSERT INTO counters VALUES ('accounts', 1)"
        " ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value"
    ).fetchall()
    return int(position)


def _note_change(db: Connection, account: int, position: int) -> None:
    db.execute(
        "INSERT INTO account_changes VALUES (?, ?)"
        " ON CONFLICT (account) DO UPDATE SET position = excluded.position",
        [account, position],
    )
