"""A blocking client, for players and for observers."""

from collections.abc import Iterable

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
from gameserver.framework.limits import Limits
from gameserver.framework.wire.client import StreamClient, UnexpectedMessage

_ID = "1"
_ROOM_FOR_A_LOG = Limits(message_bytes=64 * 1024 * 1024)


class Refused(UnexpectedMessage):
    """The server refused a message, and this is its reason."""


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
