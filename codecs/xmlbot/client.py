"""A blocking client, for players and for observers."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.messages import (
    Bad,
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    Message,
    Move,
    Params,
    Pick,
)
from gameserver.protocol import Limits, StreamClient, UnexpectedMessage

_ID = "1"
_ROOM_FOR_A_LOG = Limits(message_bytes=64 * 1024 * 1024)
_MAX_STRIKES = 3
_RETRY_TIME = 0.2


class Refused(UnexpectedMessage):
    """The server refused a message, and this is its reason."""


@dataclass
class Match:
    """A match as one of its players knows it."""

    map: Mapping[str, int]
    side: int
    begins: bool
    turns: list[tuple[int, ...]] = field(default_factory=list)
    """Both players', alternating."""
    refusal: str | None = None
    """Why the move just chosen was refused, or None on a first try."""

    @property
    def is_my_turn(self) -> bool:
        return self.begins == (len(self.turns) % 2 == 0)


Chooser = Callable[[Match], Iterable[int]]


class XmlBotClient(StreamClient[Message | Bad, Message]):
    def __init__(self, address: tuple[str, int], timeout: float | None = 10.0) -> None:
        super().__init__(address, MessageDecoder(_ROOM_FOR_A_LOG), encode, timeout)

    def hello(self, name: str, **extras: str | None) -> None:
        """Ask for a seat. The extras are `game`, `room`, `token` and `resume`."""
        self._request(Hello(_ID, "player", name, **extras))

    def params(self) -> Params:
        """Wait for the game to begin."""
        params = self.expect(Params)
        self.send(Confirmation(params.id))
        return params

    def move(self, values: Iterable[int]) -> None:
        self._request(Move(_ID, tuple(values)))

    def opponent(self) -> Move | GameOver:
        """Wait for the opponent's move, or for the end."""
        message = self.receive()
        if isinstance(message, Move):
            self.send(Confirmation(message.id))
        elif not isinstance(message, GameOver):
            raise UnexpectedMessage(f"Expected a move, got {message}.")
        return message

    def observe(self, name: str) -> tuple[str, ...]:
        """Become an observer, and give the titles of the running games."""
        self._request(Hello(_ID, "observer", name))
        return self.expect(Games).titles

    def watch(self, title: str) -> Log:
        self._request(Pick(_ID, title))
        return self.expect(Log)

    def _request(self, message: Message) -> None:
        self.send(message)
        while isinstance(answer := self.receive(), Games):
            pass
        if not isinstance(answer, Confirmation):
            raise UnexpectedMessage(f"Expected a confirmation, got {answer}.")
        if answer.refusal is not None:
            raise Refused(answer.refusal)


def play(
    address: tuple[str, int],
    name: str,
    choose: Chooser,
    *,
    resume_time: float = 60,
    **extras: str | None,
) -> GameOver:
    """Play one match, asking `choose` for each move. The extras are `game`, `room` and `token`.

    If the server goes away in mid-match, this waits `resume_time` for it and plays on (XB-23).
    """
    secret, deadline = None, 0.0
    while True:
        params = None
        try:
            with XmlBotClient(address, timeout=None) as client:
                client.hello(name, resume=secret, **extras)
                opening = client.receive()
                if isinstance(opening, GameOver):
                    return opening
                if not isinstance(opening, Params):
                    raise UnexpectedMessage(f"Expected params, got {opening}.")
                params = opening
                return _play_on(client, params, choose)
        except (ConnectionError, EOFError):
            if params is not None:
                secret, deadline = params.resume, time.monotonic() + resume_time
            if secret is None or time.monotonic() >= deadline:
                raise
        time.sleep(_RETRY_TIME)


def _play_on(client: XmlBotClient, params: Params, choose: Chooser) -> GameOver:
    def send(message: Message) -> None:
        with suppress(ConnectionError):  # a server that has closed may have said why
            client.send(message)

    match = Match(params.map, params.side, params.begin)
    send(Confirmation(params.id))
    if params.log_follows:
        match.turns = [e.values for e in client.expect(Log).entries if isinstance(e, Move)]
    strikes = 0
    while True:
        mine = tuple(choose(match)) if match.is_my_turn else None
        if mine is not None:
            send(Move(_ID, mine))
        match client.receive():
            case GameOver() as end:
                return end
            case Move() as theirs if mine is None:
                send(Confirmation(theirs.id))
                match.turns.append(theirs.values)
            case Confirmation(refusal=refusal) if mine is not None:
                match.refusal = refusal
                strikes = 0 if refusal is None else strikes + 1
                if refusal is None:
                    match.turns.append(mine)
                elif strikes == _MAX_STRIKES:  # XB-2
                    raise Refused(refusal)
            case other:
                raise UnexpectedMessage(f"The server sent {other}, which was not due.")
