"""The manager's side of one engine's match."""

from gameserver.codecs.pbrain import messages
from gameserver.codecs.pbrain.codec import ReplyDecoder, encode
from gameserver.codecs.pbrain.messages import Command, Info, Reply
from gameserver.protocol import (
    Action,
    Adapter,
    Connection,
    Entry,
    Player,
    Refusal,
    commands,
    entries,
    events,
)

GAME = "gomoku"

# Only turns are timed. The protocol's 0 for "no limit" makes some engines move without thinking.
_NO_LIMIT = 2**31 - 1


class PbrainAdapter(Adapter[Reply, Command]):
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

    def encode(self, message: Command) -> bytes:
        return encode(message)

    def opened(self) -> None:
        self.send(messages.Start(self._options["size"]))

    def farewell(self) -> bytes:
        return encode(messages.End())  # real engines spin when their input merely closes

    # From the engine

    def received(self, message: Reply) -> None:
        match message:
            case messages.Remark():
                pass
            case messages.Ok() if self.player is None:
                self.connection.greeted()
                connect = commands.Connect(self._player, frozenset([GAME]))
                self.submit(connect, lambda _: self.submit(commands.Join(self._room)))
            case messages.Move(x, y) if self._is_asked:
                self._is_asked = False
                self.submit(commands.Play((Action("place", {"x": x, "y": y}),)))
            case messages.Other(line) if self.player is None:
                self.expel(f"It answered START with: {line[:200]}")
            case messages.Other(line) if self._is_asked:
                self._disqualify(f"It answered with no move: {line[:200]}")
            case messages.Move():
                self._disqualify("It moved without being asked.")
            case _:
                pass  # such as UNKNOWN for an INFO that it does not know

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
                    Info("timeout_turn", min(round(self.room.move_time * 1000), _NO_LIMIT)),
                    Info("timeout_match", _NO_LIMIT),
                    Info("rule", int(self._options["exactly_five"])),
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
            self.send(Info("time_left", _NO_LIMIT), self._question())
            self._has_position = self._is_asked = True

    def _question(self) -> Command:
        if not self._stones:
            return messages.Begin()
        if self._has_position or len(self._stones) == 1:
            return messages.Turn(*self._stones[-1][:2])
        return messages.Board(tuple(self._stones))
