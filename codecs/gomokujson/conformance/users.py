"""The users that cases are written with, and how they come to be in a room or a game.

Messages are plain dicts, spelt as in the spec, so that no slip in the codec's models can hide.
"""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import urlencode

import pyjson5
from pydantic import Field, SecretStr, field_validator

from gameserver.codecs.gomokujson.codec import Malformed, decode_notice, decode_request
from gameserver.framework.conformance import (
    TEXT,
    Blocked,
    Mismatch,
    Options,
    Skip,
    Such,
    Trial,
    check,
    matches,
)
from gameserver.framework.conformance.web import Response, WebDecoder, WebPeer, web_wire
from gameserver.protocol import Json, ProtocolError, proof_of

LOGIN_PATH = "/app/gobang/info.php"
FORM = "application/x-www-form-urlencoded"
LABELS = ("Ada", "Bo", "Cy")

DIGITS = Such("digits in a string", lambda value: isinstance(value, str) and value.isdecimal())
STRING = Such("a string", lambda value: isinstance(value, str))
ARRAY = Such("an array", lambda value: isinstance(value, list))

MAX_COUNTDOWN = 60

Point = tuple[int, int]


class GomokuJsonOptions(Options):
    accounts: SecretStr | None = Field(
        default=None, description="Three accounts to use, as NAME:PASSWORD,NAME:PASSWORD,…"
    )
    registration: Literal["open", "closed"] = Field(
        default="open", description="Whether a first login makes an account."
    )
    websocket_port: int | None = Field(
        default=None, ge=1, le=65535, description="The WebSocket's port, if not the login's."
    )
    websocket_path: str | None = Field(
        default=None, pattern="^/", description="The WebSocket's path, if not /."
    )
    countdown: int = Field(default=3, ge=0, description="Seconds from both ready to the start.")
    size: int = Field(default=15, ge=9, description="The board's side.")
    reconnect_grace: float = Field(default=60, gt=0, description="Seconds that a seat is kept.")
    greeting_time: float = Field(default=10, gt=0, description="Seconds allowed for login2.")
    move_time: float = Field(default=300, gt=0, description="The seconds for a move.")
    bot_room: int | None = Field(
        default=None, description="A room in which a bot that cannot agree to an undo is ready."
    )

    @field_validator("accounts")
    @classmethod
    def _three(cls, accounts: SecretStr) -> SecretStr:
        pairs = accounts.get_secret_value().split(",")
        if len(pairs) != len(LABELS) or not all(":" in pair for pair in pairs):
            raise ValueError("give three, as NAME:PASSWORD,NAME:PASSWORD,NAME:PASSWORD")
        return accounts


Run = Trial[GomokuJsonOptions]


def parse(text: str, from_server: bool = True) -> Json:
    try:
        message = pyjson5.decode(text)
    except (pyjson5.Json5Exception, ValueError):
        raise ProtocolError(f"{text[:200]!r} is not JSON, nor JSON5.") from None
    if not isinstance(message, dict) or not isinstance(message.get("action"), str):
        raise ProtocolError(f"{text[:200]!r} is not an object with an action.")
    return message


WIRE = web_wire(parse)


def read_capture(from_server: bool) -> WebDecoder:
    def parse_strictly(text: str) -> Json:
        if isinstance(typed := (decode_notice if from_server else decode_request)(text), Malformed):
            raise ProtocolError(typed.reason)
        return parse(text)

    return WebDecoder(parse_strictly, from_server)


def post(t: Run, body: bytes, content_type: str = FORM) -> tuple[Response, Json]:
    """The response, and the message in its body."""
    http = WebPeer(t, "HTTP", WIRE)
    response = http.request("POST", LOGIN_PATH, body, content_type=content_type)
    http.hang_up()
    try:
        reply = parse(response.body.decode(errors="replace"))
    except ProtocolError as error:
        raise Mismatch("a login reply", f"status {response.status}, and {error}") from None
    if t.options.accounts and isinstance(uuid := reply.get("uuid"), str):
        t.transcript.secrets.add(uuid)
    return response, reply


def form(name: str, proof: str, kind: str = "login") -> bytes:
    return urlencode({"type": kind, "user": name, "pass": proof}).encode()


def credentials(t: Run, label: str) -> tuple[str, str]:
    """A name, and its password as the form has it."""
    if t.options.accounts is None:
        return t.unique(label), proof_of(t.unique("password"))
    t.claim_lobby()
    pair = t.options.accounts.get_secret_value().split(",")[LABELS.index(label)]
    name, _, password = pair.partition(":")
    t.transcript.secrets.add(proof := proof_of(password))
    return name, proof


def fetch_uuid(t: Run, name: str, proof: str) -> str:
    _, reply = post(t, form(name, proof))
    if reply.get("type") == "error" and not t.options.accounts:
        raise Blocked("The server made no account for a new name. Give it some with -o accounts=…")
    check("the login reply", reply, {"action": "login", "type": "ok", "uuid": TEXT})
    return str(reply["uuid"])


def with_new_accounts(t: Run) -> None:
    if t.options.accounts or t.options.registration == "closed":
        raise Skip("It needs new accounts, so open registration and no -o accounts.")


class User(WebPeer):
    ignored: object = {"action": "onlineInfo"}
    name = uuid = id = ""
    room: str

    def __init__(self, t: Run, label: str) -> None:
        super().__init__(t, label, WIRE, t.options.websocket_port)
        path = t.options.websocket_path or t.websocket_path
        response = self.handshake(path or "/")
        if response.status != 101 and not (path or t.options.websocket_port):
            raise Blocked(
                f"A request for a WebSocket at / got status {response.status}. "
                "Say where it is with -o websocket_port=… or -o websocket_path=…"
            )
        self.check_upgrade(response)

    @property
    def who(self) -> dict[str, str]:
        return {"user": self.name, "userId": self.id}

    def do(self, action: str, **fields: object) -> None:
        self.send({"action": action, **fields})

    def gets(self, action: str, **fields: object) -> Json:
        """Sooner or later, since the original leaves the order open."""
        return self.find({"action": action, **fields})

    def next_is(self, action: str, **fields: object) -> Json:
        return self.expect({"action": action, **fields})

    def is_refused(self, status: int, action: str, **fields: object) -> None:
        self.do(action, **fields)
        self.next_is("error", id=str(status), msg=TEXT)

    def log_in(self, name: str, uuid: str) -> Json:
        self.name, self.uuid = name, uuid
        self.do("login2", userName=name, type="json", uuid=uuid)
        return self.gets("login", isLogin="true")

    def catch_up(self) -> Json:
        """Drop all that was sent so far. Gives the user's record."""
        info = self.record()
        self.forget()
        return info

    def record(self) -> Json:
        """All that was sent before it has then been read."""
        self.do("userInfo")
        return self.gets("userInfo", userId=STRING)

    def hears_nothing(self) -> None:
        self.do("getAnnouncement")
        self.next_is("announcement")

    def creates_room(self) -> None:
        """The original does not say how the creator learns the room's id, so any way will do."""
        self.do("createRoom", name=self.name)
        self.record()
        with_id = {"roomId": STRING}
        found = self.poll(0, with_id) or self.listed_room()[0]
        self.room = (found if matches(with_id, found) else self.find(with_id))["roomId"]

    def page(self, number: int) -> Json:
        self.do("getRoomList", page=str(number))
        return self.gets("roomList", list=ARRAY)

    def listed_room(self) -> Json:
        """Other cases' rooms come and go, and can move this one to a page that has been read."""
        for _ in range(5):
            for number in range(100):
                rooms = self.page(number)["list"]
                check("the rooms", rooms, [ARRAY] * len(rooms))
                for room in rooms:
                    if any(matches({"userId": self.id}, each) for each in room):
                        return room
                if number and not rooms:
                    break
        raise Mismatch(f"a room with {self.label} in the list", "none")

    def awaits_start(self) -> None:
        """For as long as the options say, or as the server's countdown does."""
        seconds = self.trial.options.countdown
        either = Such("countdown or startGame", lambda it: it in ("countdown", "startGame"))
        first = self.find({"action": either}, extra=seconds)
        if first["action"] == "countdown":
            if matches({"second": DIGITS}, first):
                seconds = max(seconds, min(int(first["second"][:9]), MAX_COUNTDOWN))
            self.find({"action": "startGame"}, extra=seconds)

    def joins(self, owner: "User") -> None:
        self.room = owner.room
        self.do("joinRoom", roomId=owner.room, roomName=owner.name)

    def drop(self, x: int, y: int) -> None:
        self.do("drop", x=str(x), y=str(y))

    def board(self) -> str:
        self.do("getChessboardData")
        return str(self.gets("chessboard", info=DIGITS)["info"])

    def goodbye(self) -> None:
        if self.id:
            self.do("exitRoom")
        super().goodbye()


def logged_in(t: Run, label: str = "Ada") -> User:
    with t.setting_up("O"):
        name, proof = credentials(t, label)
        uuid = fetch_uuid(t, name, proof)
        it = User(t, label)
        it.log_in(name, uuid)
    return it


def user(t: Run, label: str = "Ada") -> User:
    """One who knows its id."""
    it = logged_in(t, label)
    with t.setting_up("D"):
        if t.options.accounts:  # an earlier case may have left a seat kept
            it.do("exitRoom")
        it.id = it.catch_up()["userId"]
    return it


def again(t: Run, earlier: User) -> User:
    """The same user, on a new socket."""
    it = User(t, f"{earlier.label}'")
    it.log_in(earlier.name, earlier.uuid)
    it.id = earlier.id
    return it


def owner(t: Run, label: str = "Ada") -> User:
    it = user(t, label)
    with t.setting_up("D"):
        it.creates_room()
        it.catch_up()
    return it


def room(t: Run) -> tuple[User, User]:
    """Its owner, and a guest."""
    ada, bo = owner(t), user(t, "Bo")
    with t.setting_up("O"):
        bo.joins(ada)
        bo.gets("joinRoom")
        catch_up(ada, bo)
    return ada, bo


def catch_up(*users: User) -> None:
    for each in users:
        each.catch_up()


def start(*users: User) -> None:
    for each in users:
        each.do("prepare")
    for each in users:
        each.awaits_start()


def next_game(t: Run, ada: User, bo: User) -> tuple[User, User]:
    """Who begins, and the other."""
    with t.setting_up():
        start(ada, bo)
    with t.setting_up("D"):
        ada.record()
        if turn := ada.poll(0, {"action": "playUser", "userId": STRING}):
            begins = turn["userId"] == ada.id
        else:
            ada.do("getChessType")
            begins = ada.gets("chessType", type=STRING)["type"] == "0"
        catch_up(ada, bo)
    return (ada, bo) if begins else (bo, ada)


def game(t: Run, *moves: Point) -> tuple[User, User]:
    players = next_game(t, *room(t))
    with t.setting_up():
        play(players, moves)
        catch_up(*players)
    return players


def play(players: Sequence[User], moves: Sequence[Point]) -> None:
    for number, (x, y) in enumerate(moves):
        players[number % 2].drop(x, y)
        players[number % 2].gets("drop", x=str(x), y=str(y))


def stones(t: Run, **digits: Sequence[Point]) -> str:
    """A board, given where `black` and `white` have stones."""
    size, cells = t.options.size, ["0"] * t.options.size**2
    for colour, points in digits.items():
        for x, y in points:
            cells[y * size + x] = {"white": "1", "black": "2"}[colour]
    return "".join(cells)
