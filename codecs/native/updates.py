"""The news of a running match, in the form that one client asked for (NP-18 to NP-20)."""

from typing import Any, cast

from gameserver.codecs.native import serialize
from gameserver.codecs.native.codec import encode, pack
from gameserver.codecs.native.notices import ABSENT, Entry, Notice, Recorded, View
from gameserver.protocol import (
    UNCHANGED,
    Connection,
    Emitted,
    Json,
    binary_frame,
    diff,
    entries,
    events,
    replace,
    text_frame,
)

MAX_HELD = 1000
"""Events that wait for a client which is behind. With more, it is sent the tick all the same."""


class _LastWritten:
    """Clients that had the same view and get the same event in the same form share its bytes."""

    def __init__(self, _listener: object) -> None:
        self.event: object = None
        self.view: object = None
        self.on_turn: tuple[int, ...] = ()
        self.frames = [b""] * 4


class Updates:
    """A patch is taken against what this client was really sent, so any may be left out."""

    def __init__(self, connection: Connection, patches: bool, msgpack: bool) -> None:
        self.is_world = False
        self._connection = connection
        self.patches = patches
        self._msgpack = msgpack
        self._form = 2 * int(patches) + int(msgpack)
        self._last: _LastWritten = connection.listener.shared(_LastWritten)
        self._view: Json = None
        self._on_turn: tuple[int, ...] = ()
        self._seat: int | None = None
        self._held: tuple[Emitted, ...] = ()

    def begin(self, view: Json, on_turn: tuple[int, ...], is_world: bool, seat: int | None) -> None:
        """The client has been sent the whole view."""
        self.is_world, self._on_turn, self._seat = is_world, on_turn, seat
        self._view, self._held = view if self.patches else None, ()

    def recorded(self, event: events.Recorded) -> None:
        if self.is_world and not event.is_last:
            kind = type(event.entry)
            is_input = kind is entries.Acted and event.view is None and not event.events
            if is_input and self.patches and self._view is not None:
                return  # the next tick shows what it did
            may_skip = (is_input or kind is entries.Ticked) and self._connection.is_behind
            if may_skip and len(self._held) < MAX_HELD:
                self._held += event.events
                return
        self._send(event, event.view, event.on_turn)

    def shown(self, event: events.Shown) -> None:
        self._send(event, event.view, event.on_turn)

    def _send(
        self, event: events.Recorded | events.Shown, view: Json, on_turn: tuple[int, ...]
    ) -> None:
        if self._held:
            event, self._held = replace(event, events=self._held + event.events), ()
        last = self._last
        is_alike = last.event is event and last.view is self._view
        if not (is_alike and (last.on_turn is self._on_turn or last.on_turn == self._on_turn)):
            last.event, last.view, last.on_turn = event, self._view, self._on_turn
            last.frames = [b"", b"", b"", b""]
        frame = last.frames[self._form]
        if not frame or self._connection.is_traced or event.decisions:  # each seat has its own
            frame = last.frames[self._form] = self.frame(self._notice(event, view, on_turn))
        self._connection.write(frame)
        self._on_turn = on_turn
        if self.patches and view is not None:
            self._view = view

    def _notice(
        self, event: events.Recorded | events.Shown, view: Json, on_turn: tuple[int, ...]
    ) -> Notice:
        patch = ABSENT
        if self.patches:
            if view is not None and (change := diff(self._view, view)) is not UNCHANGED:
                patch = change
            view = ABSENT
        clocks: Any = ABSENT if event.clocks is None else event.clocks
        has_lapsed = event.decisions and self._seat is not None
        decision: Any = event.decisions[self._seat or 0] if has_lapsed else ABSENT
        question: Any = ABSENT if event.question is None else serialize.question(event.question)
        told: Any = serialize.emitted(event.events) if event.events else ABSENT
        undo_seat: Any = ABSENT if event.undo_seat is None else event.undo_seat
        latest = event.standing_events
        standing: Any = ABSENT if latest is None else serialize.emitted(latest)
        at = ABSENT
        if isinstance(event, events.Recorded):
            entry, member = event.entry, event.member
            if not (self.patches and self.is_world and type(entry) is entries.Ticked):
                player = None if member is None else member.player.id
                return Recorded(
                    view=view,
                    patch=patch,
                    clocks=clocks,
                    decision=decision,
                    question=question,
                    events=told,
                    undo_seat=undo_seat,
                    standing_events=standing,
                    entry=cast("Entry", entry),
                    player=player,
                    on_turn=on_turn,
                )
            at = entry.at
        turn: Any = ABSENT if self.patches and on_turn == self._on_turn else on_turn
        return View(
            view=view,
            patch=patch,
            clocks=clocks,
            decision=decision,
            question=question,
            events=told,
            undo_seat=undo_seat,
            standing_events=standing,
            on_turn=turn,
            at=at,
        )

    def frame(self, notice: Notice) -> bytes:
        """In MessagePack, if the client asked for it."""
        if self._connection.is_traced:
            self._connection.trace(">", notice)
        if self._msgpack:
            try:
                return binary_frame(pack(notice))
            except OverflowError:  # only JSON can carry such a number
                pass
        return text_frame(encode(notice))
