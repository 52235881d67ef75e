"""The news of a running match, in the form that one client asked for (NP-18 to NP-20)."""

from typing import Any, Final

import msgspec

from gameserver.protocol import (
    UNCHANGED,
    Connection,
    Json,
    binary_frame,
    diff,
    entries,
    events,
    text_frame,
)

_JSON: Final = msgspec.json.Encoder().encode
_MSGPACK: Final = msgspec.msgpack.Encoder().encode


class _LastWritten:
    """Clients that had the same view and get the same event in the same form share its bytes."""

    def __init__(self, _listener: object) -> None:
        self.event: object = None
        self.view: object = None
        self.on_turn: tuple[int, ...] = ()
        self.frames: dict[int, bytes] = {}


class Updates:
    """A patch is taken against what this client was really sent, so any may be left out."""

    def __init__(self, connection: Connection, patches: bool, msgpack: bool) -> None:
        self.is_world = False
        self._connection = connection
        self._patches = patches
        self._msgpack = msgpack
        self._form = 2 * int(patches) + int(msgpack)
        self._last: _LastWritten = connection.listener.shared(_LastWritten)
        self._view: Json = None
        self._on_turn: tuple[int, ...] = ()

    def begin(self, view: Json, on_turn: tuple[int, ...], is_world: bool) -> None:
        """The client has been sent the whole view."""
        self.is_world, self._on_turn = is_world, on_turn
        self._view = view if self._patches else None

    def recorded(self, event: events.Recorded) -> None:
        if self.is_world and not event.is_last:
            kind = type(event.entry)
            if kind is entries.Acted and self._patches and self._view is not None:
                return  # the next tick shows what it did
            if (kind is entries.Acted or kind is entries.Ticked) and self._connection.is_behind:
                return
        self._send(event, event.view, event.on_turn)

    def shown(self, event: events.Shown) -> None:
        self._send(event, event.view, event.on_turn)

    def _send(
        self, event: events.Recorded | events.Shown, view: Json, on_turn: tuple[int, ...]
    ) -> None:
        last = self._last
        if last.event is not event or last.view is not self._view or last.on_turn != self._on_turn:
            last.event, last.view, last.on_turn, last.frames = event, self._view, self._on_turn, {}
        frame = last.frames.get(self._form)
        if frame is None or self._connection.is_traced:
            frame = last.frames[self._form] = self.frame(self._notice(event, view, on_turn))
        self._connection.write(frame)
        self._on_turn = on_turn
        if self._patches and view is not None:
            self._view = view

    def _notice(
        self, event: events.Recorded | events.Shown, view: Json, on_turn: tuple[int, ...]
    ) -> dict[str, Any]:
        notice: dict[str, Any] = {"type": "view"}
        if not self._patches:
            notice["view"] = view
        elif view is not None and (patch := diff(self._view, view)) is not UNCHANGED:
            notice["patch"] = patch
        if not self._patches or on_turn != self._on_turn:
            notice["on_turn"] = on_turn
        if (clocks := event.clocks) is not None:
            notice["clocks"] = clocks
        if isinstance(event, events.Recorded):
            entry, member = event.entry, event.member
            if self._patches and self.is_world and type(entry) is entries.Ticked:
                notice["at"] = entry.at
            else:
                notice["type"], notice["entry"], notice["on_turn"] = "entry", entry, on_turn
                notice["player"] = None if member is None else member.player.id
        return notice

    def frame(self, notice: dict[str, Any]) -> bytes:
        if self._connection.is_traced:
            self._connection.trace(">", notice)
        if self._msgpack:
            try:
                return binary_frame(_MSGPACK(notice))
            except OverflowError:  # a number of over 64 bits, which only JSON can carry
                pass
        return text_frame(_JSON(notice))
