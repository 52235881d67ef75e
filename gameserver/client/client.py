"""A player on a daemon: logging in, and finding a room."""

import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress

from gameserver.client.callbacks import Callback, Callbacks
from gameserver.client.errors import Refused
from gameserver.client.link import Link
from gameserver.client.room import Room
from gameserver.client.session import Session
from gameserver.codecs.native import notices
from gameserver.codecs.native.notices import Notice
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.values import Json, JsonObject

Jwt = str | Callable[[], str | Awaitable[str]]
Times = TimeControl | Mapping[str, float]

_EVENTS = "invited", "announcement", "suspended", "disconnected", "reconnected"


@asynccontextmanager
async def connect(
    url: str,
    *,
    name: str = "Guest",
    password: str | None = None,
    create: bool = False,
    token: str | None = None,
    jwt: Jwt | None = None,
    secret: str | None = None,
    reconnect_for: float | None = 120,
) -> AsyncIterator["Client"]:
    """Log in at a `web` listener. Leaving the block closes the connection, and keeps any seat."""
    login = _given(name=name, password=password, create=create or None, token=token, secret=secret)
    client = Client(url, login, jwt, reconnect_for)
    try:
        await client._session.open()
        yield client
    finally:
        await client._session.close()


class Client:
    player: notices.Player
    secret: str
    token: str | None
    games: dict[str, notices.Game]
    announcement: str | None

    def __init__(
        self, url: str, login: JsonObject, jwt: Jwt | None, reconnect_for: float | None
    ) -> None:
        self.room: Room | None = None
        self._login = login
        self._jwt = jwt
        self._return: JsonObject | None = None
        self._set_aside: set[int] = set()
        """The rooms that it has stepped away from."""
        self._is_astray = False
        """Whether a hello has put it into another of its rooms than the one that it was in."""
        self._callbacks = Callbacks(_EVENTS)
        self._session = Session(url, self._greet, self._hear, self._tell_status, reconnect_for)

    @property
    def is_connected(self) -> bool:
        return self._session.is_connected

    def on(self, event: str, callback: Callback) -> Callable[[], None]:
        """Call a function, or start a coroutine, at each such event. Gives a way to stop that."""
        return self._callbacks.add(event, callback)

    async def rooms(self, game: str | None = None) -> list[notices.Room]:
        """The listed rooms, oldest first."""
        found: list[notices.Room] = []
        while True:
            after = found[-1].id if found else 0
            page = await self._session.insist(_given(type="list_rooms", game=game, after=after))
            found += page.rooms
            if not page.more:
                return found

    async def my_rooms(self) -> tuple[notices.HeldRoom, ...]:
        """The rooms in which it holds a seat or is the screen, each with its `marks` and `key`."""
        rooms: tuple[notices.HeldRoom, ...]
        rooms = (await self._session.insist({"type": "my_rooms"})).rooms
        return rooms

    async def inbox(self) -> notices.Inbox:
        """The `rematches` that are offered to it, and the `results` that it has not seen."""
        inbox: notices.Inbox = await self._session.insist({"type": "inbox"})
        return inbox

    async def seen(self, match: str) -> None:
        """Take this match's result out of the inbox."""
        await self._session.insist({"type": "seen", "match": match})

    async def step_away(self) -> None:
        """Leave the room, and keep the seat. `join` takes it up again."""

        def stepped_away(_: notices.Ok) -> None:
            if self.room is not None:
                self._set_aside.add(self.room.id)
                self.room._close()

        await self._session.ask({"type": "step_away"}, stepped_away)

    async def quick_match(
        self,
        game: str,
        *,
        options: JsonObject | None = None,
        time_control: Times | None = None,
        seat: int | None = None,
    ) -> Room:
        choices = _given(game=game, options=options, time_control=time_control, seat=seat)
        return await self._enter({"type": "quick_match", **choices})

    async def create_room(
        self,
        game: str,
        name: str = "",
        *,
        listed: bool = True,
        options: JsonObject | None = None,
        time_control: Times | None = None,
        seat: int | None = None,
        code: bool = False,
        play: bool = True,
    ) -> Room:
        """With `code` it gets a short code. Without `play`, this client is its shared screen."""
        choices = _given(game=game, options=options, time_control=time_control, seat=seat)
        terms = _given(name=name, listed=listed, code=code, play=play)
        return await self._enter({"type": "create_room", **terms, **choices})

    async def join(self, room: int, key: str | None = None, *, seat: int | None = None) -> Room:
        return await self._enter(_given(type="join", room=room, key=key, seat=seat))

    async def join_by_code(self, code: str, *, seat: int | None = None) -> Room:
        def enter(answer: notices.SceneShown) -> Room:
            scene = answer.scene  # the code may be another room's by the time that it comes back
            return self._open(scene, _given(type="join", room=scene.room.id, key=scene.key))

        room: Room = await self._session.ask(_given(type="join", code=code, seat=seat), enter)
        return room

    async def watch(self, room: int, key: str | None = None) -> Room:
        return await self._enter(_given(type="watch", room=room, key=key))

    async def rematch(self, match: str) -> Room:
        """Open a room for the players of that match, who are invited, or join the one for it."""
        return await self._enter({"type": "rematch", "match": match})

    async def decline(self, room: int, key: str | None = None) -> None:
        """Say no to the rematch that this room is for. As for `join`, be in no room."""
        entered = await self.watch(room, key)
        try:
            await entered._ask({"type": "decline"})
        finally:
            # A `watch` takes up a seat that this player holds there, and `leave` would give it up.
            await (self.step_away() if entered.me or entered.is_screen else entered.leave())

    async def _enter(self, request: JsonObject) -> Room:
        room: Room = await self._session.ask(request, lambda it: self._open(it.scene, request))
        return room

    def _open(self, scene: notices.Scene, entrance: JsonObject | None) -> Room:
        if self.room is not None:
            self.room._close()
        self._set_aside.discard(scene.room.id)
        game = self.games[scene.room.game]
        self.room = Room(self._session, game, scene, self.player.id, entrance, self._forget)
        return self.room

    def _forget(self, room: Room) -> None:
        if self.room is room:
            self.room = None

    async def _greet(self, link: Link) -> None:
        self.games = {game.name: game for game in (await link.ask({"type": "list_games"})).games}
        room, self._is_astray = self.room, False
        try:
            welcome = await self._say_hello(link, self._return or self._login)
        except Refused:
            if self._return is None or "password" not in self._login:
                raise
            welcome = await self._say_hello(link, {**self._login, "create": False})  # a day is over
        if self._is_astray:
            with suppress(Refused):
                await link.ask({"type": "step_away"})
        if room is not None:
            is_back = welcome.scene is not None and not self._is_astray
            is_back = is_back or await self._go_back(link, room)
            if not is_back and room.suspension is None:
                room._miss_match()
            await room._learn_result()
            if not is_back:
                room._close()
        self._is_astray = False

    async def _say_hello(self, link: Link, login: JsonObject) -> notices.Welcome:
        jwt = self._jwt() if callable(self._jwt) else self._jwt
        proof = _given(jwt=await jwt if inspect.isawaitable(jwt) else jwt)
        hello = {"type": "hello", "patches": True, **login, **proof}
        welcome: notices.Welcome = await link.ask(hello, self._welcomed)
        return welcome

    def _welcomed(self, welcome: notices.Welcome) -> notices.Welcome:
        self.player, self.secret, self.token = welcome.player, welcome.secret, welcome.token
        self.announcement = welcome.announcement
        proof = {"token": self.token} if self.token else {"secret": self.secret}
        self._return = {"name": self._login["name"], **proof}
        if (scene := welcome.scene) is None:
            return welcome
        if self.room is not None and self.room.id == scene.room.id:
            self.room._resume(scene, self.player.id)
        elif self.room is None and scene.room.id not in self._set_aside:
            self._open(scene, None)
        else:
            self._is_astray = True
        return welcome

    async def _go_back(self, link: Link, room: Room) -> bool:
        """For a seat that the hello did not take up, a watcher, or a player who only waited."""

        def resume(answer: notices.SceneShown) -> None:
            self._is_astray = False
            room._resume(answer.scene, self.player.id)

        try:
            held = [each.id for each in (await link.ask({"type": "my_rooms"})).rooms]
            own_seat = _given(type="join", room=room.id, key=room.key)
            if entrance := own_seat if room.id in held else room._way_back:
                await link.ask(entrance, resume)
                return True
        except Refused as refusal:
            room.suspension = refusal if refusal.is_suspension else None
        return False

    def _hear(self, news: Notice) -> None:
        if isinstance(news, notices.Announcement):
            self.announcement = news.text
        if isinstance(news, notices.Suspended) and self.room and self.room.id == news.room:
            self.room._hear(news)
        if news.type in _EVENTS:
            self._callbacks.call(news.type, news)
        elif (room := self.room) is not None and not self._is_astray:
            room._hear(news)
            match news:
                case notices.RoomChanged(change="left" | "lost" | "kicked", player=gone):
                    if gone.id == self.player.id:
                        room._close()

    def _tell_status(self, is_connected: bool) -> None:
        self._callbacks.call("reconnected" if is_connected else "disconnected", self)


def _given(**fields: Json) -> JsonObject:
    return {key: value for key, value in fields.items() if value is not None}
