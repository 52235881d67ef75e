"""A login that outlasts its connections."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from random import uniform
from typing import Any

from gameserver.client.errors import Disconnected, Refused
from gameserver.client.link import Link, Taker
from gameserver.codecs.native import notices
from gameserver.codecs.native.codec import PATH
from gameserver.codecs.native.notices import Notice
from gameserver.framework.values import JsonObject

FIRST_DELAY = 0.1
LONGEST_DELAY = 3.0
GREETING_TIME = 30


class Session:
    def __init__(
        self,
        url: str,
        greet: Callable[[Link], Awaitable[None]],
        on_news: Callable[[Notice], None],
        on_status: Callable[[bool], None],
        reconnect_for: float | None,
    ) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        self.failure: Exception | None = None
        """Why it is over for good."""
        self._greet = greet
        self._on_news = on_news
        self._on_status = on_status
        self._reconnect_for = reconnect_for
        self._link: Link | None = None
        self._changed = asyncio.Event()
        self._keeping: asyncio.Task[None] | None = None

    @property
    def is_connected(self) -> bool:
        return self.failure is None and self._link is not None and not self._link.reading.done()

    async def open(self) -> None:
        await self._connect()
        self._keeping = asyncio.create_task(self._keep_connected())

    async def close(self) -> None:
        self._fail(Disconnected("The client is closed."))
        if self._keeping is not None:
            self._keeping.cancel()
            await asyncio.wait([self._keeping])
        if self._link is not None:
            await self._link.close()

    async def link(self) -> Link:
        """The connection, once there is one."""
        await self.until(lambda: self.is_connected)
        assert self._link is not None
        return self._link

    async def ask(self, request: JsonObject, take: Taker | None = None) -> Any:
        return await (await self.link()).ask(request, take)

    async def insist(self, request: JsonObject, take: Taker | None = None) -> Any:
        """Ask for something that does no harm if it is done twice."""
        with suppress(Disconnected):
            return await self.ask(request, take)
        return await self.ask(request, take)

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.failure is not None:
                raise self.failure
            await self._changed.wait()

    def wake(self) -> None:
        """Have `until` test its conditions again."""
        self._changed.set()
        self._changed.clear()

    async def _connect(self) -> None:
        link = await Link.open(self.url.replace("http", "ws", 1) + PATH, self._hear)
        try:
            async with asyncio.timeout(GREETING_TIME):
                await self._greet(link)
        except BaseException:
            await link.close()
            link.reading.result()
            raise
        self._link = link
        self.wake()

    async def _keep_connected(self) -> None:
        try:
            while self._link is not None:
                await asyncio.shield(self._link.reading)
                self._on_status(False)
                if self.failure is not None:
                    return
                await self._reconnect()
                self._on_status(True)
        except Exception as error:
            self._fail(error)

    async def _reconnect(self) -> None:
        delay = FIRST_DELAY
        with suppress(TimeoutError):
            async with asyncio.timeout(self._reconnect_for):
                while True:
                    await asyncio.sleep(uniform(delay / 2, delay))
                    delay = min(2 * delay, LONGEST_DELAY)
                    try:
                        return await self._connect()
                    except Refused as refusal:
                        if refusal.code != "failed":
                            raise Disconnected(f"The login has ended: {refusal}") from None
                    except OSError:
                        pass
        raise Disconnected(f"The connection to {self.url} broke, and could not be made again.")

    def _hear(self, news: Notice) -> None:
        if isinstance(news, notices.Farewell) and news.type == "superseded":
            self._fail(Disconnected("Another connection is now this player, or the login ended."))
        else:
            self._on_news(news)
            self.wake()

    def _fail(self, error: Exception) -> None:
        self.failure = self.failure or error
        self.wake()
