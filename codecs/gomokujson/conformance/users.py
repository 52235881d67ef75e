"""The users that cases are written with, and how they come to be in a room or a game.

Messages are plain dicts, spelt as in the spec, so that no slip in the codec's models can hide.
"""

from collections.abc import Sequence
from typing import Literal
from urllib.parse import urlencode

import pyjson5
from pydantic import Field, SecretStr, field_validator

from gameserver.codecs.gomokujson.codec import Malformed, decode_notice, decode_request
from gameserver.codecs.gomokujson.conformance.invariants import (
    DIGITS,
    STRING,
    GomokuJsonInvariants,
    Member,
    users_in,
)
from gameserver.framework.conformance import (
    TEXT,
    Blocked,
    Mismatch,
    Options,
    Skip,
    Trial,
    check,
    either,
    matches,
)
from gameserver.framework.conformance.web import Response, WebDecoder, WebPeer, web_wire
from gameserver.protocol import Json, ProtocolError, proof_of

LOGIN_PATH = "/app/gobang/info.php"
FORM = "application/x-www-form-urlencoded"
LABELS = ("Ada", "Bo", "Cy")

ANNOUNCEMENT = {"action": either("announcement", "Announcement")}  # the original has both
ERROR = {"action": "error"}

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
    room_stays: bool = Field(
        default=True, description="Whether a room outlasts its creator's exit."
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


def credentials(t: Run, label: str, name: str | None = None) -> tuple[str, str]:
    """A name, and its password as the form has it."""
    if t.options.accounts is None:
        return t.unique(name or label), proof_of(t.unique("password"))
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


class User(Member):
    invariants = GomokuJsonInvariants
    ignored: object = {"action": "onlineInfo"}
    uuid = id = room = room_name = ""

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
    def who(self) -> dict[str, object]:
        return {"user": self.name, "userId": self.id or STRING}

    def arrived(self, message: Json) -> None:
        """The original does not say how a user learns its id, so any way will do."""
        self.id = self.id or next((it for name, it in users_in(message) if name == self.name), "")
        super().arrived(message)

    def do(self, action: str, **fields: object) -> None:
        """With the fields that the original's example of this request always has."""
        if action in ("exitRoom", "prepare", "regretChess") and self.id:
            fields = {"userId": self.id, **fields}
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
        """All that was sent before it has then been read. A server may send it in two parts."""
        for request in (requests := [{"action": "userInfo"}, {"action": "getAnnouncement"}]):
            self.send(request)
        info = self.gets("userInfo")
        after = next(n for n, each in enumerate(self.heard) if each is info)
        last = self.find(ANNOUNCEMENT)
        while not any(each is last for each in self.heard[after:]):
            last = self.find(ANNOUNCEMENT)
        self.trial.transcript.put_aside(*requests, info, last)
        while more := self.poll(0, {"action": "userInfo"}):
            info = info | more
        return info

    def hears_nothing(self) -> None:
        self.do("getAnnouncement")
        self.next_is("announcement")

    def creates_room(self, name: str | None = None) -> None:
        """The original does not say how the creator learns the room's id, so any way will do."""
        self.room_name = name or self.name
        self.do("createRoom", name=self.room_name)
        self.record()
        with_id = {"roomId": STRING}
        found = self.poll(0, {**with_id, "user": self.name}) or self.poll(0, with_id)
        found = found or self.listed_room()[0]
        self.room = (found if matches(with_id, found) else self.find(with_id))["roomId"]

    def page(self, number: int) -> Json:
        self.do("getRoomList", page=str(number))
        return self.find(either({"action": "roomList"}, ERROR))

    def counts_room(self) -> int | None:
        self.do("getRoomSons", roomId=self.room)
        nums: int | None = self.find(either({"action": "roomSons"}, ERROR)).get("nums")
        return nums

    def listed_room(self) -> Json:
        """Other cases' rooms come and go, and can move this one to a page that has been read."""
        for _ in range(5):
            for number in range(100):
                rooms = self.page(number).get("list", [])
                for room in rooms:
                    if any(matches({"user": self.name}, each) for each in room):
                        return room
                if number and not rooms:
                    break
        raise Mismatch(f"a room with {self.label} in the list", "none")

    def awaits_start(self) -> None:
        """For as long as the options say, or as the server's countdown does."""
        seconds = self.trial.options.countdown
        first = self.find({"action": either("countdown", "startGame")}, extra=seconds)
        if first["action"] == "countdown":
            self.find({"action": "startGame"}, extra=max(seconds, seconds_of(first)))

    def joins(self, owner: "User") -> None:
        self.room, self.room_name = owner.room, owner.room_name
        self.do("joinRoom", roomId=self.room, roomName=self.room_name)

    def enters(self, owner: "User") -> None:
        self.joins(owner)
        with self.trial.judging("GJ-13"):
            self.id = owner.gets("joinRoom", **self.who, roomId=self.room)["userId"]

    def drop(self, x: int, y: int) -> None:
        self.do("drop", x=str(x), y=str(y))

    def board(self) -> str:
        self.do("getChessboardData", type="chars")
        return str(self.gets("chessboard", info=DIGITS)["info"])

    def goodbye(self) -> None:
        if self.uuid:
            self.do("exitRoom")
        super().goodbye()


def seconds_of(countdown: Json) -> int:
    return min(int(countdown["second"][:9]), MAX_COUNTDOWN)


def logged_in(t: Run, label: str = "Ada", name: str | None = None) -> User:
    with t.setting_up("O"):
        name, proof = credentials(t, label, name)
        with t.judging("GJ-1"):
            uuid = fetch_uuid(t, name, proof)
        with t.judging("GJ-2"):
            it = User(t, label)
            it.log_in(name, uuid)
    return it


def user(t: Run, label: str = "Ada", name: str | None = None) -> User:
    """One who has read all that a login brings."""
    it = logged_in(t, label, name)
    with t.setting_up("D"):
        if t.options.accounts:  # an earlier case may have left a seat kept
            it.do("exitRoom")
        it.catch_up()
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
        bo.enters(ada)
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
    with t.setting_up(), t.judging("GJ-21"):
        start(ada, bo)
    ada.winners = bo.winners = set()
    with t.setting_up("D"):
        ada.record()
        if turn := ada.poll(0, {"action": "playUser"}):
            begins = turn["user"] == ada.name
        else:
            ada.do("getChessType")
            begins = ada.gets("chessType", type=STRING)["type"] == "0"
        catch_up(ada, bo)
    return (ada, bo) if begins else (bo, ada)


def game(t: Run, *moves: Point) -> tuple[User, User]:
    players = next_game(t, *room(t))
    with t.setting_up(), t.judging("GJ-22"):
        play(players, moves)
        catch_up(*players)
    return players


def play(players: Sequence[User], moves: Sequence[Point]) -> None:
    for number, (x, y) in enumerate(moves):
        players[number % 2].drop(x, y)
        players[(number + 1) % len(players)].gets("drop", x=str(x), y=str(y))


def colours(t: Run, players: tuple[User, User]) -> list[str]:
    """Their stones' digits, as each says that it has: GJ-26 counts unlike GJ-24."""
    with t.setting_up(), t.judging("GJ-26"):
        for each in players:
            each.do("getChessType")
        types = [each.gets("chessType")["type"] for each in players]
        check("the two answers to getChessType", sorted(types), ["0", "1"])
    return ["2" if each == "0" else "1" for each in types]


def stones(t: Run, **digits: Sequence[Point]) -> str:
    """A board, given where `black` and `white` have stones."""
    size, cells = t.options.size, ["0"] * t.options.size**2
    for colour, points in digits.items():
        for x, y in points:
            cells[y * size + x] = {"white": "1", "black": "2"}[colour]
    return "".join(cells)
