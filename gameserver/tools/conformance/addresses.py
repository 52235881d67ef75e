"""The address of what is under test, and TLS for it."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from gameserver.framework.conformance.subjects import Address
from gameserver.framework.settings import ConfigError
from gameserver.framework.values import frozen
from gameserver.framework.wire.client import netloc

_DEFAULT_PORTS = {"tcp": None, "tls": None, "ws": 80, "wss": 443, "http": 80, "https": 443}


@frozen
class Url:
    scheme: str
    address: Address
    websocket_path: str | None

    @property
    def is_secure(self) -> bool:
        return self.scheme in ("tls", "wss", "https")

    def __str__(self) -> str:
        scheme = "" if self.scheme == "tcp" else f"{self.scheme}://"
        return f"{scheme}{netloc(self.address)}{self.websocket_path or ''}"


def parse_url(text: str) -> Url:
    url = urlsplit(text if "://" in text else f"tcp://{text}")
    if url.scheme not in _DEFAULT_PORTS:
        raise ValueError(f"the scheme must be one of {', '.join(_DEFAULT_PORTS)}")
    if not url.hostname or not (port := url.port or _DEFAULT_PORTS[url.scheme]):
        raise ValueError("give a host and a port, such as 127.0.0.1:8402")
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    has_path = url.scheme in ("ws", "wss") and path != "/"
    return Url(url.scheme, (url.hostname, port), path if has_path else None)


def client_context(certificate: Path | None) -> ssl.SSLContext:
    """It trusts that certificate, or else the authorities that the system trusts."""
    with _reading(certificate, "a certificate"):
        return ssl.create_default_context(cafile=certificate)


def server_context(certificate: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    with _reading(certificate, "a certificate and its key"):
        context.load_cert_chain(certificate)
    return context


@contextmanager
def _reading(path: Path | None, content: str) -> Iterator[None]:
    try:
        yield
    except ssl.SSLError:
        raise ConfigError(f"--certificate: {path} must hold {content}, in PEM.") from None
