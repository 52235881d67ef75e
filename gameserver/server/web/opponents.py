"""`POST /api/bots`: a built-in opponent, which is `gameserver bot` in a process of its own."""

from collections import defaultdict
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from gameserver.framework.keys import digest
from gameserver.framework.rooms.info import RoomInfo
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.http import Request, Response
from gameserver.framework.wire.listener import Listener
from gameserver.server.replays.service import problem
from gameserver.server.web.children import Child, rule_file

MAX_BOTS = 8

_MATCHES = 1000  # it stays for as many as its opponent wants
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Order(BaseModel):
    room: int
    secret: str
    key: str | None = Field(default=None, pattern="^[0-9a-f]{32}$")


class Opponents:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._bots: defaultdict[int, dict[str, Child]] = defaultdict(dict)
        self._numbers = count(1)
        self._plain_port: Any = None
        listener.core.directory.followers.append(self._follow)

    def respond(self, request: Request) -> Response:
        order = Order.model_validate_json(request.body)
        room = self._listener.core.directory.unlisted_too.get(order.room)
        players = [member.player for member in room.members] if room else []
        if room is None or digest(order.secret) not in (player.key for player in players):
            return problem(403, "Only a player in the room can call a bot.")
        if not room.listed and order.key is None:
            return problem(400, "key: A bot needs the key of an unlisted room.")
        if self._listener.core.games[room.game].is_realtime:
            return problem(409, "This game runs in real time, and the bot only takes turns.")
        on_their_way = self._bots.get(room.id, {}).keys() - {player.name for player in players}
        is_full = len(players) + len(on_their_way) >= room.capacity
        if is_full or room.match is not None or room.reserved_for:
            return problem(409, "There is no free seat for a bot.")
        if sum(map(len, self._bots.values())) >= MAX_BOTS:
            return problem(503, f"All {MAX_BOTS} bots are playing. Try again later.")
        if (url := self._url()) is None:
            return problem(503, "A bot cannot reach this listener, which is not on TCP.")
        return Response.json({"name": self._start(room, order.key, url)}, 202)

    def _start(self, room: RoomInfo, key: str | None, url: str) -> str:
        rules, name = self._listener.core.games[room.game], f"Bot {next(self._numbers)}"
        options = {"server": url, "room": room.id, "name": name, "matches": _MATCHES}
        if file := rule_file(rules):
            options["rules"] = file
        arguments = ["-m", "gameserver", "bot", rules.name]
        arguments += (f"--{option}={value}" for option, value in options.items())
        bot = Child(self._listener.core, name, arguments, GAMESERVER_KEY=key or "")
        self._bots[room.id][name] = bot
        bot.ended.addCallback(lambda _: self._forget(room.id, name))
        return name

    def _url(self) -> str | None:
        """No certificate names the loopback address, so under TLS bots get a plain port there."""
        url = urlsplit(self._listener.url)
        if url.scheme == "http" and url.hostname and url.port:
            return f"http://{netloc((_LOOPBACK.get(url.hostname, url.hostname), url.port))}"
        if url.scheme != "https":
            return None
        if self._plain_port is None:
            reactor: Any = self._listener.core.time.reactor
            self._plain_port = reactor.listenTCP(0, self._listener.factory, interface="127.0.0.1")
        return f"http://127.0.0.1:{self._plain_port.getHost().port}"

    def _forget(self, room: int, name: str) -> None:
        del self._bots[room][name]
        if not self._bots[room]:
            del self._bots[room]
        if not self._bots and self._plain_port is not None:
            self._plain_port.stopListening()
            self._plain_port = None

    def _follow(self, room: RoomInfo) -> None:
        """Bots that are left to themselves would play on without end."""
        bots = self._bots.get(room.id, {})
        if all(member.player.name in bots for member in room.members):
            for bot in bots.values():
                bot.kill()
