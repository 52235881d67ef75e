"""Deletes the matches that ended longer ago than `keep_matches`."""

from twisted.internet.defer import Deferred
from twisted.internet.task import LoopingCall
from twisted.logger import Logger

from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Database, StorageError
from gameserver.framework.timing import GameTime

_LONGEST_PAUSE = 60
_BATCH = 20  # small, because moves wait behind it for the writer

log = Logger(namespace="gameserver")


def start_sweeping(database: Database, time: GameTime, keep: float) -> LoopingCall:
    async def sweep() -> None:
        deleted = _BATCH
        try:
            while deleted == _BATCH and loop.running:
                deleted = await database.write(sql.delete_expired, time.wall() - keep, _BATCH)
        except StorageError as error:
            log.warn("Old matches cannot be deleted for now: {error}", error=error)

    loop = LoopingCall(lambda: Deferred.fromCoroutine(sweep()))
    loop.clock = time.reactor
    loop.start(min(keep, _LONGEST_PAUSE))
    return loop
