"""Every statement that touches the store, in SQL that SQLite and PostgreSQL share."""

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.accounts import (
    account_changes,
    add_account,
    add_token,
    delete_account,
    end_sessions,
    find_account,
    list_accounts,
    register,
    set_password,
    tally,
    token_holder,
)
from gameserver.framework.storage.sql.matches import (
    append,
    delete_expired,
    delete_matches,
    find_match,
    list_matches,
    load_match,
    load_running,
    rated_matches,
    room_terms,
    running_matches,
)
from gameserver.framework.storage.sql.migration import upgrade
from gameserver.framework.storage.sql.schema import (
    FORMAT,
    Dialect,
    announcement,
    create,
    stored_format,
)

__all__ = [
    "FORMAT",
    "Connection",
    "Dialect",
    "account_changes",
    "add_account",
    "add_token",
    "announcement",
    "append",
    "create",
    "delete_account",
    "delete_expired",
    "delete_matches",
    "end_sessions",
    "find_account",
    "find_match",
    "list_accounts",
    "list_matches",
    "load_match",
    "load_running",
    "rated_matches",
    "register",
    "room_terms",
    "running_matches",
    "set_password",
    "stored_format",
    "tally",
    "token_holder",
    "upgrade",
]
