"""The load of a game with ticks: rooms whose players each send a legal action at a steady rate."""

import secrets
from collections import deque
from random import choice

from gameserver.framework.values import Json
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.load.engine import Address, Engine, now
from gameserver.tools.load.native import Guest, seat_together
from gameserver.tools.load.websocket import json_frame


class WorldPlayer(Guest):
    """Picks among the actions that were legal at the start, and times each until its answer."""

    wants_msgpack = True

    def __init__(self, engine: Engine, address: Address, name: str, hertz: float) -> None:
        super().__init__(engine)
        self.address, self.name = address, name
        self.inputs: list[bytes] = []
        self._sent_at: deque[float] = deque()
        engine.repeat(1 / hertz, self._act)

    def received(self, message: Json) -> None:
        match message:
            case {"id": "input"} if message.get("code") not in ("invalid", "failed"):
                self.engine.arrived(self._sent_at.popleft())  # the rules may refuse it by now
            case {"type": "legal", "actions": []}:
                raise UnexpectedMessage("a player has no legal action at the start")
            case {"type": "legal", "actions": actions}:
                self.inputs = [_input(each["name"], each["args"]) for each in actions]
            case _:
                super().received(message)

    def started(self, seat: int, news: Json) -> None:
        self.say({"type": "legal"})

    def changed(self, news: Json) -> None:
        pass

    def finished(self, outcome: Json) -> None:
        self.inputs = []

    def _act(self) -> None:
        if self.inputs:
            self.engine.awaited += 1
            self._sent_at.append(now())
            self.write(choice(self.inputs))


def _input(action: str, args: Json) -> bytes:
    return json_frame({"type": "act", "id": "input", "action": action, "args": args})


def fill_worlds(
    engine: Engine, game: str, address: Address, rooms: int, size: int, hertz: float
) -> None:
    for _ in range(rooms):
        _fill(engine, game, address, size, hertz)


def _fill(engine: Engine, game: str, address: Address, size: int, hertz: float) -> None:
    tag = secrets.token_hex(3)
    players = [WorldPlayer(engine, address, f"load-{tag}-{n}", hertz) for n in range(size)]
    seat_together(players, game)
    engine.wait_until(lambda: all(player.inputs for player in players), "Starting the match")
