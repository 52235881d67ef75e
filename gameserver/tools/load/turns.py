"""The load of turn-based play: pairs of clients that repeat one scripted Gomoku game."""

import secrets
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from random import random
from typing import Any, TypeVar

from gameserver.codecs.gomokujson.client import fetch_uuid
from gameserver.codecs.xmlbot import messages as xml
from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address, Client, Engine, now
from gameserver.tools.load.native import Guest, seat_together
from gameserver.tools.load.websocket import JsonClient, json_frame

M = TypeVar("M")
Point = tuple[int, int]

SIZE = 15
SHORTEST_GAME, LONGEST_GAME = 9, 201


def scripted_game(length: int) -> list[Point]:
    """An odd number of moves on a 15 by 15 board, of which only the last makes five."""
    cells = [(x, y) for y in range(13) for x in range(SIZE)]
    black = [(x, y) for x, y in cells if (x + 2 * y) % 4 < 2]
    white = [cell for cell in cells if cell not in black]
    filler = [(white if n % 2 else black)[n // 2] for n in range(length - SHORTEST_GAME)]
    return filler + [(7 + n, 14) if n % 2 else (n // 2, 14) for n in range(SHORTEST_GAME)]


@dataclass
class Script:
    engine: Engine
    address: Address
    moves: Sequence[Point]
    pause: float
    """The mean time that a player thinks. With none, the loop is closed."""
    seated: int = 0
    finished: int = 0
    pace: Callable[["Player[Any]"], None] | None = None
    """In place of `pause`: it is given each player who comes on turn, and has it `move`."""


class Player(Client[M]):
    """Times each move until it is acknowledged, and checks each that it hears of."""

    def __init__(self, script: Script, name: str) -> None:
        super().__init__(script.engine)
        self.script = script
        self.address = script.address
        self.name = name
        self.seat: int | None = None
        self.step = 0
        self._sent_at: float | None = None
        script.engine.starters.append(self.take_turn)

    @abstractmethod
    def send_move(self, x: int, y: int) -> None: ...

    def begin(self, seat: int) -> None:
        self.script.seated += 1
        self.seat, self.step = seat, 0
        self.take_turn()

    def played(self, move: Point) -> None:
        moves = self.script.moves
        if self.step == len(moves) or move != moves[self.step]:
            raise UnexpectedMessage("a move came that was not the one played")
        if self.step % 2 != self.seat:
            self.engine.awaited -= 1
        elif self._sent_at is None:
            raise UnexpectedMessage("a move was acknowledged before it was sent")
        else:
            self.engine.arrived(self._sent_at)
        self._sent_at = None
        self.step += 1
        self.take_turn()

    def ended(self, has_won: bool) -> None:
        if self.step != len(self.script.moves) or has_won != (self.seat == 0):
            raise UnexpectedMessage("a match ended early, or with the wrong winner")
        self.script.finished += has_won
        self.seat = None

    def take_turn(self) -> None:
        if self.step % 2 == self.seat and self.step < len(self.script.moves):
            if self.script.pace:
                self.script.pace(self)
            elif self.script.pause and self.engine.is_running:
                self.engine.at(now() + 2 * random() * self.script.pause, self.move)
            else:
                self.move()

    def move(self, due: float | None = None) -> None:
        """With `due`, the delay counts from then, however late the move is sent."""
        if self.engine.is_running:
            self.engine.awaited += 2
            self._sent_at = due or now()
            self.send_move(*self.script.moves[self.step])


class XmlPlayer(Player[xml.Message | xml.Bad]):
    def enter(self) -> None:
        self.connect(self.address, MessageDecoder())
        self.write(encode(xml.Hello("1", "player", self.name, game="gomoku")))

    def send_move(self, x: int, y: int) -> None:
        self.write(_xml(xml.Move("1", (x, y))))

    def received(self, message: xml.Message | xml.Bad) -> None:
        match message:
            case xml.Confirmation(refusal=None):
                if self.seat is not None:
                    self.played(self.script.moves[self.step])
            case xml.Move(values=(x, y)):
                self.write(_XML_RECEIPT)
                self.played((x, y))
            case xml.Params():
                self.write(_XML_RECEIPT)
                self.begin(0 if message.begin else 1)
            case xml.GameOver():
                if self.seat == 1 and self.step == len(self.script.moves) - 1:
                    self.played(self.script.moves[-1])  # XB-9
                self.ended(message.winner == self.name)
                self.close()
                self.enter()
            case _:
                raise UnexpectedMessage(f"the server sent {message}")


_xml = cache(encode)
_XML_RECEIPT = encode(xml.Confirmation("1"))


class GomokuJsonPlayer(JsonClient, Player[Json]):
    partner: "GomokuJsonPlayer"
    is_logged_in = has_room = False
    farewell = json_frame({"action": "exitRoom"})

    def enter(self) -> None:
        uuid = fetch_uuid(self.address, self.name, secrets.token_hex())
        self.open("/", {"action": "login2", "userName": self.name, "type": "json", "uuid": uuid})

    def send_move(self, x: int, y: int) -> None:
        self.write(_drop(x, y))

    def received(self, message: Json) -> None:
        match message["action"]:
            case "playUser":
                if (message["user"] == self.name) != (self.step % 2 == self.seat):
                    raise UnexpectedMessage("the wrong player was given the turn")
            case "drop":
                self.played((int(message["x"]), int(message["y"])))
            case "login" if message["isLogin"] == "true":
                self.is_logged_in = True
                if self.partner.is_logged_in:
                    self.say({"action": "createRoom", "name": "Load"})
            case "joinRoom" if message["user"] == self.name:
                self.say({"action": "prepare"})
                if not self.partner.has_room:
                    self.partner.say({"action": "joinRoom", "roomId": message["roomId"]})
                self.has_room = True
            case "chessType":
                self.begin(int(message["type"]))
            case "chessEnd":
                self.ended(message["isWin"] == "true")
                self.say({"action": "prepare"})
            case "login" | "error" | "userDrop" | "exitRoom":
                raise UnexpectedMessage(f"the server sent {message}")


@cache
def _drop(x: int, y: int) -> bytes:
    return json_frame({"action": "drop", "x": str(x), "y": str(y)})


class NativePlayer(Guest, Player[Json]):
    def send_move(self, x: int, y: int) -> None:
        self.write(_act(x, y))

    def started(self, seat: int, news: Json) -> None:
        self.begin(seat)

    def changed(self, news: Json) -> None:
        if news["type"] == "entry" and news["entry"]["kind"] == "acted":
            args = news["entry"]["actions"][0]["args"]
            if self.view["board"]["cells"][args["y"] * SIZE + args["x"]] != self.step % 2:
                raise UnexpectedMessage("the board lacks the stone that was played")
            self.played((args["x"], args["y"]))

    def finished(self, outcome: Json) -> None:
        self.ended(outcome["winner"] == self.seat)


@cache
def _act(x: int, y: int) -> bytes:
    return json_frame({"type": "act", "action": "place", "args": {"x": x, "y": y}})


def _seat_gomokujson(script: Script, name: str) -> None:
    first, second = (GomokuJsonPlayer(script, name + side) for side in "ab")
    first.partner, second.partner = second, first
    first.enter()
    second.enter()


def _seat_xmlbot(script: Script, name: str) -> None:
    for side in "ab":
        XmlPlayer(script, name + side).enter()


def _seat_native(script: Script, name: str) -> None:
    seat_together([NativePlayer(script, name + side) for side in "ab"], "gomoku")


PLAYERS: dict[str, Callable[[Script, str], None]] = {
    "gomokujson": _seat_gomokujson,
    "xmlbot": _seat_xmlbot,
    "native": _seat_native,
}
"""Each seats a pair, whose names begin with the one given."""


def seat_players(
    engine: Engine, protocol: str, address: Address, matches: int, moves: int, rate: float | None
) -> Script:
    """Get this many matches as far as their first move. `rate` is moves a second, in all."""
    script = Script(engine, address, scripted_game(moves), matches / rate if rate else 0)
    tag = secrets.token_hex(3)
    for number in range(matches):
        PLAYERS[protocol](script, f"load-{tag}-{number}")
        engine.poll()
    engine.wait_until(lambda: script.seated == 2 * matches, "Seating the players")
    return script
