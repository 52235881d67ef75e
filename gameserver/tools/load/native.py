"""Clients of `native` that play in a room of their own, and follow their views by patches."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from gameserver.codecs.native.codec import PATH
from gameserver.framework.patches import apply_patch
from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address
from gameserver.tools.load.websocket import JsonClient, json_frame


@dataclass
class _Party:
    guests: Sequence["Guest"]
    game: str
    room: int | None = None
    seated: int = 0


class Guest(JsonClient):
    """It gets ready for another match whenever one ends."""

    name: str
    address: Address
    party: _Party
    view: Json = None
    wants_msgpack = False
    farewell = json_frame({"type": "leave"})

    @abstractmethod
    def started(self, seat: int, news: Json) -> None: ...

    @abstractmethod
    def changed(self, news: Json) -> None:
        """An `entry` or a `view` has come, and its patch is applied."""

    @abstractmethod
    def finished(self, outcome: Json) -> None: ...

    def enter(self) -> None:
        hello = {"type": "hello", "name": self.name, "patches": True, "msgpack": self.wants_msgpack}
        self.open(PATH, hello)

    def received(self, message: Json) -> None:
        match message["type"]:
            case "entry" | "view":
                if "patch" in message:
                    self.view = apply_patch(self.view, message["patch"])
                self.changed(message)
            case "started":
                self.view = message["view"]
                self.started(message["seat"], message)
            case "ended":
                self.finished(message["outcome"])
                self.say({"type": "ready"})
            case "welcome" if self.party.room is None:
                self.say({"type": "create_room", "game": self.party.game, "name": "Load"})
            case "welcome":
                self.say({"type": "join", "room": self.party.room})
            case "scene":
                self._sit_down(message["scene"]["room"]["id"])
            case "refused":
                raise UnexpectedMessage(f"the server refused: {message['reason']}")

    def _sit_down(self, room: int) -> None:
        party = self.party
        party.room = room
        party.seated += 1
        if party.seated < len(party.guests):
            party.guests[party.seated].enter()
        else:
            for guest in party.guests:
                guest.say({"type": "ready"})


def seat_together(guests: Sequence[Guest], game: str) -> None:
    """The first opens a room, the others join it one by one, and then all get ready."""
    party = _Party(guests, game)
    for guest in guests:
        guest.party = party
    guests[0].enter()
