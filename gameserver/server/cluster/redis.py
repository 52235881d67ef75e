"""A node's two connections to Redis, one for commands and one to listen on, kept up together."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import txredisapi
from twisted.internet.defer import Deferred, fail
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.internet.ssl import optionsForClientTLS
from twisted.internet.task import deferLater
from twisted.logger import Logger

from gameserver.framework.wire.sockets import tune

_RETRY_TIME = 0.25
_PATIENCE = 5

log = Logger(namespace="gameserver")


class RedisAway(Exception):
    pass


class Redis:
    """Channels and keys are named for the database, since channels are the whole server's."""

    def __init__(
        self, reactor: Any, url: str, heard: Callable[[str], None], connected: Callable[[], None]
    ) -> None:
        self.fault: str | None = "it has not been reached yet"
        self._reactor = reactor
        self._url = urlsplit(url)
        self._database = int(self._url.path.strip("/") or 0)
        self._heard = heard
        self._connected = connected
        self._commands: Any = None
        self._open: list[Any] = []
        self._channels: list[str] = []
        self._is_stopped = False

    def name(self, *parts: object) -> str:
        return ":".join(map(str, ("gameserver", self._database, *parts)))

    def listen(self, *channels: str) -> None:
        """Connect, or connect afresh, and hear these channels only."""
        if not self._channels:
            self._reactor.callLater(0, Deferred.fromCoroutine, self._stay_connected())
        self._channels = list(channels)
        self._hang_up()

    def stop(self) -> None:
        self._is_stopped = True
        for protocol in self._open:
            protocol.transport.loseConnection()

    def ask(self, *command: str | int) -> Deferred[Any]:
        """Fails with `RedisAway`, and then may or may not have been carried out."""
        if self._commands is None or not self._commands.connected:
            return fail(RedisAway())
        answer: Deferred[Any] = self._commands.execute_command(*command)
        return answer.addErrback(lambda failure: fail(RedisAway(failure.value)))

    def tell(self, *command: str | int) -> None:
        """For what is sent again anyway, should it be lost."""
        self.ask(*command).addErrback(lambda failure: failure.trap(RedisAway))

    async def _stay_connected(self) -> None:
        while not self._is_stopped:
            try:
                await Deferred.fromCoroutine(self._connect()).addTimeout(_PATIENCE, self._reactor)
            except Exception as error:
                self._lose(f"{type(error).__name__}: {error}")
            else:
                lost: Deferred[None] = Deferred()
                for protocol in self._open:
                    protocol.whenDisconnected().addCallback(
                        lambda _, d=lost: d.called or d.callback(None)
                    )
                self._gain()
                await lost
                self._lose("the connection was lost")
            await deferLater(self._reactor, _RETRY_TIME)

    async def _connect(self) -> None:
        channels = self._channels
        listener = await self._dial(txredisapi.SubscriberProtocol)
        listener.messageReceived = lambda _pattern, _channel, message: self._heard(message)
        await listener.subscribe(channels)
        commands = await self._dial(txredisapi.RedisProtocol)
        await commands.select(self._database)
        if channels is not self._channels or not listener.connected:
            raise RedisAway("it was interrupted")
        self._commands = commands

    async def _dial(self, kind: Any) -> Any:
        url, host = self._url, self._url.hostname or "localhost"
        endpoint: Any = HostnameEndpoint(self._reactor, host, url.port or 6379)
        if url.scheme == "rediss":
            endpoint = wrapClientTLS(optionsForClientTLS(host), endpoint)
        protocol = await connectProtocol(endpoint, kind(convertNumbers=False))
        self._open.append(protocol)
        tune(protocol.transport, 2 * _PATIENCE)
        if url.password:
            await protocol.auth(unquote(url.password), unquote(url.username or ""))
        return protocol

    def _gain(self) -> None:
        log.info("Redis is in reach")
        self.fault = None
        self._connected()

    def _lose(self, why: str) -> None:
        self._hang_up()
        if why != self.fault and not self._is_stopped:
            log.warn("Redis is away: {why}", why=why)
        self.fault = why

    def _hang_up(self) -> None:
        self._commands, hung_up, self._open = None, self._open, []
        for protocol in hung_up:
            with suppress(AttributeError):  # TLS has let go of a transport that is gone
                protocol.transport.abortConnection()
