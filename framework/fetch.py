"""HTTP requests of the daemon's own, which never block the reactor."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, NoReturn, cast

from twisted.internet.defer import Deferred
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure

TIMEOUT = 15
MAX_BODY = 1024 * 1024


class FetchError(Exception):
    """The message holds no part of the URL, which may be a secret."""


class Fetcher:
    """It checks certificates, follows no redirect, and keeps connections open."""

    def __init__(self, reactor: Any) -> None:
        from twisted.web import client  # which is slow to import, and seldom needed

        class QuietPool(client.HTTPConnectionPool):
            def getConnection(self, key: Any, endpoint: Any) -> Any:
                return super().getConnection(key, cast(Any, _QuietEndpoint(endpoint)))

        self._reactor = reactor
        pool = QuietPool(reactor)  # type: ignore[no-untyped-call]
        self._agent: Any = client.Agent(reactor, pool=pool)

    async def get(self, url: str) -> bytes:
        return await self._request(b"GET", url, {}, None)

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> bytes:
        return await self._request(b"POST", url, headers, body)

    async def _request(
        self, method: bytes, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> bytes:
        """The body, cut off after `MAX_BODY`. Any status but 2xx raises `FetchError`."""
        from twisted.web.client import FileBodyProducer
        from twisted.web.http_headers import Headers

        sent = Headers({"User-Agent": ["gameserver"]} | {k: [v] for k, v in headers.items()})
        producer = None if body is None else FileBodyProducer(BytesIO(body))
        try:
            asking = Deferred.fromCoroutine(
                _read(self._agent.request(method, url.encode(), sent, producer))
            )
            content: bytes = await asking.addTimeout(TIMEOUT, self._reactor, _time_out)
        except FetchError:
            raise
        except Exception as error:
            causes = [each.value for each in getattr(error, "reasons", ())] or [error]
            raise FetchError(f"{type(causes[0]).__name__}: {causes[0]}") from None
        return content


class _QuietEndpoint:
    """Keeps Twisted from logging the start and the end of each connection."""

    def __init__(self, endpoint: Any) -> None:
        self._endpoint = endpoint

    def connect(self, factory: Any) -> Any:
        factory.noisy = False
        return self._endpoint.connect(factory)


def _time_out(_: object, seconds: float) -> NoReturn:
    raise FetchError(f"there was no answer in {seconds:g} s")


async def _read(answer: Deferred[Any]) -> bytes:
    response = await answer
    response.deliverBody(body := _Body())
    content = await body.done
    if not 200 <= response.code < 300:
        raise FetchError(f"the answer had status {response.code}")
    return content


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
