"""Opens each listener's endpoint."""

import contextlib
import re
import socket
from pathlib import Path
from typing import Any

from twisted.internet import tcp
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.endpoints import quoteStringArgument, serverFromString
from twisted.internet.error import CannotListenError
from twisted.internet.interfaces import IListeningPort
from twisted.python.failure import Failure

from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.client import netloc
from gameserver.framework.wire.listener import ListenerPlan
from gameserver.framework.wire.network import Factory, ProxiedFactory
from gameserver.framework.wire.proxy_header import PROXY_PREFIX

_ACCEPTS = 20
_TLS = ("ssl:", "tls:")
_SECURE = {"tcp": "tls", "http": "https", "ws": "wss"}


def endpoint_of(reactor: Any, plan: ListenerPlan, folder: Path) -> Any:
    """It reads the files that the endpoint names, and opens no port. Raises `ConfigError`."""
    inner = plan.endpoint.removeprefix(PROXY_PREFIX)
    if inner != plan.endpoint and inner.startswith(_TLS):
        raise ConfigError(f"{plan.name} cannot listen on {plan.endpoint}: let the proxy do the TLS")
    try:
        with contextlib.chdir(folder):
            return serverFromString(reactor, _with_backlog(_anchored(inner, folder)))
    except Exception as error:
        cause = _cause(error)
        raise ConfigError(f"{plan.name} cannot listen on {plan.endpoint}: {cause}") from None


def listen(reactor: Any, factory: Factory, folder: Path) -> IListeningPort:
    """Start listening, and note the listener's address on it."""
    plan = factory.listener.plan
    inner = plan.endpoint.removeprefix(PROXY_PREFIX)
    is_proxied, endpoint = inner != plan.endpoint, endpoint_of(reactor, plan, folder)
    results: list[IListeningPort | Failure] = []
    try:
        with contextlib.chdir(folder):  # for the files that an endpoint names
            opened = endpoint.listen(ProxiedFactory(factory) if is_proxied else factory)
            opened.addBoth(results.append)
    except Exception as error:
        results.append(Failure(error))
    match results:
        case [Failure(value=why)]:
            raise ConfigError(f"{plan.name} cannot listen on {plan.endpoint}: {_cause(why)}")
        case [port] if not isinstance(port, Failure):
            scheme = "haproxy" if is_proxied else plan.protocol.scheme
            factory.listener.url = _url(port, scheme, inner)
            if isinstance(port, tcp.Port):  # as a Unix socket's is too
                _accept_few_at_a_time(port)
            return port
    raise ConfigError(f"{plan.name} cannot listen on {plan.endpoint}: it does not open at once")


def _accept_few_at_a_time(port: Any) -> None:
    """Twisted takes 100 connections in a turn, and more while a flood lasts. Moves would wait."""
    accept = port.doRead

    def accept_few() -> None:
        port.numberAccepts = _ACCEPTS
        accept()

    port.doRead = accept_few


def _anchored(endpoint: str, folder: Path) -> str:
    """A Unix socket is removed by its path at the end, long after we have left the folder."""
    prefix = quoteStringArgument(f"{folder}/")
    return re.sub(r"^unix:(address=)?+(?!/)", lambda found: found[0] + prefix, endpoint)


def _with_backlog(endpoint: str) -> str:
    """Twisted's default of 50 would drop connections when a whole class starts its bots."""
    takes_backlog = endpoint.startswith(("tcp:", "tcp6:", "unix:", *_TLS))
    if takes_backlog and "backlog=" not in endpoint:
        return f"{endpoint}:backlog={socket.SOMAXCONN}"
    return endpoint


def _cause(error: BaseException | None) -> str:
    if isinstance(error, CannotListenError):
        error = error.socketError
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f'{error}. An endpoint looks like "tcp:8402:interface=127.0.0.1"'


def _url(port: IListeningPort, scheme: str, endpoint: str) -> str:
    if endpoint.startswith(_TLS):
        scheme = _SECURE.get(scheme, scheme)
    if isinstance(address := port.getHost(), IPv4Address | IPv6Address):
        return f"{scheme}://{netloc((address.host, address.port))}"
    return endpoint
