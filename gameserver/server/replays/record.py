"""A match as the viewer knows it, whether it came from the store or from a file."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Literal, Self, TypeGuard

from gameserver.framework.rules.entries import Called, Entry, Failed, Opening
from gameserver.framework.rules.outcome import Outcome, Status
from gameserver.framework.rules.secrecy import visible
from gameserver.framework.storage import sql
from gameserver.framework.storage.records import StoredMatch
from gameserver.framework.values import JsonObject, frozen
from gameserver.server.replays.narration import Narration
from gameserver.server.replays.packed import Packed
from gameserver.server.replays.verdicts import verdict

Withheld = Literal["secret_record", "private"]


@frozen
class Contestant:
    name: str
    protocol: str = ""
    guest: bool = True


@frozen
class Record:
    id: str
    game: str
    rules_version: int
    refereed: bool
    players: tuple[Contestant, ...]
    started_at: float | None
    options: JsonObject
    opening: Opening | None
    entries: Sequence[Entry]
    outcome: Outcome | None
    withheld: Withheld | None = None
    """Why it has no opening, although it is over."""
    narration: Narration = field(default_factory=dict)
    """Of a file, as the rules have played it. The store has events with its positions."""

    @classmethod
    def stored(cls, match: StoredMatch) -> Self:
        summary, patches = match.summary, match.positions or [""] * len(match.entries)
        return cls(
            summary.id,
            summary.game,
            summary.rules_version,
            summary.refereed,
            tuple(Contestant(s.name, s.protocol, s.account is None) for s in summary.seats),
            summary.started_at,
            match.opening.options,
            match.opening,
            Packed.with_positions(zip(match.entries, patches, strict=True)),
            summary.outcome,
        )

    @property
    def status(self) -> Status:
        return "running" if self.outcome is None else self.outcome.status

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def verdict(self) -> str:
        return verdict(self.outcome, self.names)

    @property
    def is_revised(self) -> bool:
        """Whether its rules were changed while it ran, so that no one set of them can replay it."""
        return any(True for _ in Packed.of(self.entries).numbers_of("revised"))

    @property
    def is_open(self) -> bool:
        """Whether its secrets may be shown."""
        return self.outcome is not None and not self.is_secret

    @property
    def is_secret(self) -> bool:
        """Whether its game has `secret_record`."""
        return self.opening.secret_record if self.opening else self.withheld == "secret_record"

    def public(self) -> Self:
        """The line of play that stands. Unless it is open, it has no opening, seed or secret.

        Nor has it an opening or positions if the rules were given an identity or a call's result.
        """
        line = Packed.of(self.entries).standing()
        if not self.is_open:
            shown = Packed.of(filter(None, (visible(entry, None) for entry in line)))
            why: Withheld | None = "secret_record" if self.outcome else None
            return replace(self, opening=None, entries=shown, withheld=why, narration={})
        has_calls = line.count_kind("called") or any(map(_is_at_call, line.of_kind("failed")))
        if has_calls or line.is_private or (self.opening and self.opening.is_private):
            kept = (it for it in line if not isinstance(it, Called))
            shown = Packed.of(replace(it, step=None) if _is_at_call(it) else it for it in kept)
            return replace(self, opening=None, entries=shown, withheld="private", narration={})
        opening = self.opening and replace(self.opening, identities=())
        return replace(self, opening=opening, entries=line)


def _is_at_call(entry: Entry) -> TypeGuard[Failed]:
    return isinstance(entry, Failed) and isinstance(entry.step, Called)


def load_record(
    db: sql.Connection, match: str, known: Packed | None = None
) -> tuple[StoredMatch, Record] | None:
    """Only the record has the entries. Those that are `known` are not read again."""
    known = known or Packed()
    if (found := sql.load_unparsed(db, match, len(known))) is None:
        return None
    stored, lines = found
    return stored, replace(Record.stored(stored), entries=known + Packed(lines))
