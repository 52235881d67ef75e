"""The bans and mutes, as the reactor knows them without waiting for the store."""

from collections.abc import Callable

from gameserver.framework.players import Player
from gameserver.framework.storage.records import Sanction, SanctionKind, SanctionList


class Sanctions:
    """An account is held to its own alone, and a guest to those of its address."""

    def __init__(self) -> None:
        self.version = 0
        self.on_changed: list[Callable[[], None]] = []
        self._all: dict[tuple[SanctionKind, str], Sanction] = {}

    def follow(self, stored: SanctionList | None) -> None:
        if stored is not None and stored.version > self.version:
            self.version = stored.version
            self._all = {(each.kind, each.target): each for each in stored.sanctions}
            for callback in self.on_changed:
                callback()

    def find(self, kind: SanctionKind, target: str, now: float) -> Sanction | None:
        found = self._all.get((kind, target))
        return found if found and (found.ends_at is None or now < found.ends_at) else None

    def against(
        self, kind: SanctionKind, player: Player, source: str, now: float
    ) -> Sanction | None:
        return self.find(kind, source if player.account is None else player.id, now)
