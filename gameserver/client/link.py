"""One WebSocket, on which each answer finds its request."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from pydantic_core import to_json
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidURI

from gameserver.client.errors import Disconnected, Refused
from gameserver.codecs.native import notices
from gameserver.codecs.native.codec import decode_notice
from gameserver.codecs.native.notices import Notice
from gameserver.framework.values import JsonObject

Taker = Callable[[Any], Any]


class Link:
    def __init__(self, socket: ClientConnection, on_news: Callable[[Notice], None]) -> None:
        self._socket = socket
        self._on_news = on_news
        self._waiting: deque[tuple[asyncio.Future[Any], Taker | None]] = deque()
        self.reading = asyncio.create_task(self._read())
        """It ends with the connection, and fails only if the server broke the protocol."""

    @classmethod
    async def open(cls, url: str, on_news: Callable[[Notice], None]) -> Self:
        try:
            socket = await connect(
                url, proxy=None, compression=None, close_timeout=1, max_size=None
            )
        except InvalidURI as error:
            raise ValueError(str(error)) from None
        except (OSError, EOFError, InvalidHandshake) as error:
            raise Disconnected(f"No daemon answers at {url}: {error}") from None
        return cls(socket, on_news)

    async def ask(self, request: JsonObject, take: Taker | None = None) -> Any:
        """`take` gets the answer before any later news is read, and gives the result."""
        text = to_json(request)
        if self.reading.done():
            raise Disconnected("The connection is closed.")
        answer: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._waiting.append((answer, take))
        try:
            with suppress(ConnectionClosed):  # the reader then fails the answer
                await self._socket.send(text, text=True)
            return await answer
        finally:
            answer.cancel()

    async def close(self) -> None:
        await self._socket.close()
        await asyncio.wait([self.reading])

    async def _read(self) -> None:
        try:
            with suppress(ConnectionClosed):
                async for text in self._socket:
                    notice = decode_notice(text)
                    if not isinstance(notice, notices.Answer):
                        self._on_news(notice)
                    elif self._waiting:
                        self._answer(notice)
        finally:
            for answer, _ in self._waiting:
                if not answer.done():
                    answer.set_exception(Disconnected("The connection broke before the answer."))

    def _answer(self, notice: notices.Answer) -> None:
        """Answers come in the order of their requests (NP-1)."""
        answer, take = self._waiting[0]
        if not isinstance(notice, notices.Refused):
            result = take(notice) if take else notice
            if not answer.done():
                answer.set_result(result)
        elif not answer.done():
            answer.set_exception(Refused(notice.code, notice.reason, notice.hint))
        self._waiting.popleft()
