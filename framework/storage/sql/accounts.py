"""Accounts and their tokens."""

from gameserver.framework.rules.outcome import Reason
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import (
    Account,
    Tally,
)


def find_account(db: Connection, name: str) -> tuple[Account, str] | None:
    """The account and its password's hash."""
    rows = db.execute("SELECT id, password FROM accounts WHERE name = ?", [name]).fetchall()
    return next(((Account(account, name), password) for account, password in rows), None)


def add_account(db: Connection, name: str, password: str, now: float) -> Account | None:
    """None if the name is taken."""
    rows = db.execute(
        "INSERT INTO accounts (name, password, created_at) VALUES (?, ?, ?)"
        " ON CONFLICT DO NOTHING RETURNING id",
        [name, password, now],
    ).fetchall()
    return next((Account(account, name) for (account,) in rows), None)


def add_token(
    db: Connection, digest: str, account: int, expires_at: float | None, now: float
) -> None:
    db.execute("DELETE FROM tokens WHERE account = ? AND expires_at < ?", [account, now])
    db.execute("INSERT INTO tokens VALUES (?, ?, ?)", [digest, account, expires_at])


def token_holder(db: Connection, digest: str, now: float) -> Account | None:
    rows = db.execute(
        "SELECT accounts.id, name FROM tokens JOIN accounts ON accounts.id = account"
        " WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)",
        [digest, now],
    ).fetchall()
    return next((Account(*row) for row in rows), None)


def tally(db: Connection, account: int, game: str) -> Tally | None:
    names = db.execute("SELECT name FROM accounts WHERE id = ?", [account]).fetchall()
    if not names:
        return None
    (counts,) = db.execute(
        "SELECT count(*), count(*) FILTER (WHERE winner = seat),"
        " count(*) FILTER (WHERE winner <> seat AND reason IN (?, ?))"
        " FROM seats JOIN matches ON matches.id = match_id"
        " WHERE account = ? AND game = ? AND status = 'finished'",
        [Reason.LEFT.value, Reason.DISCONNECTED.value, account, game],
    ).fetchall()
    return Tally(Account(account, names[0][0]), *counts)


def list_accounts(db: Connection) -> list[Account]:
    return [
        Account(*row) for row in db.execute("SELECT id, name FROM accounts ORDER BY id").fetchall()
    ]


def set_password(db: Connection, account: int, password: str) -> None:
    """Also revokes the account's tokens, which whoever knew the old password may hold."""
    db.execute("UPDATE accounts SET password = ? WHERE id = ?", [password, account])
    db.execute("DELETE FROM tokens WHERE account = ?", [account])


def delete_account(db: Connection, account: int) -> None:
    """Its matches are its opponents' too, so they stay, with its name taken off the seats."""
    db.execute("DELETE FROM tokens WHERE account = ?", [account])
    db.execute("DELETE FROM accounts WHERE id = ?", [account])
    db.execute("UPDATE seats SET account = NULL, name = '(deleted)' WHERE account = ?", [account])
