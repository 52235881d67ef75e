"""The manager's side of one engine's match."""

import re
from codecs import getincrementaldecoder

from gameserver.protocol import (
    Action,
    Adapter,
    Connection,
    Entry,
    LineDecoder,
    Player,
    Refusal,
    commands,
    entries,
    events,
)

GAME = "gomoku"

# Only turns are timed. The protocol's 0 for "no limit" makes some engines move without thinking.
_NO_LIMIT = 2**31 - 1
_MOVE = re.compile(r"(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})")


class ReplyDecoder(LineDecoder):
    """Engines may end a line with CR alone, and need not write their remarks in UTF-8."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._text = getincrementaldecoder("utf-8")("replace")

    def feed(self, data: bytes) -> None:
        super().feed(self._text.decode(data).replace("\r", "\n").encode())


class PbrainAdapter(Adapter[str, str]):
    """An engine never says who it is or where it plays, so whoever started it must."""

    def __init__(self, connection: Connection, player: Player, room: int) -> None:
        super().__init__(connection)
        self._player = player
        self._room = room
        self._options = self.listener.plan.options[GAME].model_dump()
        self._seat: int | None = None
        self._stones: list[tuple[int, int, bool]] = []
        self._has_position = self._is_asked = False

    def make_decoder(self) -> ReplyDecoder:
        return ReplyDecoder(self.core.limits.message_bytes)

    def encode(self, message: str) -> bytes:
        return f"{message}\r\n".encode()

    def opened(self) -> None:
        self.send(f"START {self._options['size']}")

    def farewell(self) -> bytes:
        return self.encode("END")  # real engines spin when their input merely closes

    # From the engine

    def received(self, message: str) -> None:
        """Any line that is not due is skipped, such as UNKNOWN in answer to an INFO."""
        line = message.strip()
        if not line or line.upper().startswith(("MESSAGE", "DEBUG")):
            return
        if line.upper() == "OK":
            if self.player is None:
                self.connection.greeted()
                connect = commands.Connect(self._player, frozenset([GAME]))
                self.submit(connect, lambda _: self.submit(commands.Join(self._room)))
        elif (move := _MOVE.fullmatch(line)) and self._is_asked:
            self._is_asked = False
            self.submit(commands.Play((Action("place", {"x": int(move[1]), "y": int(move[2])}),)))
        elif move:
            self._disqualify("It moved without being asked.")
        elif self.player is None:
            self.expel(f"It answered START with: {line[:200]}")
        elif self._is_asked:
            self._disqualify(f"It answered with no move: {line[:200]}")

    def refused(self, refusal: Refusal) -> None:
        self.expel(refusal.reason)  # the protocol has no way to ask again

    def _disqualify(self, why: str) -> None:
        self.submit(commands.ReportFault(why), lambda _: self.expel(why), lambda _: self.expel(why))

    # From the room

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Started():
                assert self.me is not None
                assert self.room is not None
                self._seat = self.me.seat
                self.send(
                    f"INFO timeout_turn {min(round(self.room.move_time * 1000), _NO_LIMIT)}",
                    f"INFO timeout_match {_NO_LIMIT}",
                    f"INFO rule {self._options['exactly_five']:d}",
                )
                self._follow_play(event.history, event.on_turn)
            case events.Recorded(entry=entries.Acted()):
                self._follow_play((event.entry,), event.on_turn)
            case events.Ended() | events.Closed():
                self.close()

    def _follow_play(self, line: tuple[Entry, ...], on_turn: tuple[int, ...]) -> None:
        self._stones += [
            (action.args["x"], action.args["y"], entry.seat == self._seat)
            for entry in line
            if isinstance(entry, entries.Acted)
            for action in entry.actions
        ]
        if self._seat in on_turn:
            self.send(f"INFO time_left {_NO_LIMIT}", *self._question())
            self._has_position = self._is_asked = True

    def _question(self) -> list[str]:
        if not self._stones:
            return ["BEGIN"]
        if self._has_position or len(self._stones) == 1:
            return ["TURN {},{}".format(*self._stones[-1])]
        return ["BOARD", *(f"{x},{y},{1 if own else 2}" for x, y, own in self._stones), "DONE"]
