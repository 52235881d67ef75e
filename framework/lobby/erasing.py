"""Deletes an account from the store, with its name and its chat in every room."""

from gameserver.framework.rooms.state import dump_state, load_state
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql import rooms


def delete_account(db: Connection, account: int) -> None:
    """A daemon then gives up its seats, at once or at its next start."""
    sql.delete_account(db, account)
    for room, text in rooms.naming(db, account):
        state = load_state(text)
        if (erased := state.without_accounts(account.__eq__)) != state:
            rooms.rewrite(db, room, text, dump_state(erased))
