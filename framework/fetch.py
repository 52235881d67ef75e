"""HTTP requests of the daemon's own, which never block the reactor."""

from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any, NoReturn, cast

from twisted.internet.defer import Deferred
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure

TIMEOUT = 15
MAX_BODY = 1024 * 1024

_DISCARDING_TIME = 1
"""For a body that nobody needs. If it is read to its end, the connection can be used again."""


class FetchError(Exception):
    """The message holds no part of the URL, which may be a secret."""

    def __init__(
        self, message: str, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        """None if there was no answer."""
        self.headers = headers or {}
        """The answer's, with their names in lower case."""


class Fetcher:
    """It checks certificates, follows no redirect, and keeps connections open.

    Any status but 2xx raises `FetchError`. A body is cut off after `MAX_BODY`.
    """

    def __init__(self, reactor: Any) -> None:
        from twisted.web import client  # which is slow to import, and seldom needed

        class QuietPool(client.HTTPConnectionPool):
            def getConnection(self, key: Any, endpoint: Any) -> Any:
                return super().getConnection(key, cast(Any, _QuietEndpoint(endpoint)))

        self._reactor = reactor
        pool = QuietPool(reactor)  # type: ignore[no-untyped-call]
        self._agent: Any = client.Agent(reactor, pool=pool)

    async def get(self, url: str) -> bytes:
        return await self._fetch(b"GET", url, {}, None)

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> bytes:
        return await self._fetch(b"POST", url, headers, body)

    async def deliver(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """A post in which only the answer's status counts."""
        await self._discard(await self._request(b"POST", url, headers, body))

    async def _fetch(
        self, method: bytes, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> bytes:
        deadline = self._reactor.seconds() + TIMEOUT
        response = await self._request(method, url, headers, body)
        return await self._read(response, max(0, deadline - self._reactor.seconds()))

    async def _request(
        self, method: bytes, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> Any:
        """A response with a 2xx status, whose body is still to be read."""
        from twisted.web.client import FileBodyProducer
        from twisted.web.http_headers import Headers

        sent = Headers({"User-Agent": ["gameserver"]} | {k: [v] for k, v in headers.items()})
        producer = None if body is None else FileBodyProducer(BytesIO(body))
        try:
            asking = self._agent.request(method, url.encode(), sent, producer)
            response = await asking.addTimeout(TIMEOUT, self._reactor, _time_out)
        except FetchError:
            raise
        except Exception as error:
            causes = [each.value for each in getattr(error, "reasons", ())] or [error]
            raise FetchError(f"{type(causes[0]).__name__}: {causes[0]}") from None
        if 200 <= response.code < 300:
            return response
        await self._discard(response)
        received = {
            name.decode("latin-1").lower(): values[-1].decode("latin-1")
            for name, values in response.headers.getAllRawHeaders()
        }
        raise FetchError(f"the answer had status {response.code}", response.code, received)

    def _read(self, response: Any, seconds: float) -> Deferred[bytes]:
        response.deliverBody(body := _Body())
        return body.done.addTimeout(seconds, self._reactor, _time_out)

    async def _discard(self, response: Any) -> None:
        with suppress(FetchError):
            await self._read(response, _DISCARDING_TIME)


class _QuietEndpoint:
    """Keeps Twisted from logging the start and the end of each connection."""

    def __init__(self, endpoint: Any) -> None:
        self._endpoint = endpoint

    def connect(self, factory: Any) -> Any:
        factory.noisy = False
        return self._endpoint.connect(factory)


def _time_out(_: object, _seconds: float) -> NoReturn:
    raise FetchError(f"there was no answer in {TIMEOUT} s")


class _Body(Protocol):
    transport: Any

    def __init__(self) -> None:
        self.done: Deferred[bytes] = Deferred(lambda _: self.transport.stopProducing())
        self._data = bytearray()

    def dataReceived(self, data: bytes) -> None:
        self._data += data
        if len(self._data) > MAX_BODY:
            self.transport.stopProducing()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if not self.done.called:
            self.done.callback(bytes(self._data))
