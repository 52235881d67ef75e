"""Finds the matches whose records make a commit fail, however often it is tried."""

from collections.abc import Callable

from twisted.internet.defer import Deferred

from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.storage.database import StorageError, Unstorable
from gameserver.framework.storage.records import MatchClosed, Record

UNSTORABLE = Outcome(Reason.INTERRUPTED, note="it could not be stored")


def match_of(record: Record) -> str:
    return getattr(record, "match", "")


def is_lasting(error: BaseException | None) -> bool:
    """Whether the fault is in the records. Any other is the database's, and may pass."""
    return isinstance(error, Unstorable) or not isinstance(error, StorageError)


def store_apart(
    write: Callable[[list[Record]], Deferred[None]], records: list[Record], now: float
) -> Deferred[dict[str, str]]:
    """Store every match that can be stored. Close each other as aborted, and give its error."""

    async def bisect(matches: list[str]) -> dict[str, str]:
        wanted = set(matches)
        try:
            await write([each for each in records if match_of(each) in wanted])
        except Exception as error:
            if not is_lasting(error):
                raise
            if len(matches) <= 1:
                return dict.fromkeys(matches, f"{type(error).__name__}: {error}")
            half = len(matches) // 2
            return await bisect(matches[:half]) | await bisect(matches[half:])
        return {}

    async def store() -> dict[str, str]:
        errors = await bisect([*dict.fromkeys(map(match_of, records))])
        await write([MatchClosed(match, UNSTORABLE, now) for match in errors])
        return errors

    return Deferred.fromCoroutine(store())
