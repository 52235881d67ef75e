"""What one connection costs in messages, CPU and waiting bytes. Its address is charged too."""

from collections.abc import Callable
from typing import Any, Final

from gameserver.framework.limits import Limits
from gameserver.framework.timing import GameTime
from gameserver.framework.wire.pacing import SLICE_SECONDS, Pacer
from gameserver.framework.wire.scheduler import Scheduled
from gameserver.framework.wire.sources import Source, Sources

_SHARE_OF_CPU: Final = 0.25
_FEW_BYTES: Final = 4 * 1024


class Costs:
    __slots__ = ("_began", "_depth", "_pacer", "_source", "_sources", "_time", "_weight")

    def __init__(self, time: GameTime, limits: Limits, sources: Sources) -> None:
        self._time = time
        self._sources = sources
        self._source: Source | None = None
        self._began = time.source()
        self._pacer = Pacer(limits.messages_per_second, _SHARE_OF_CPU, self._began)
        self._depth = self._weight = 0

    # The address

    def move_to(self, address: str | None, connection: Scheduled) -> bool:
        """False if that address has its most connections already. None has no limits."""
        if (source := self._sources.join(address)) is None:
            return False
        self.leave(connection)
        self._source = source
        return True

    def leave(self, connection: Scheduled) -> None:
        if self._source is not None:
            self._sources.leave(self._source, connection)
        self._source, self._weight = None, 0

    # Messages and CPU

    def count(self, messages: int) -> None:
        self._pacer.messages += messages

    def start(self) -> None:
        """Charge the time from now until `stop`. Such spans may be nested, and count once."""
        if not self._depth:
            self._began = self._time.source()
        self._depth += 1

    def charge_so_far(self) -> None:
        now = self._time.source()
        seconds, self._began = now - self._began, now
        if seconds > SLICE_SECONDS:  # a stall of the whole process can land in anyone's slice
            seconds = self._time.worked(seconds)
        self._pacer.seconds += seconds
        if self._source is not None:
            self._source.spend(seconds)

    def stop(self) -> None:
        self._depth -= 1
        if not self._depth:
            self.charge_so_far()

    def meter(self, call: Callable[[], Any]) -> Any:
        self.start()
        try:
            return call()
        finally:
            self.stop()

    def must_rest(self) -> bool:
        return self._pacer.is_spent() or self.must_address_rest()

    def must_address_rest(self) -> bool:
        return self._source is not None and self._source.is_spent

    def rest(self, then: Callable[[], None]) -> None:
        if self._source is not None and not self._pacer.is_spent():
            self._source.rest(then)
        else:
            self._time.reactor.callLater(self._pacer.rest(self._time.source()), then)

    def rest_address(self, then: Callable[[], None]) -> None:
        assert self._source is not None
        self._source.rest(then)

    # Waiting bytes

    def must_weigh(self, size: int) -> bool:
        """Whether so many bytes would count, or whether some count now."""
        return size > _FEW_BYTES or self._weight > 0

    def weigh(self, size: int, connection: Scheduled) -> None:
        """Report the bytes that wait, unless they are few. This may cut the connection off."""
        if self.must_weigh(size) and self._source is not None:
            self._weight = size if size > _FEW_BYTES else 0
            self._sources.weigh(self._source, connection, self._weight)
