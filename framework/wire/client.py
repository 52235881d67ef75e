"""A blocking socket that speaks in messages: the base of the clients for bots, tests and tools."""

import socket
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from gameserver.framework.wire.codec import Decoder

In = TypeVar("In")
Out = TypeVar("Out")
T = TypeVar("T")


class UnexpectedMessage(Exception):
    """The server refused a request, or answered with something other than what was due."""


class StreamClient(Generic[In, Out]):
    """Reads raise `TimeoutError` on silence, and `EOFError` once the server has closed."""

    def __init__(
        self,
        address: tuple[str, int],
        decoder: Decoder[In],
        encode: Callable[[Out], bytes],
        timeout: float | None,
    ) -> None:
        self.socket = socket.create_connection(address, timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._decoder = decoder
        self._encode = encode

    def send(self, *messages: Out) -> None:
        self.socket.sendall(b"".join(map(self._encode, messages)))

    def receive(self) -> In:
        while (message := self._decoder.next_message()) is None:
            data = self.socket.recv(65536)
            if not data:
                raise EOFError("The server closed the connection.")
            self._decoder.feed(data)
        return message

    def expect(self, kind: type[T]) -> T:
        """Receive the next message, which must be of this kind."""
        message = self.receive()
        if not isinstance(message, kind):
            raise UnexpectedMessage(f"Expected {kind.__name__}, got {message}.")
        return message

    def wait_for(self, kind: type[T]) -> T:
        """Receive messages until one is of this kind."""
        while not isinstance(message := self.receive(), kind):
            pass
        return message

    def close(self) -> None:
        self.socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
