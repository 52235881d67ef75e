"""The clients that cases are written with, and how they come to be in a room or a match.

Messages are plain dicts, spelt as in the spec. The server must have `gomoku` and `coin_race`.
"""

import json
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr

from gameserver.codecs.native.codec import decode_notice, decode_request, unpack
from gameserver.codecs.native.requests import Malformed
from gameserver.framework.conformance import TEXT, Options, Such, Trial, check
from gameserver.framework.conformance.web import WebPeer, web_wire
from gameserver.protocol import Action, Json, ProtocolError, apply_patch

PATH = "/ws"
DUEL, RACE = "gomoku", "coin_race"

ANSWER = Such("an answer", lambda message: isinstance(message, dict) and "id" in message)

Point = tuple[int, int]


class NativeOptions(Options):
    registration: Literal["open", "closed"] = Field(
        default="open", description="Whether a hello can make an account."
    )
    account: str | None = Field(default=None, description="An account, if registration is closed.")
    password: SecretStr | None = Field(default=None, description="That account's password.")
    secret_game: str | None = Field(
        default=None, description="A short game for two, whose first action is a secret."
    )
    asking_game: str | None = Field(
        default=None,
        description="A game for two with a waiting room's actions, in which random play soon meets"
        " a question, an event and a step that may be taken back.",
    )
    tick_game: str | None = Field(
        default=None, description="A game with 4 or more ticks a second, that one can play alone."
    )
    tick_input: Annotated[Action | None, BeforeValidator(json.loads)] = Field(
        default=None, description='An input in that game, as {"name": …, "args": {…}}.'
    )
    hosted_room: int | None = Field(
        default=None, description="A waiting room that a host on another protocol has opened."
    )
    bot_room: int | None = Field(
        default=None, description="A Gomoku room with a ready bot that cannot agree to an undo."
    )
    origin: str | None = Field(default=None, description="One of the listener's origins.")
    countdown: int = Field(default=0, ge=0, description="Seconds from all ready to the start.")
    reconnect_grace: float = Field(default=60, gt=0, description="Seconds that a seat is kept.")
    greeting_time: float = Field(default=10, gt=0, description="Seconds allowed for the hello.")


Run = Trial[NativeOptions]


def parse(text: str, from_server: bool) -> Json:
    """Whatever the case, every message must fit the schema."""
    if from_server:
        decode_notice(text)
    elif isinstance(request := decode_request(text), Malformed):
        raise ProtocolError(request.reason)
    return json.loads(text)


class Unpacked(dict[str, Json]):
    """A message that came as MessagePack."""


def unpacked(data: bytes) -> Unpacked:
    if data.startswith(b"{"):
        raise ProtocolError("JSON must come in a text frame, not in a binary one.")
    if (kind := decode_notice(data).type) not in ("entry", "view", "redrawn"):
        raise ProtocolError(f"{kind} must come in a text frame, not in a binary one.")
    return Unpacked(unpack(data))


def patched(old: Json, patch: Json) -> Json:
    try:
        return apply_patch(old, patch)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise ProtocolError("The patch does not fit what was sent before.") from None


WIRE = web_wire(parse, unpacked)


class Guest(WebPeer):
    ignored: object = Such("", lambda it: isinstance(it, dict) and it["type"] == "countdown")
    id = secret = ""
    room: int
    key: str | None
    view: Json = None
    """As the patches that have been read make it. So is the drawing."""
    drawing: Json = None
    _takes_binary = False

    def __init__(self, t: Run, label: str) -> None:
        super().__init__(t, label, WIRE)
        self.name = t.unique(label)
        self._ids = count(1)
        self.upgrade(t.websocket_path or PATH)

    @property
    def who(self) -> dict[str, str]:
        return {"id": self.id, "name": self.name}

    def arrived(self, message: Any) -> None:
        if isinstance(message, Unpacked) and not self._takes_binary:
            raise ProtocolError("MessagePack came, although the hello did not ask for it.")
        match message:
            case {"scene": {"view": view}} | {"type": "started", "view": view}:
                self.view, self.drawing = view, None
            case {"type": "redrawn", "patch": patch}:
                self.drawing = patched(self.drawing, patch)
            case {"patch": patch}:
                self.view = patched(self.view, patch)
        super().arrived(message)

    def ask(self, kind: str, answer: str | Json = "ok", /, **fields: object) -> Json:
        """`answer` is the type of the one that is due, or a pattern. News is kept for later."""
        self.send({"type": kind, **fields, "id": (ident := next(self._ids))})
        got = self.find(ANSWER)
        wanted = {"type": answer} if isinstance(answer, str) else answer
        check(f"the answer to {self.label}'s {kind}", got, {**wanted, "id": ident})
        return got

    def is_refused(self, code: object, kind: str, /, **fields: object) -> None:
        self.ask(kind, {"type": "refused", "code": code, "reason": TEXT}, **fields)

    def hello(self, **fields: object) -> Json:
        self._takes_binary = bool(fields.get("msgpack"))
        welcome = self.ask("hello", "welcome", **{"name": self.name, **fields})
        self.id, self.secret = welcome["player"]["id"], welcome["secret"]
        self.name = welcome["player"]["name"]
        return welcome

    def enters(self, kind: str, **fields: object) -> Json:
        scene = self.ask(kind, "scene", **fields)["scene"]
        self.room, self.key = scene["room"]["id"], scene["key"]
        return scene

    def look(self) -> Json:
        return self.ask("look", "scene")["scene"]

    def place(self, x: int, y: int) -> None:
        self.ask("act", action="place", args={"x": x, "y": y})

    def hears(self, kind: str, **fields: object) -> Json:
        """As the next news."""
        return self.expect({"type": kind, **fields})

    def gets(self, kind: str, **fields: object) -> Json:
        """Sooner or later."""
        return self.find({"type": kind, **fields}, extra=self.trial.options.countdown)

    def catch_up(self) -> list[Json]:
        """Drop the news so far, and give it. A look is answered after all that the room said."""
        self.ask("look", {})
        return self.forget()

    def hears_nothing(self) -> None:
        check(f"{self.label}'s news", self.catch_up(), [])

    def goodbye(self) -> None:
        if self.id:
            self.send({"type": "leave"})
        super().goodbye()


def guest(t: Run, label: str = "Ada", **wishes: object) -> Guest:
    with t.setting_up():
        it = Guest(t, label)
        it.hello(**wishes)
    return it


def host(t: Run, game: str = DUEL, label: str = "Ada", **fields: object) -> Guest:
    if game == RACE:  # a quick match would walk into it
        t.claim_lobby()
    it = guest(t, label)
    with t.setting_up():
        it.enters("create_room", game=game, **fields)
        it.catch_up()
    return it


def room(t: Run, game: str = DUEL) -> tuple[Guest, Guest]:
    ada, bo = host(t, game), guest(t, "Bo")
    with t.setting_up():
        bo.enters("join", room=ada.room)
        catch_up(ada, bo)
    return ada, bo


def catch_up(*guests: Guest) -> None:
    for each in guests:
        each.catch_up()


def start(ada: Guest, bo: Guest) -> tuple[Guest, Guest]:
    """Gives them in seat order."""
    ada.ask("ready")
    bo.ask("ready")
    seat = ada.gets("started")["seat"]
    catch_up(ada, bo)
    return (bo, ada) if seat else (ada, bo)


def match(t: Run, *moves: Point, game: str = DUEL) -> tuple[Guest, Guest]:
    with t.setting_up():
        players = start(*room(t, game))
        play(players, moves)
        catch_up(*players)
    return players


def play(players: Sequence[Guest], moves: Sequence[Point]) -> None:
    for number, point in enumerate(moves):
        players[number % 2].place(*point)


def watcher(t: Run, of: Guest, **wishes: bool) -> Guest:
    eye = guest(t, "Eye", **wishes)
    with t.setting_up():
        eye.enters("watch", room=of.room)
    return eye


def acted(seat: int, x: int, y: int) -> Json:
    return {"kind": "acted", "seat": seat, "actions": [{"name": "place", "args": {"x": x, "y": y}}]}
