"""A running daemon, as the operator's commands reach it: with the operator's secret."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.request import Request

import click
from pydantic import SecretStr

from gameserver.framework.config import ConfigFile, data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.framework.values import Json
from gameserver.framework.wire.client import netloc
from gameserver.server.web.admin import read_secret
from gameserver.tools.cli.server import DEFAULT_URL, Server
from gameserver.tools.cli.store import store_options

_PORT = re.compile(r"(?:^tcp6?:|:port=)([1-9]\d*)(?::|$)")
_INTERFACE = re.compile(r":interface=((?:\\.|[^:])*)")


@dataclass(frozen=True)
class Admin:
    server: Server
    data: Path
    secret: SecretStr | None = None

    def ask(self, method: str, path: str, timeout: float = 10, /, **body: Json) -> Json:
        payload = json.dumps(body).encode() if body else None
        request = Request(f"{self.server.url}/admin/{path}", payload, method=method)
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self._secret()}")
        return self.server.send(request, timeout)

    def _secret(self) -> str:
        try:
            return printable(read_secret(self.data, self.secret))
        except OSError as error:
            raise ConfigError(
                f"Cannot read {error.filename}: {error.strerror}."
                " Give the daemon's data folder with --data or --config."
            ) from None


def as_operator(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that find the daemon and its secret, and passes an `Admin` first."""

    @click.option(
        "--server",
        type=Server,
        metavar="URL",
        help=f"The daemon's web listener.  [default: the one in --config, or {DEFAULT_URL}]",
    )
    @store_options
    @wraps(command)
    def run(server: Server | None, config: Path | None, data: Path | None, **others: Any) -> None:
        file = read_config(config)
        admin = Admin(server or _server_in(file), data_path(file, data), file.operator_secret)
        command(admin, **others)

    return run


def _server_in(file: ConfigFile) -> Server:
    """It never guesses, since the secret would go to whatever else has the usual port."""
    endpoints = [table.endpoint for table in file.listen if table.protocol == "web"]
    if not file.listen or None in endpoints:
        return Server(DEFAULT_URL)
    for endpoint in filter(None, endpoints):
        if endpoint.startswith(("tcp:", "tcp6:")) and (port := _PORT.search(endpoint)):
            found = _INTERFACE.search(endpoint)
            host = found[1].replace("\\", "") if found else ""
            if host in ("", "0.0.0.0", "::"):
                host = "::1" if host == "::" or endpoint.startswith("tcp6:") else "127.0.0.1"
            return Server(netloc((host, int(port[1]))))
    raise ConfigError("The configuration has no web listener on a plain TCP port. Give --server.")
