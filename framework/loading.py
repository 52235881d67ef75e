"""Loads an author's files and installed entry points. It imports nothing of the server."""

import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from gameserver.framework.rules import guard
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.settings import ConfigError


def run_file(path: Path) -> ModuleType:
    """Raises `ConfigError`, with the line and cause, if it is broken."""
    if not path.is_file():
        raise ConfigError(f"{path}: there is no such file")
    source = _read_source(path)
    # A name of its own, so that a file called `random.py` displaces nothing.
    name = f"gameserver_rules_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    while name in sys.modules:  # the classes of an earlier run must stay, or pickle refuses them
        name += "_"
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it
    try:
        exec(loader.source_to_code(source, str(path)), vars(module))
    except (Exception, SystemExit) as error:
        raise ConfigError(_describe(error, str(path))) from None
    return module


def classes_in(module: ModuleType) -> list[type]:
    """Those that it defines, and does not just import."""
    values = vars(module).values()
    return [it for it in values if inspect.isclass(it) and it.__module__ == module.__name__]


def games_in_file(path: Path) -> list[type[Game]]:
    """Run a rule module, and give the games that it defines."""
    defined = [it for it in classes_in(run_file(path)) if issubclass(it, Game)]
    if not defined:
        raise ConfigError(f"{path}: it defines no subclass of gameserver.Game")
    # Classes without a name are shared bases, unless there are no others.
    return [game for game in defined if hasattr(game, "name")] or defined


def _read_source(path: Path) -> bytes:
    try:
        source = path.read_bytes()
        if b"\0" not in source[:2]:  # as in UTF-16 without a byte-order mark
            importlib.util.decode_source(source)
            return source
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        pass
    raise ConfigError(f"{path}: it is not UTF-8. Save the file as UTF-8")


def rules_in_file(path: Path) -> dict[str, Rules]:
    """The games of one rule module, as `by_name` gives them."""
    return by_name(dict.fromkeys(games_in_file(path)))


def by_name(classes: Iterable[type[Game]]) -> dict[str, Rules]:
    """The newest version of each game, which has the others as its `older`."""
    found: dict[str, dict[int, Rules]] = {}
    for rules in map(declare, classes):
        other = found.setdefault(rules.name, {}).setdefault(rules.version, rules)
        if other is not rules:
            taken = f"the name {rules.name!r} is taken by {place_of(other.game)}"
            raise ConfigError(f"{place_of(rules.game)}: {taken}, which has the same version")
    games = {name: versions.pop(max(versions)) for name, versions in found.items()}
    for name, newest in games.items():
        newest.older = found[name]
    return games


def declare(game: type[Game]) -> Rules:
    if not (inspect.isclass(game) and issubclass(game, Game)):
        raise ConfigError(
            f"{game!r} is registered as a game, but is no subclass of gameserver.Game"
        )
    try:
        return Rules(game)
    except Exception as error:
        cause = str(error).strip().splitlines()[0]
        raise ConfigError(f"{place_of(game)}: {game.__name__}: {cause}") from None


def installed(group: str) -> Iterator[tuple[str, Any]]:
    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        try:
            yield entry.name, entry.load()
        except Exception as error:
            cause = _describe(error, entry.value)
            raise ConfigError(f"the plugin {entry.name} cannot be loaded: {cause}") from None


def _describe(error: BaseException, source: str) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename or source}:{error.lineno or 1}: SyntaxError: {error.msg}"
    return guard.describe(error, fallback=source)


def place_of(game: type) -> str:
    try:
        return f"{inspect.getsourcefile(game)}:{inspect.getsourcelines(game)[1]}"
    except (OSError, TypeError):
        return game.__module__
