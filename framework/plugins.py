"""Finds games, protocols and observers. The built-in ones are entry points like any other."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gameserver.framework.core import Core
from gameserver.framework.journal_observer import JournalObserver
from gameserver.framework.loading import (
    by_name,
    classes_in,
    games_in_file,
    installed,
    place_of,
    run_file,
)
from gameserver.framework.players import Traits
from gameserver.framework.rooms.bus import Subscriber
from gameserver.framework.rules.declaration import Rules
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
        classes = [game for _, game in installed("gameserver.games")]
        for path in dict.fromkeys(path.resolve() for path in game_files):
            classes += games_in_file(path)
        games = by_name(dict.fromkeys(classes))
        protocols = {}
        for name, protocol in installed("gameserver.codecs"):
            if not isinstance(protocol, WireProtocol) or protocol.name != name:
                raise ConfigError(f"the codec {name} must be a WireProtocol of that name")
            protocols[name] = protocol
        observers: dict[str, ObserverFactory] = {}
        for name, observer in installed("gameserver.observers"):
            # Two packages may use one name, and neither may displace the other's observer.
            observers[f"{name} ({len(observers)})" if name in observers else name] = observer
        for path in dict.fromkeys(path.resolve() for path in observer_files):
            observers |= {f"{path}:{it.__name__}": it for it in _observers_in_file(path)}
        _check_places(observers)
        return cls(games, protocols, observers)


def _observers_in_file(path: Path) -> list[type]:
    found = [
        it
        for it in classes_in(run_file(path))
        if "__call__" in dir(it) and not inspect.isabstract(it) and not it.__name__.startswith("_")
    ]
    if not found:
        raise ConfigError(f"{path}: it has no class with __call__, and no whole JournalObserver")
    for it in found:
        if issubclass(it, JournalObserver) and not hasattr(it, "name"):
            raise ConfigError(f"{place_of(it)}: give {it.__name__} a name to store its place under")
    return found


def _check_places(observers: dict[str, ObserverFactory]) -> None:
    """Two observers with one place would each miss what the other had handled."""
    taken: set[str] = set()
    for source, it in observers.items():
        if inspect.isclass(it) and issubclass(it, JournalObserver) and hasattr(it, "name"):
            if it.name in taken:
                raise ConfigError(f"{source}: another observer has the name {it.name!r}")
            taken.add(it.name)
