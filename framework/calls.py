"""Makes the calls that rules await, off the reactor and within their limits."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic_core import from_json, to_json
from twisted.internet import defer
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime
from twisted.internet.task import deferLater
from twisted.logger import Logger

from gameserver.framework.fair_queue import FairQueue
from gameserver.framework.limits import Limits
from gameserver.framework.rules import guard
from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.requests import Call
from gameserver.framework.text import printable
from gameserver.framework.values import Json

InThread = Callable[[Callable[[], Any]], Deferred[Any]]

_PAUSES = 0.5, 2.0
"""Before the second try, and before the third and last."""

log = Logger(namespace="gameserver")


class UnfitResult(Exception):
    pass


class Calls:
    def __init__(self, reactor: IReactorTime, limits: Limits, in_thread: InThread) -> None:
        self._reactor = reactor
        self._limits = limits
        self._in_thread = in_thread
        # One for each game, since a call that hangs keeps its slot.
        self._queues: dict[str, FairQueue] = defaultdict(lambda: FairQueue(limits.calls_at_once))
        self._is_stopped = False

    def make(self, game: str, call: Call, call_id: str, then: Callable[[Called], None]) -> None:
        """`then` is given the result or the failure, unless the server has stopped meanwhile."""
        Deferred.fromCoroutine(self._outcome(game, call, call_id)).addCallback(
            lambda called: None if self._is_stopped else then(called)
        )

    def stop(self) -> None:
        self._is_stopped = True

    async def _outcome(self, game: str, call: Call, call_id: str) -> Called:
        trace: list[str] = []
        seconds = self._limits.call_time
        tries = Deferred.fromCoroutine(self._try(game, call, call_id))
        try:
            return Called(0, await tries.addTimeout(seconds, self._reactor))
        except defer.TimeoutError:
            why = f"it took over {seconds:g} s"
        except UnfitResult as error:
            why = str(error)
        except RuleError as error:
            # Its words may quote the arguments, which may be secret.
            why, trace = f"it raised {type(error.__cause__).__name__}", guard.report(error, True)
        except BaseException as error:  # whatever it is, the match must hear of it
            why = f"it raised {type(error).__name__}"
        name = getattr(call.function, "__name__", "a function")
        cause = "\n".join(map(printable, [why, *trace[1:]]))
        log.warn("{game}: the call of {name} failed: {cause}", game=game, name=name, cause=cause)
        return Called(0, None, why)

    async def _try(self, game: str, call: Call, call_id: str) -> Json:
        limits = self._limits.call_bytes, self._limits.call_time
        work = partial(self._in_thread, partial(result_of, call, call_id, *limits))
        for pause in _PAUSES:
            try:
                return await self._queues[game].run(None, work)
            except RuleError:
                await deferLater(self._reactor, pause)
        return await self._queues[game].run(None, work)


def result_of(call: Call, call_id: str, most_bytes: int, seconds: float | None = None) -> Json:
    """One try, which blocks. Raises `RuleError` or `UnfitResult`."""
    result = guard.run(call.make, call_id, seconds)
    try:
        text = to_json(result)
        if len(text) > most_bytes:
            raise UnfitResult(f"its result has over {most_bytes:,} bytes")
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        raise UnfitResult("its result cannot be written as JSON") from None
