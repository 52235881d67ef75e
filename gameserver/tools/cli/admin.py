"""A running daemon, as the operator's commands reach it: with the secret from its data folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.request import Request

from gameserver.framework.config import data_path, read_config
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.framework.values import Json
from gameserver.server.web.admin import read_secret
from gameserver.tools.cli.server import Server, server_option
from gameserver.tools.cli.store import store_options


@dataclass(frozen=True)
class Admin:
    server: Server
    data: Path

    def ask(self, method: str, path: str, timeout: float = 10, /, **body: Json) -> Json:
        payload = json.dumps(body).encode() if body else None
        request = Request(f"{self.server.url}/admin/{path}", payload, method=method)
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self._secret()}")
        return self.server.send(request, timeout)

    def _secret(self) -> str:
        try:
            return printable(read_secret(self.data))
        except OSError as error:
            raise ConfigError(
                f"Cannot read {error.filename}: {error.strerror}."
                " Give the daemon's data folder with --data or --config."
            ) from None


def as_operator(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that find the daemon and its secret, and passes an `Admin` first."""

    @server_option
    @store_options
    @wraps(command)
    def run(server: Server, config: Path | None, data: Path | None, **arguments: Any) -> None:
        command(Admin(server, data_path(read_config(config), data)), **arguments)

    return run
