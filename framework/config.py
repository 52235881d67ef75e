"""Reads the TOML configuration and the flags into a checked plan for one daemon."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import webencodings
from pydantic import (
    AfterValidator,
    ConfigDict,
    IPvAnyNetwork,
    SecretStr,
    ValidationInfo,
    field_validator,
)
from twisted.internet.endpoints import quoteStringArgument

from gameserver.framework.auth_table import AuthTable
from gameserver.framework.environment import expand
from gameserver.framework.limits import Limits
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.game import Options
from gameserver.framework.settings import ConfigError, ConfigPath, Seconds, Settings, is_repetitive
from gameserver.framework.storage.database import Store
from gameserver.framework.storage.sqlite import DataFolder
from gameserver.framework.tables import check_keys, pick, validate
from gameserver.framework.webhook_table import WebhookTable
from gameserver.framework.wire.addresses import THIS_MACHINE
from gameserver.framework.wire.listener import ListenerPlan
from gameserver.framework.wire.protocol import WireProtocol
from gameserver.framework.wire.proxy_header import PROXY_PREFIX

DEFAULT_DATA = "gameserver-data"
DEFAULT_HOST = "127.0.0.1"


class ListenTable(Settings):
    """Its other keys belong to the protocol or to the game."""

    model_config = ConfigDict(extra="allow")

    protocol: str
    endpoint: str | None = None
    game: str | None = None
    guests: bool | None = None
    trace: bool = False
    trusted_proxies: list[IPvAnyNetwork] = []


def _url(scheme: str, path: str, example: str) -> AfterValidator:
    place = r"(\[[0-9a-fA-F:.]+\]|[\w.%-]*)(:\d{1,5})?"
    form = rf"{scheme}://([^@/?#\[\]]*@)?{place}(,{place})*(/{path})?"

    def check(secret: SecretStr) -> SecretStr:
        # No message may quote any of it: in a mistyped URL, the password could be anywhere.
        if not re.fullmatch(form, secret.get_secret_value()):
            raise ValueError(f"write it as {example}, with any @ / ? # in a password %-escaped")
        return secret

    return AfterValidator(check)


RedisUrl = Annotated[SecretStr, _url("rediss?", r"\d*", "redis://:password@host:6379/0")]
PostgresUrl = Annotated[SecretStr, _url("postgres(ql)?", "[^@]*", "postgresql://user@host/name")]


class ClusterTable(Settings):
    redis: RedisUrl
    database: PostgresUrl


class ConfigFile(Settings):
    data: ConfigPath | None = None
    database: PostgresUrl | None = None
    operator_secret: SecretStr | None = None
    games: list[ConfigPath] = []
    observers: list[ConfigPath] = []
    guests: bool | None = None
    keep_matches: Seconds | None = None
    options: dict[str, dict[str, Any]] = {}
    limits: Limits = Limits()
    cluster: ClusterTable | None = None
    auth: AuthTable | None = None
    webhook: list[WebhookTable] = []
    listen: list[ListenTable] = []
    opponent: list[dict[str, Any]] = []

    @property
    def takes_guests(self) -> bool:
        """For a listener that does not say. All share the rooms, so one that refuses decides."""
        if self.guests is not None:
            return self.guests
        return all(table.guests is not False for table in self.listen)

    @field_validator("cluster")
    @classmethod
    def _check_one_database(cls, table: ClusterTable, info: ValidationInfo) -> ClusterTable:
        if info.data.get("database"):
            raise ValueError("it has its own database, so leave out the one at the top of the file")
        return table

    @field_validator("operator_secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr) -> SecretStr:
        text = secret.get_secret_value().strip()
        if not re.fullmatch(r"[!-~]{32,}", text) or is_repetitive(text.encode()):
            raise ValueError("it needs 32 random ASCII characters. Use `openssl rand -hex 32`")
        return SecretStr(text)

    @field_validator("webhook")
    @classmethod
    def _check_labels(cls, tables: list[WebhookTable]) -> list[WebhookTable]:
        if len({table.label for table in tables}) < len(tables):
            raise ValueError("two have the same url or name. Give each a name of its own")
        return tables


@dataclass(frozen=True)
class Plan:
    folder: Path
    """What paths inside endpoints are relative to."""
    data: Path
    plugins: Plugins
    file: ConfigFile
    listeners: Sequence[ListenerPlan]
    source: Path | None = None
    """The configuration file."""


def read_text(path: Path) -> str:
    """A text file, in UTF-8 or in whatever its byte-order mark says."""
    try:
        text: str = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8") from None
    return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: {error}") from None


def read_config(path: Path | None) -> ConfigFile:
    if path is None:
        return ConfigFile()
    values = expand(read_toml(path), str(path))
    return validate(ConfigFile, values, path.absolute().parent, str(path))


def data_path(file: ConfigFile, flag: Path | None) -> Path:
    return (flag or file.data or Path(DEFAULT_DATA)).absolute()


def choose_store(file: ConfigFile, data: Path) -> Store:
    if (url := file.cluster.database if file.cluster else file.database) is None:
        return DataFolder(data)
    if file.cluster and not (find_spec("psycopg") and find_spec("txredisapi")):
        raise ConfigError("[cluster] needs the extra of that name: pip install '.[cluster]'")
    if not find_spec("psycopg"):
        raise ConfigError("`database` needs the extra for PostgreSQL: pip install '.[postgres]'")
    from gameserver.framework.storage.postgres import PostgresStore

    return PostgresStore(url.get_secret_value(), is_for_cluster=file.cluster is not None)


def make_plan(
    config: Path | None = None,
    data: Path | None = None,
    host: str | None = None,
    games: Sequence[Path] = (),
) -> Plan:
    file = read_config(config)
    folder = config.absolute().parent if config else Path.cwd()
    plugins = Plugins.load([*file.games, *games], file.observers)
    listeners = list(plan_listeners(file, plugins, folder, str(config), host or DEFAULT_HOST))
    return Plan(folder, data_path(file, data), plugins, file, listeners, config)


def plan_listeners(
    file: ConfigFile, plugins: Plugins, folder: Path, source: str, host: str = DEFAULT_HOST
) -> Iterator[ListenerPlan]:
    options = {name: rules.default_options for name, rules in plugins.games.items()}
    for name, values in file.options.items():
        where = f"{source}: [options.{name}]"
        options[name] = validate(type(pick(options, name, "game", where)), values, folder, where)
    with_ports = sorted((p.port, p.name) for p in plugins.protocols.values() if p.port)
    tables = file.listen or [ListenTable(protocol=name) for _, name in with_ports]
    seen: Counter[str] = Counter()
    for number, table in enumerate(tables, 1):
        where = f"{source}: [[listen]] {number}"
        protocol = pick(plugins.protocols, table.protocol, "protocol", where)
        seen[protocol.name] += 1
        name = protocol.name + (f"-{seen[protocol.name]}" if seen[protocol.name] > 1 else "")
        where += f" ({protocol.name})"
        game = _choose_game(table, protocol, plugins, where)
        carried = {
            g: options[g] for g, rules in plugins.games.items() if not protocol.why_not(rules)
        }

        if game and not protocol.needs_game:  # its clients may name any game that it offers
            carried = {game: carried[game]}

        keys = dict(table.model_extra or {})
        option_names = type(options[game]).model_fields if game else {}
        check_keys(
            keys, [*ListenTable.model_fields, *protocol.settings.model_fields, *option_names], where
        )
        own = {key: keys.pop(key) for key in protocol.settings.model_fields if key in keys}
        settings = validate(protocol.settings, own, folder, where)
        if game and (keys or game in protocol.options):
            kind: type[Options] = type(options[game])
            values = protocol.options.get(game, {}) | file.options.get(game, {}) | keys
            carried[game] = validate(kind, values, folder, where)
        least = plugins.games[game].players[0] if game else 0
        if settings.room_size and settings.room_size < least:
            raise ConfigError(f"{where}: room_size: {game} needs {least} players")
        endpoint = table.endpoint or _default_endpoint(protocol, host, where)
        proxies = table.trusted_proxies or (
            THIS_MACHINE if endpoint.startswith(PROXY_PREFIX) else ()
        )
        guests = file.takes_guests if table.guests is None else table.guests
        yield ListenerPlan(
            name, protocol, endpoint, game, settings, carried, table.trace, proxies, guests
        )


def _choose_game(
    table: ListenTable, protocol: WireProtocol, plugins: Plugins, where: str
) -> str | None:
    game = table.game or protocol.game
    if game is None and protocol.needs_game:
        raise ConfigError(f"{where}: name a game, since the protocol has none of its own")
    if game is not None and (why := protocol.why_not(pick(plugins.games, game, "game", where))):
        raise ConfigError(f"{where}: {protocol.name} cannot carry {game}: {why}")
    return game


def _default_endpoint(protocol: WireProtocol, host: str, where: str) -> str:
    if protocol.port is None:
        raise ConfigError(f"{where}: give an endpoint, since the protocol has no port of its own")
    return f"tcp:{protocol.port}:interface={quoteStringArgument(host)}"
