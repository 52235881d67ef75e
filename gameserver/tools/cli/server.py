"""A running daemon, as the tools reach it: through its `web` listener."""

import json
from contextlib import suppress
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.values import Json

DEFAULT_URL = "http://127.0.0.1:8400"


class Refused(ConfigError):
    """The daemon said no, in these words."""


class Server:
    def __init__(self, url: str) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise ValueError(f"give the web listener's address, such as {DEFAULT_URL}")

    def get(self, path: str) -> Json:
        return self.send(self.url + path)

    def send(self, request: Request | str, timeout: float = 10) -> Json:
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=timeout) as response:
                return json.load(response)
        except (HTTPError, HTTPException, ValueError) as error:
            if isinstance(error, HTTPError):
                if error.code == 413:
                    error.close()
                    raise Refused("That is too much for one request: see message_bytes.") from None
                with error, suppress(ValueError, LookupError, TypeError):
                    raise Refused(json.load(error)["error"]) from None
            raise ConfigError(f"{self.url} is no gameserver web listener: {error}") from None
        except URLError as error:
            raise ConfigError(
                f"No daemon answers at {self.url} ({error.reason})."
                " Start one with `twistd -n --pidfile= gameserver`."
            ) from None

    def address_of(self, protocol: str, game: str | None = None) -> tuple[str, int] | None:
        """Where the daemon speaks a protocol without TLS, if it does."""
        for listener in self.get("/api/listeners")["listeners"]:
            url = urlsplit(listener["url"])
            is_wanted = listener["protocol"] == protocol and game in (None, listener["game"])
            if is_wanted and url.scheme in ("tcp", "ws", "http") and url.hostname and url.port:
                is_wildcard = url.hostname in ("0.0.0.0", "::")
                return (is_wildcard and urlsplit(self.url).hostname) or url.hostname, url.port
        return None


server_option = click.option(
    "--server",
    type=Server,
    default=DEFAULT_URL,
    show_default=True,
    metavar="URL",
    help="The daemon's web listener.",
)
