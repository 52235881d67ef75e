"""One server's core, put together: all that listeners and observers are given."""

from collections.abc import Callable, Mapping
from typing import Any

from twisted.internet.defer import Deferred

from gameserver.framework.limits import Limits
from gameserver.framework.rooms.bus import Bus
from gameserver.framework.rooms.lobby import Lobby
from gameserver.framework.rooms.stage import Services
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage.accounts import Accounts
from gameserver.framework.storage.database import Database
from gameserver.framework.storage.journal import Journal
from gameserver.framework.timing import GameTime


class Core:
    def __init__(
        self,
        games: Mapping[str, Rules],
        limits: Limits,
        time: GameTime,
        database: Database,
        in_thread: Callable[[Callable[[], Any]], Deferred[Any]],
    ) -> None:
        self.games = games
        self.limits = limits
        self.time = time
        self.database = database
        self.bus = Bus()
        self.journal = Journal(database, time.reactor)
        self.accounts = Accounts(database, time.reactor, limits, in_thread)
        self.lobby = Lobby(Services(self.bus, self.journal, time, limits))
