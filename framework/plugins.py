"""Finds games, protocols and observers. The built-in ones are entry points like any other."""

import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from gameserver.framework.core import Core
from gameserver.framework.journal_observer import JournalObserver
from gameserver.framework.players import Traits
from gameserver.framework.rooms.bus import Subscriber
from gameserver.framework.rules import guard
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.protocol import WireProtocol

ObserverFactory = Callable[[Core], Subscriber]


@dataclass(frozen=True)
class Plugins:
    games: dict[str, Rules]
    protocols: dict[str, WireProtocol]
    observers: dict[str, ObserverFactory]

    @property
    def traits(self) -> dict[str, Traits]:
        return {name: protocol.traits for name, protocol in self.protocols.items()}

    @classmethod
    def load(cls, game_files: Iterable[Path] = (), observer_files: Iterable[Path] = ()) -> Self:
        """Raises `ConfigError`, with the file, line and cause, if any of them is broken."""
        classes = [game for _, game in _installed("gameserver.games")]
        for path in dict.fromkeys(path.resolve() for path in game_files):
            classes += games_in_file(path)
        games = by_name(dict.fromkeys(classes))
        protocols = {}
        for name, protocol in _installed("gameserver.codecs"):
            if not isinstance(protocol, WireProtocol) or protocol.name != name:
                raise ConfigError(f"the codec {name} must be a WireProtocol of that name")
            protocols[name] = protocol
        observers: dict[str, ObserverFactory] = {}
        for name, observer in _installed("gameserver.observers"):
            # Two packages may use one name, and neither may displace the other's observer.
            observers[f"{name} ({len(observers)})" if name in observers else name] = observer
        for path in dict.fromkeys(path.resolve() for path in observer_files):
            observers |= {f"{path}:{it.__name__}": it for it in _observers_in_file(path)}
        _check_places(observers)
        return cls(games, protocols, observers)


def by_name(classes: Iterable[type[Game]]) -> dict[str, Rules]:
    """The newest version of each game, which has the others as its `older`."""
    found: dict[str, dict[int, Rules]] = {}
    for rules in map(declare, classes):
        other = found.setdefault(rules.name, {}).setdefault(rules.version, rules)
        if other is not rules:
            taken = f"the name {rules.name!r} is taken by {_place(other.game)}"
            raise ConfigError(f"{_place(rules.game)}: {taken}, which has the same version")
    games = {name: versions.pop(max(versions)) for name, versions in found.items()}
    for name, newest in games.items():
        newest.older = found[name]
    return games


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


def _classes_in(module: ModuleType) -> list[type]:
    """Those that it defines, and does not just import."""
    values = vars(module).values()
    return [it for it in values if inspect.isclass(it) and it.__module__ == module.__name__]


def games_in_file(path: Path) -> list[type[Game]]:
    """Run a rule module, and give the games that it defines."""
    defined = [it for it in _classes_in(run_file(path)) if issubclass(it, Game)]
    if not defined:
        raise ConfigError(f"{path}: it defines no subclass of gameserver.Game")
    # Classes without a name are shared bases, unless there are no others.
    return [game for game in defined if hasattr(game, "name")] or defined


def _observers_in_file(path: Path) -> list[type]:
    found = [
        it
        for it in _classes_in(run_file(path))
        if "__call__" in dir(it) and not inspect.isabstract(it) and not it.__name__.startswith("_")
    ]
    if not found:
        raise ConfigError(f"{path}: it has no class with __call__, and no whole JournalObserver")
    for it in found:
        if issubclass(it, JournalObserver) and not hasattr(it, "name"):
            raise ConfigError(f"{_place(it)}: give {it.__name__} a name to store its place under")
    return found


def _check_places(observers: dict[str, ObserverFactory]) -> None:
    """Two observers with one place would each miss what the other had handled."""
    taken: set[str] = set()
    for source, it in observers.items():
        if inspect.isclass(it) and issubclass(it, JournalObserver) and hasattr(it, "name"):
            if it.name in taken:
                raise ConfigError(f"{source}: another observer has the name {it.name!r}")
            taken.add(it.name)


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


def declare(game: type[Game]) -> Rules:
    if not (inspect.isclass(game) and issubclass(game, Game)):
        raise ConfigError(
            f"{game!r} is registered as a game, but is no subclass of gameserver.Game"
        )
    try:
        return Rules(game)
    except Exception as error:
        cause = str(error).strip().splitlines()[0]
        raise ConfigError(f"{_place(game)}: {game.__name__}: {cause}") from None


def _installed(group: str) -> Iterator[tuple[str, Any]]:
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


def _place(game: type) -> str:
    try:
        return f"{inspect.getsourcefile(game)}:{inspect.getsourcelines(game)[1]}"
    except (OSError, TypeError):
        return game.__module__
