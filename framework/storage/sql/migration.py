"""Brings a store of format 1 or 2 up to this release's. Run it as one transaction."""

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sql.schema import Dialect, create


def upgrade(db: Connection, dialect: Dialect) -> None:
    create(db, dialect)
    # Format 2 kept its batches among the entries, under an empty id. Format 1 had none.
    db.execute("INSERT INTO batches SELECT number, entry FROM entries WHERE match_id = ''")
    db.execute("DELETE FROM entries WHERE match_id = ''")
