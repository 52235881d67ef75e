"""Every statement that touches the store, in SQL that SQLite and PostgreSQL share."""

# ruff: noqa: F401

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import deliveries, sanctions
from gameserver.framework.storage.sql.accounts import (
    NO_PASSWORD,
    account_changes,
    add_account,
    add_subject,
    add_token,
    change_password,
    delete_account,
    end_login,
    end_sessions,
    find_account,
    find_subject,
    list_accounts,
    register,
    rename_if_free,
    set_password,
    subjects_of,
    tally,
    token_account,
    token_holder,
    void_jwts,
)
from gameserver.framework.storage.sql.appending import append
from gameserver.framework.storage.sql.deliveries import Backlog, Delivery, Receiver
from gameserver.framework.storage.sql.matches import (
    delete_expired,
    delete_matches,
    find_match,
    find_matches,
    list_matches,
    load_match,
    load_recent,
    load_unparsed,
    matches_of_accounts,
    room_terms,
    running_matches,
    stored_size,
)
from gameserver.framework.storage.sql.migration import upgrade
from gameserver.framework.storage.sql.milestones import (
    forget_place,
    move_place,
    open_place,
    unread_milestones,
)
from gameserver.framework.storage.sql.ratings import (
    best_standings,
    contested,
    delete_standings,
    rating_of,
    standings_of,
    store_standings,
)
from gameserver.framework.storage.sql.running import game_time
from gameserver.framework.storage.sql.schema import (
    FORMAT,
    Dialect,
    announcement,
    create,
    stored_format,
)
