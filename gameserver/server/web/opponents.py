"""`POST /api/bots`: a built-in opponent, which is `gameserver bot` in a process of its own."""

from collections import Counter
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from gameserver.framework.counts import THIS_MACHINE, Tallies
from gameserver.framework.keys import digest
from gameserver.framework.names import GUEST_MARK
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem
from gameserver.server.web.children import Child, rule_file

MAX_BOTS = 8
IDLE_TIME = 60

_MATCHES = 1000  # it stays for as many as its opponent wants
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Order(BaseModel):
    room: int
    secret: str
    key: str | None = Field(default=None, pattern="^[0-9a-f]{32}$")


@dataclass(eq=False)
class _Bot:
    name: str
    room: int
    source: str
    """The address that called it."""
    process: Child
    idle_since: float | None
    """None while its room has a match."""


class Opponents:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._now = listener.core.time.source
        self._bots: list[_Bot] = []
        self._called = Tallies(60, self._now)
        self._numbers = count(1)
        self._plain_port: Any = None
        listener.core.directory.followers.append(self._follow)

    def respond(self, request: Request) -> Response:
        core, order = self._listener.core, Order.model_validate_json(request.body)
        room, source = core.directory.unlisted_too.get(order.room), request.source
        players = [member.player for member in room.members] if room else []
        keys = (player.key for player in players if not core.accounts.index.has_ended(player))
        if room is None or digest(order.secret) not in keys:
            return problem(403, "Only a player in the room can call a bot.")
        if not room.listed and order.key is None:
            return problem(400, "key: A bot needs the key of an unlisted room.")
        if core.games[room.game].is_realtime:
            return problem(409, "This game runs in real time, and the bot only takes turns.")
        called = {bot.name for bot in self._bots if bot.room == room.id}
        on_their_way = called - {player.name.removesuffix(GUEST_MARK) for player in players}
        is_full = len(players) + len(on_their_way) >= room.capacity
        if is_full or room.match is not None or room.reserved_for:
            return problem(409, "There is no free seat for a bot.")
        if source not in THIS_MACHINE and self._called[source] >= core.limits.new_bots_per_address:
            return problem(
                429, "Too many bots were called from your address. Try again in a minute."
            )
        if len(self._bots) >= MAX_BOTS and not self._free_one(source):
            return problem(503, f"All {MAX_BOTS} bots are playing. Try again later.")
        self._called.add(source)
        return Response.json({"name": self._start(room, order.key, source)}, 202)

    def _free_one(self, source: str) -> bool:
        """End a bot that has long been idle, or one of an address that has more than its share."""
        held, now = Counter(bot.source for bot in self._bots), self._now()

        def idle_time(bot: _Bot) -> float:
            return -1 if bot.idle_since is None else now - bot.idle_since

        bot = max(
            self._bots, key=lambda it: (idle_time(it) > IDLE_TIME, held[it.source], idle_time(it))
        )
        if idle_time(bot) <= IDLE_TIME and held[bot.source] <= held[source] + 1:
            return False
        self._bots.remove(bot)
        bot.process.kill()
        return True

    def _start(self, room: RoomInfo, key: str | None, source: str) -> str:
        rules, name = self._listener.core.games[room.game], f"Bot {next(self._numbers)}"
        options = {"server": self._url(), "room": room.id, "name": name, "matches": _MATCHES}
        if file := rule_file(rules):
            options["rules"] = file
        arguments = ["-m", "gameserver", "bot", rules.name]
        arguments += (f"--{option}={value}" for option, value in options.items())
        process = Child(self._listener.core, name, arguments, GAMESERVER_KEY=key or "")
        self._bots.append(bot := _Bot(name, room.id, source, process, self._now()))
        process.ended.addCallback(lambda _: self._forget(bot))
        return name

    def _url(self) -> str:
        """Unless the listener is plain HTTP over TCP, bots get a port of their own on loopback."""
        url = urlsplit(self._listener.url)
        if url.scheme == "http" and url.hostname and url.port:
            return f"http://{netloc((_LOOPBACK.get(url.hostname, url.hostname), url.port))}"
        if self._plain_port is None:
            reactor: Any = self._listener.core.time.reactor
            self._plain_port = reactor.listenTCP(0, self._listener.factory, interface="127.0.0.1")
        return f"http://127.0.0.1:{self._plain_port.getHost().port}"

    def _forget(self, bot: _Bot) -> None:
        if bot in self._bots:
            self._bots.remove(bot)
        if not self._bots and self._plain_port is not None:
            self._plain_port.stopListening()
            self._plain_port = None

    def _follow(self, room: RoomInfo) -> None:
        """Bots that are left to themselves would play on without end."""
        bots = {bot.name: bot for bot in self._bots if bot.room == room.id}
        for bot in bots.values():
            bot.idle_since = None if room.match else bot.idle_since or self._now()
            if all(each.player.name.removesuffix(GUEST_MARK) in bots for each in room.members):
                bot.process.kill()
