"""A node's two connections to Redis, one for commands and one to listen on, kept up together."""

import socket
import ssl
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

import txredisapi
from twisted.internet.defer import Deferred, fail
from twisted.internet.endpoints import HostnameEndpoint, wrapClientTLS
from twisted.internet.protocol import Factory
from twisted.internet.ssl import optionsForClientTLS
from twisted.internet.task import deferLater
from twisted.logger import Logger
from twisted.python.failure import Failure

from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.sockets import tune

_RETRY_TIME = 0.25
_PATIENCE = 5
# It does once each thing that a node needs, and first one that a full or read-only Redis refuses.
_PROBE = """
redis.call('SET', KEYS[1], '1', 'PX', 1000); redis.call('GET', KEYS[1]); redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'a', '1'); redis.call('EXPIRE', KEYS[1], 1)
redis.call('HGETALL', KEYS[1]); redis.call('HDEL', KEYS[1], 'a'); redis.call('EXISTS', KEYS[1])
return redis.call('PUBLISH', KEYS[1], '')
"""

log = Logger(namespace="gameserver")


class RedisAway(Exception):
    pass


def check(address: str) -> None:
    """Refuse a Redis that answers, but will not do what a node needs. One that is away may come."""
    url = urlsplit(address)
    host, database = url.hostname or "localhost", int(url.path.strip("/") or 0)
    login = ["AUTH", *(unquote(each) for each in (url.username, url.password) if each)]
    key = _name(database, "probe")
    commands = [["SELECT", str(database)], ["EVAL", _PROBE, "1", key], ["SUBSCRIBE", key]]
    with suppress(OSError), ExitStack() as stack:
        link = stack.enter_context(socket.create_connection((host, url.port or 6379), _PATIENCE))
        if url.scheme == "rediss":
            secure = ssl.create_default_context().wrap_socket(link, server_hostname=host)
            link = stack.enter_context(secure)
        replies = stack.enter_context(link.makefile("rb"))
        for command in [login] * bool(url.password) + commands:
            words = [b"$%d\r\n%s\r\n" % (len(word), word) for word in map(str.encode, command)]
            link.sendall(b"*%d\r\n%s" % (len(words), b"".join(words)))
            reply = replies.readline(500).decode(errors="replace").strip()
            if reply.startswith("-") and not reply.startswith(("-LOADING", "-BUSY")):
                cause = "the login" if command is login else f"{command[0]}: {reply[1:]}"
                raise ConfigError(f"cluster.redis: the server refuses {cause}")


def _cause(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}"


def _name(database: int, *parts: object) -> str:
    return ":".join(map(str, ("gameserver", database, *parts)))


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
        return _name(self._database, *parts)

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
        return answer.addErrback(self._failed)

    def probe(self) -> None:
        """Find out now, and not when a player needs it, if Redis has begun to refuse."""
        self.tell("EVAL", _PROBE, 1, self.name("probe"))

    def _failed(self, failure: Failure) -> NoReturn:
        """A Redis that refuses a command counts as away, until it passes the probe again."""
        if failure.check(txredisapi.ResponseError):
            self._lose(_cause(failure.value))
        raise RedisAway(failure.value)

    def tell(self, *command: str | int) -> None:
        """For what is sent again anyway, should it be lost."""
        self.ask(*command).addErrback(lambda failure: failure.trap(RedisAway))

    async def _stay_connected(self) -> None:
        while not self._is_stopped:
            try:
                await Deferred.fromCoroutine(self._connect()).addTimeout(_PATIENCE, self._reactor)
            except Exception as error:
                self._lose(_cause(error))
            else:
                lost: Deferred[None] = Deferred()
                for protocol in self._open:
                    protocol.whenDisconnected().addCallback(
                        lambda _, d=lost: d.called or d.callback(None)
                    )
                self._gain()
                await lost
                self._lose(self.fault or "the connection was lost")
            await deferLater(self._reactor, _RETRY_TIME)

    async def _connect(self) -> None:
        channels = self._channels
        listener = await self._dial(txredisapi.SubscriberProtocol)
        listener.messageReceived = lambda _pattern, _channel, message: self._heard(message)
        await listener.subscribe(channels)
        commands = await self._dial(txredisapi.RedisProtocol)
        await commands.select(self._database)
        await commands.execute_command("EVAL", _PROBE, 1, self.name("probe"))
        if channels is not self._channels or not listener.connected:
            raise RedisAway("it was interrupted")
        self._commands = commands

    async def _dial(self, kind: Any) -> Any:
        url, host = self._url, self._url.hostname or "localhost"
        endpoint: Any = HostnameEndpoint(self._reactor, host, url.port or 6379)
        if url.scheme == "rediss":
            endpoint = wrapClientTLS(optionsForClientTLS(host), endpoint)
        factory: Any = Factory.forProtocol(partial(kind, convertNumbers=False))
        factory.noisy = False  # or each try would log two lines
        protocol = await endpoint.connect(factory)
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
