"""Uploads, opened files and long replies: on disk, and charged to the address that caused them."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from gameserver.framework.wire.http import FileStream

MOST_BYTES = 1024 * 1024 * 1024
MOST_BYTES_PER_SOURCE = MOST_BYTES // 4

_LEAST_SIZE = 64 * 1024  # so that the number of files is bounded too
_SWEEPING_TIME = 30


class SpoolFull(Exception):
    """Nothing more can make way, since all of it is being sent."""


@dataclass
class _Item:
    source: str
    size: int
    lifetime: float
    used_at: float


class Spool:
    """Room is made at the expense of the source that holds most, whose oldest file goes first."""

    def __init__(self, folder: Path, reactor: Any) -> None:
        self.folder = folder
        self._reactor = reactor
        self._items: dict[str, _Item] = {}
        """The one that was used last comes last."""
        self._held: Counter[str] = Counter()
        self._streams = WeakValueDictionary[str, FileStream]()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        self._most = min(MOST_BYTES, shutil.disk_usage(folder).free // 2)
        self._sweep()

    def touch(self, name: str) -> bool:
        """Whether it is here. If so, its lifetime begins anew."""
        if item := self._items.pop(name, None):
            item.used_at, self._items[name] = self._reactor.seconds(), item
        return item is not None

    def size(self, name: str) -> int:
        """The bytes that it is charged for, or 0 if it is not here."""
        return self._items[name].size if name in self._items else 0

    def keep(self, name: str, source: str, lifetime: float) -> None:
        """Charge for a file that is new in the folder, or has grown. Raises `SpoolFull`."""
        size = max(_LEAST_SIZE, (self.folder / name).stat().st_size)
        if earlier := self._items.pop(name, None):
            source = earlier.source
        self._items[name] = _Item(source, size, lifetime, self._reactor.seconds())
        self._held[source] += size - (earlier.size if earlier else 0)
        while self._held[source] > MOST_BYTES_PER_SOURCE or self._held.total() > self._most:
            is_over = self._held[source] > MOST_BYTES_PER_SOURCE
            payer = source if is_over else self._held.most_common(1)[0][0]
            idle = (n for n, it in self._items.items() if it.source == payer and self._is_idle(n))
            self.drop(victim := next(idle, name))
            if victim == name:
                raise SpoolFull

    def stream(self, name: str) -> FileStream:
        """The file stays for as long as anything holds this."""
        stream = self._streams.get(name)
        if stream is None:
            stream = self._streams[name] = FileStream((self.folder / name).open("rb"))
        return stream

    def drop(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
        if item := self._items.pop(name, None):
            self._held[item.source] -= item.size
            if not self._held[item.source]:
                del self._held[item.source]

    def _is_idle(self, name: str) -> bool:
        return name not in self._streams

    def _sweep(self) -> None:
        now = self._reactor.seconds()
        for name, item in list(self._items.items()):
            if now > item.used_at + item.lifetime and self._is_idle(name):
                self.drop(name)
        self._reactor.callLater(_SWEEPING_TIME, self._sweep)
