"""Keeps one client's drawing up to date, by patches (NP-21)."""

from typing import Any

from pydantic import TypeAdapter

from gameserver.codecs.native.notices import Redrawn
from gameserver.codecs.native.updates import Updates
from gameserver.protocol import UNCHANGED, Adapter, Alarm, Drawing, Json, commands, diff

_SHARE_OF_CPU = 0.25
_DRAWING = TypeAdapter(Drawing)


class _Budget:
    """A drawing is each seat's own and can be large, so all of a listener's share one budget."""

    def __init__(self, _listener: object) -> None:
        self.free_at = 0.0


class Drawings:
    def __init__(self, adapter: Adapter[Any, Any], updates: Updates) -> None:
        self._adapter = adapter
        self._updates = updates
        self._time = adapter.core.time
        self._budget = adapter.listener.shared(_Budget)
        self._alarm = Alarm(self._time, self._draw, is_deadline=False)
        self._last: Json = None
        self._cost = 0.0
        self._is_for_waiting = False  # or a match's last change would draw the waiting room

    def begin(self) -> None:
        """The client has a scene or a start, and so no drawing."""
        self._last = None
        self.refresh()

    def refresh(self) -> None:
        """Changes that come before it is this client's turn to be drawn for make one drawing."""
        room = self._adapter.room
        self._is_for_waiting = room is not None and room.match is None
        if self._alarm.due is None:
            due = max(self._budget.free_at, self._time.now())
            self._budget.free_at = due + self._cost / _SHARE_OF_CPU
            self._alarm.at(due)

    def stop(self) -> None:
        self._alarm.discard()

    def _draw(self) -> None:
        if self._adapter.connection.is_behind:
            self._alarm.after(1)
        elif (room := self._adapter.room) and (room.match or self._is_for_waiting):
            began = self._time.source()
            self._adapter.submit(commands.Draw(), self._send, lambda _: None)
            self._cost = self._time.worked(self._time.source() - began)

    def _send(self, drawing: Drawing | None) -> None:
        if drawing is None:
            return
        dumped = _DRAWING.dump_python(drawing, mode="json", exclude_none=True)
        patch, self._last = diff(self._last, dumped), dumped
        if patch is not UNCHANGED:
            self._adapter.connection.write(self._updates.frame(Redrawn(patch=patch)))
