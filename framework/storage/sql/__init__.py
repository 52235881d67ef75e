"""Every statement that touches the store, in SQL that SQLite and PostgreSQL share.

The queries of these modules go by `sql.NAME`, here and in the public API.
"""

# ruff: noqa: F403

from gameserver.framework.storage.database import Connection as Connection
from gameserver.framework.storage.sql.accounts import *
from gameserver.framework.storage.sql.matches import *
from gameserver.framework.storage.sql.migration import upgrade as upgrade
from gameserver.framework.storage.sql.milestones import *
from gameserver.framework.storage.sql.ratings import *
from gameserver.framework.storage.sql.running import game_time as game_time
from gameserver.framework.storage.sql.schema import *
