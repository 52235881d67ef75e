"""Replaces the e-mail addresses that JWTs made into public names, up to store format 3."""

from gameserver.framework.limits import MAX_NAME
from gameserver.framework.names import UNNAMED, has_email_address
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.accounts import rename_account


def replace_email_names(db: Connection) -> dict[int, str]:
    """Give the new name of each account that got one.

    An account with a password keeps its name, since its owner chose it and logs in by it.
    """
    rows = db.execute("SELECT id, name FROM accounts JOIN subjects ON id = account ORDER BY id")
    return {
        account: rename_account(db, account, f"{UNNAMED} {account}")
        for account, name in rows.fetchall()
        if has_email_address(name) or _may_be_cut_address(name)
    }


def _may_be_cut_address(name: str) -> bool:
    return "@" in name and len(name) >= MAX_NAME
