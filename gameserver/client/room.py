"""A room as its member sees it, kept up to date from the news."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from copy import deepcopy
from typing import Any, cast

from gameserver.client.callbacks import Callback, Callbacks
from gameserver.client.chat import new_lines
from gameserver.client.errors import Disconnected, Refused
from gameserver.client.link import Taker
from gameserver.client.moves import Moves
from gameserver.client.results import fetch_result
from gameserver.client.session import Session
from gameserver.codecs.native import notices
from gameserver.codecs.native.notices import Notice
from gameserver.framework.patches import apply_patch
from gameserver.framework.rooms.info import Clocks, Mark
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import Acted, Entry, Undone, take_back
from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.values import Json, JsonObject

KEPT_CHAT = 200
KEPT_EVENTS = 200
KEPT_HISTORY = 1000

_NEWS = (
    *("room", "countdown", "started", "start_refused", "entry"),
    *("undo_asked", "undo_declined", "ended", "chat", "suspended"),
)


class Room:
    def __init__(
        self,
        session: Session,
        game: notices.Game,
        scene: notices.Scene,
        player: str,
        entrance: JsonObject | None,
        on_closed: Callable[["Room"], None],
    ) -> None:
        self.game = game
        self.outcome: Outcome | None = None
        self.chat: deque[notices.Chat] = deque(maxlen=KEPT_CHAT)
        self.is_closed = False
        self.suspension: Refused | None = None
        """Set if it has closed because it is suspended. The seat is kept, for a later `join`."""
        self.view: Json = None
        self.waiting_view: Json = None
        """Between matches, if the game has actions for that time."""
        self.events: deque[notices.Event] = deque(maxlen=KEPT_EVENTS)
        self.seat: int | None = None
        self.missed: tuple[Mark, ...] = scene.missed
        """What had happened when this player last came back."""
        self._session = session
        self._player = player
        self._entrance = entrance
        self._on_closed = on_closed
        self._callbacks = Callbacks(("change", "event", *_NEWS, "closed"))
        self._moves: Moves | None = None  # while it has a seat in a match with turns
        self._missed: str | None = None  # a match that went on or ended without the client
        self._sent_view: Json = None  # the next patch is against it
        self._changes = 0
        self._ends = 0
        self._show(scene)

    # What it knows

    @property
    def id(self) -> int:
        return self.info.id

    @property
    def members(self) -> tuple[notices.Member, ...]:
        return self.info.members

    @property
    def me(self) -> notices.Member | None:
        """None for a watcher, and for the screen."""
        return next((each for each in self.members if each.id == self._player), None)

    @property
    def is_screen(self) -> bool:
        return self.info.screen is not None and self.info.screen.id == self._player

    @property
    def is_host(self) -> bool:
        """Whether it is the screen, or else the first member of a room that has none."""
        host = self.info.screen or next(iter(self.members), None)
        return host is not None and host.id == self._player

    @property
    def offers(self) -> tuple[notices.Offer, ...]:
        """In a rematch, those who have not come."""
        return self.info.offers

    @property
    def is_my_turn(self) -> bool:
        return self.match is not None and self.seat in self.on_turn

    @property
    def question(self) -> notices.Question | None:
        """What the rules are asking this seat."""
        return self._question if self.match is not None else None

    @property
    def can_undo_alone(self) -> bool:
        """Whether `undo` takes this seat's last step back with nobody's consent."""
        return self.match is not None and self.seat is not None and self._undo_seat == self.seat

    @property
    def clocks(self) -> Clocks | None:
        """As they stand now."""
        if (told := self._clocks) is None or self.match is None:
            return None
        passed = time.monotonic() - self._clocks_at

        def run(seconds: tuple[float, ...]) -> tuple[float, ...]:
            return tuple(max(0.0, s - passed * (i in self.on_turn)) for i, s in enumerate(seconds))

        timers = {name: max(0.0, left - passed) for name, left in told.timers.items()}
        return Clocks(run(told.left), run(told.banks), timers)

    @property
    def time_left(self) -> float | None:
        clocks = self.clocks
        return clocks.left[self.seat] if clocks and clocks.left and self.seat is not None else None

    # Waiting

    def on(self, event: str, callback: Callback) -> Callable[[], None]:
        """Call a function, or start a coroutine, at each such event. Gives a way to stop that."""
        return self._callbacks.add(event, callback)

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until the condition holds, or the room is closed."""
        await self._session.until(lambda: condition() or self.is_closed)

    async def closed(self) -> None:
        await self._session.until(lambda: self.is_closed)

    async def turns(self) -> AsyncIterator[Json]:
        """The view, each time that it is my turn, until the running or the next match ends.

        Raises `Refused` if the room is suspended.
        """
        ends, seen = self._ends, -1

        def is_due() -> bool:
            is_acting = self._moves is not None and self._moves.under_way > 0
            is_settled = self._session.is_connected and not is_acting
            return self._ends > ends or (is_settled and self.is_my_turn and self._changes != seen)

        while True:
            await self.until(is_due)
            if self._ends == ends and self.suspension is not None:
                raise self.suspension
            if self._ends > ends or self.is_closed:
                return
            seen, moves = self._changes, self._moves
            if moves is not None:
                moves.offered = moves.decision
            try:
                yield self.view
            finally:
                if moves is not None:
                    moves.offered = None

    # Requests

    async def act(self, action: str, /, **args: Json) -> None:
        """Play an action once, or raise `Refused`. When it returns, `view` includes the action."""
        try:
            await self._act(action, args)
        except Refused as refusal:
            if self.suspension is None or refusal.is_suspension:
                raise
            raise self.suspension from None
        except Disconnected as doubt:
            if self.suspension is None:
                raise
            raise Disconnected(f"{doubt} {self.suspension}") from None

    async def _act(self, action: str, args: JsonObject) -> None:
        request = {"type": "act", "action": action, "args": args}
        if self.match is None or self.game.pace == "realtime":
            await self._ask(request)
            return
        try:
            if self._moves is None:  # the server numbers no decisions
                seen = await self._ask(request, lambda _: self._changes)
                await self.until(lambda: self._changes != seen)
            else:
                own = deepcopy(request)  # the program may change its arguments
                await self._moves.play(own, action in self.game.transient_actions)
        finally:
            self._changes += 1  # so that `turns` offers a refused turn again
            self._session.wake()

    async def answer(self, value: Json) -> None:
        """Answer the `question`. It is an `act`."""
        await self.act("answer", value=value)

    async def legal_actions(self) -> tuple[Action, ...]:
        self._require_open()
        answer: notices.Legal = await self._session.insist({"type": "legal"})
        return answer.actions

    async def drawing(self) -> Drawing | None:
        self._require_open()
        answer: notices.Drawn = await self._session.insist({"type": "draw"})
        return answer.drawing

    async def look(self) -> notices.Scene:
        """The whole scene, fresh from the server."""
        self._require_open()
        scene: notices.Scene = await self._session.insist({"type": "look"}, self._looked)
        return scene

    async def ready(self) -> None:
        await self._ask({"type": "ready"})

    async def take_seat(self, seat: int | None) -> None:
        """Have this seat in every match of the room. With None, any seat will do."""
        await self._ask({"type": "take_seat", "seat": seat})

    async def start(self) -> None:
        await self._ask({"type": "start"})

    async def stop(self) -> None:
        await self._ask({"type": "stop"})

    async def resign(self) -> None:
        await self._ask({"type": "resign"})

    async def undo(self) -> None:
        """If it needs no consent, the room shows it when this returns."""
        is_alone = self.can_undo_alone
        seen = await self._ask({"type": "undo"}, lambda _: self._changes)
        await self.until(lambda: not is_alone or self._changes != seen)

    async def answer_undo(self, agree: bool) -> None:
        await self._ask({"type": "answer_undo", "agree": agree})

    async def say(self, text: str) -> None:
        await self._ask({"type": "chat", "text": text})

    async def invite(self, player: str) -> None:
        await self._ask({"type": "invite", "player": player})

    async def kick(self, player: str) -> None:
        await self._ask({"type": "kick", "player": player})

    async def leave(self) -> None:
        """In a match, this gives it up. It does nothing if the room is closed."""
        try:
            await self._ask({"type": "leave"}, lambda _: self._close())
        except Refused:
            if not self.is_closed:
                raise

    async def _ask(self, request: JsonObject, take: Taker | None = None) -> Any:
        link = await self._session.link()
        self._require_open()
        return await link.ask(request, take)

    def _require_open(self) -> None:
        if self.is_closed:
            raise self.suspension or Refused("conflict", "You are no longer in this room.")

    # What the client passes on

    @property
    def _way_back(self) -> JsonObject | None:
        """The request that brings back a watcher, or a player who still waited for a match."""
        kind = self._entrance and self._entrance["type"]
        is_waiting = self.match is None and self._missed is None and not self._ends
        return self._entrance if kind == "watch" or (is_waiting and kind != "create_room") else None

    def _show(self, scene: notices.Scene) -> None:
        self.key, self.code, self.suspension = scene.key, scene.code, None
        self._begin(scene)
        for line in new_lines(self.chat, scene.chat):
            self.chat.append(line)
            self._callbacks.call("chat", line)

    def _begin(self, whole: notices.Scene | notices.Started) -> None:
        self.info, self.match, self.on_turn = whole.room, whole.room.match, whole.on_turn
        if self.match is not None:
            self.seat, self.view, self.outcome = whole.seat, whole.view, None
            self.events = deque(whole.events, KEPT_EVENTS)
        self._sent_view, self.waiting_view = whole.view, None if self.match else whole.view
        self._question = whole.question
        self._undo_seat = whole.undo_seat if isinstance(whole, notices.Scene) else None
        self.history: list[notices.Entry] = list(whole.history)
        self._set_clocks(whole.clocks)
        match, seat, decision = self.match, whole.seat, whole.decision
        if self._moves is not None and match is not None and match.id == self._moves.match:
            self._moves.follow(decision)
            return
        self._end_moves()
        if match and seat is not None and decision is not None and self.game.pace != "realtime":
            self._moves = Moves(self._session, match.id, seat, decision)

    def _end_moves(self) -> None:
        if self._moves is not None:
            self._moves.end()
            self._moves = None

    def _looked(self, answer: notices.SceneShown) -> notices.Scene:
        self._show(answer.scene)  # later patches are against this view
        return answer.scene

    def _resume(self, scene: notices.Scene, player: str) -> None:
        """A guest whose seat was not kept comes back as another player."""
        self._player, self.missed = player, scene.missed
        if not (self.match and scene.room.match and scene.room.match.id == self.match.id):
            self._miss_match()
        self._show(scene)
        self._changed()

    def _miss_match(self) -> None:
        if self.match is not None:
            self._missed, self.match, self.on_turn = self.match.id, None, ()
            self._end_moves()

    async def _learn_result(self) -> None:
        if self._missed is None:
            return
        result = await asyncio.to_thread(fetch_result, self._session.url, self._missed)
        self._missed = None
        self._end(result.outcome if result else None)
        self._changed()

    def _hear(self, news: Notice) -> None:
        match news:
            case notices.Started():
                self._begin(news)
            case notices.Changed():
                self._follow(news)
            case notices.RoomChanged() | notices.StartRefused():
                self.info = news.room
                self.match = self.match and (news.room.match or self.match)
            case notices.Ended():
                self.info, self.match, self.on_turn = news.room, None, ()
                self._end_moves()
                self._end(news.outcome)
            case notices.Chat():
                self.chat.append(news)
            case notices.Suspended():
                self.suspension = Refused("conflict", news.text, {"suspended": news.reason})
            case notices.Farewell():
                self._close()
                return
        self._callbacks.call(news.type, news)
        for event in news.events if isinstance(news, notices.Started | notices.Changed) else ():
            self._callbacks.call("event", event)
        self._changed()

    def _follow(self, news: notices.Recorded | notices.View) -> None:
        if news.patch is not None:
            self._sent_view = apply_patch(self._sent_view, news.patch)
        elif news.view is not None:
            self._sent_view = news.view
        if self.match is not None:
            self.view, self._question, self._undo_seat = (
                self._sent_view,
                news.question,
                news.undo_seat,
            )
            if news.standing_events is not None:
                self.events = deque(news.standing_events, KEPT_EVENTS)
            self.events += news.events
        elif news.patch is not None or news.view is not None:
            self.waiting_view = self._sent_view
        self._set_clocks(news.clocks or self.clocks)
        if news.on_turn is not None:
            self.on_turn = news.on_turn
        if self._moves is not None:
            self._moves.follow(news.decision)
        if isinstance(news, notices.Recorded) and self.game.pace != "realtime":
            entry = news.entry
            if isinstance(entry, Undone):
                take_back(cast("list[Entry]", self.history), entry.count)
                if entry.alone and entry.seat == self.seat and self._moves is not None:
                    self._moves.took_back()
            elif not (isinstance(entry, Acted) and entry.transient):
                self.history.append(entry)
                del self.history[:-KEPT_HISTORY]

    def _set_clocks(self, clocks: Clocks | None) -> None:
        self._clocks, self._clocks_at = clocks, time.monotonic()

    def _end(self, outcome: Outcome | None) -> None:
        self.outcome = outcome if self.match is None else None
        self._ends += 1

    def _close(self) -> None:
        if self.is_closed:
            return
        self.is_closed, self.match, self.on_turn = True, None, ()
        self._end_moves()
        self._on_closed(self)
        self._callbacks.call("closed", self)
        self._changed()

    def _changed(self) -> None:
        self._changes += 1
        self._callbacks.call("change", self)
        self._session.wake()
