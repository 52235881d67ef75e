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
    """Store all that can be stored. Close each other match as aborted, and give its error.

    A match's records stand or fall together. Any other record stands alone, under the id "".
    """
    groups = [match_of(each) or number for number, each in enumerate(records)]

    async def bisect(some: list[str | int]) -> dict[str, str]:
        wanted = set(some)
        try:
            await write([r for r, group in zip(records, groups, strict=True) if group in wanted])
        except Exception as error:
            if not is_lasting(error):
                raise
            if len(some) <= 1:
                why = f"{type(error).__name__}: {error}"
                return {each if isinstance(each, str) else "": why for each in some}
            half = len(some) // 2
            return await bisect(some[:half]) | await bisect(some[half:])
        return {}

    async def store() -> dict[str, str]:
        errors = await bisect([*dict.fromkeys(groups)])
        await write([MatchClosed(match, UNSTORABLE, now) for match in errors if match])
        return errors

    return Deferred.fromCoroutine(store())
