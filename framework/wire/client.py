"""Blocking connections that speak in messages: the bases of the clients for bots and tools."""

import socket
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from typing import Generic, Self, TypeVar

from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import connect

from gameserver.framework.wire.codec import Decoder

In = TypeVar("In")
Out = TypeVar("Out")
T = TypeVar("T")

_CLOSED = "The server closed the connection."


class UnexpectedMessage(Exception):
    """The server refused a request, or answered with something other than what was due."""


class Client(ABC, Generic[In, Out]):
    """Reads raise `TimeoutError` on silence, and `EOFError` once the server has closed."""

    @abstractmethod
    def send(self, *messages: Out) -> None: ...

    @abstractmethod
    def receive(self) -> In: ...

    @abstractmethod
    def close(self) -> None: ...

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class StreamClient(Client[In, Out]):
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
                raise EOFError(_CLOSED)
            self._decoder.feed(data)
        return message

    def close(self) -> None:
        self.socket.close()


class WebSocketClient(Client[In, Out]):
    def __init__(
        self,
        url: str,
        decode: Callable[[str | bytes], In],
        encode: Callable[[Out], bytes],
        timeout: float | None,
    ) -> None:
        self.timeout = timeout
        self._decode = decode
        self._encode = encode
        self._resources = ExitStack()
        try:
            self.websocket = self._resources.enter_context(
                connect(
                    url,
                    proxy=None,
                    ping_interval=None,
                    close_timeout=1,
                    max_size=None,
                    max_queue=None,
                )
            )
        except InvalidHandshake as error:
            raise ConnectionError(f"{url} is no WebSocket: {error}") from None

    def send(self, *messages: Out) -> None:
        try:
            for message in messages:
                self.websocket.send(self._encode(message), text=True)
        except ConnectionClosed:
            raise EOFError(_CLOSED) from None

    def receive(self) -> In:
        try:
            return self._decode(self.websocket.recv(self.timeout))
        except ConnectionClosed:
            raise EOFError(_CLOSED) from None

    def close(self) -> None:
        self._resources.close()


def netloc(address: tuple[str, int]) -> str:
    """An address as it stands in a URL."""
    host, port = address
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
