"""Finds a protocol's kit, and the cases that the user means."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from pathlib import Path

from gameserver.framework.config import read_text
from gameserver.framework.conformance.kit import Case, Kit
from gameserver.framework.conformance.trial import Options
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick

GROUP = "gameserver.conformance"


def load_kit(protocol: str) -> Kit:
    entries = {entry.name: entry for entry in entry_points(group=GROUP)}
    entry = pick(entries, protocol, "protocol", "PROTOCOL")
    try:
        kit = entry.load()
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ConfigError(f"the kit {entry.value} cannot be loaded: {cause}") from None
    if not isinstance(kit, Kit):
        raise ConfigError(f"{entry.value} is registered as a conformance kit, but is no Kit")
    return kit


def select(cases: Sequence[Case], only: Sequence[str]) -> list[Case]:
    """Each of `only` is a case's id, or a rule's."""
    wanted = {ident.upper() for ident in only}
    if unknown := wanted.difference(*map(_names, cases)):
        raise ConfigError(f"--only: no case or rule is called {min(unknown)!r}. Try --list")
    return [case for case in cases if not wanted or wanted & _names(case)]


def with_surveys(kit: Kit, chosen: Sequence[Case], options: Options) -> list[Case]:
    """A case that finds out the server's choices runs before any other, unless they are given."""
    surveys = [
        case
        for case in kit.cases_for(clients=chosen[0].tests_client)
        if set(case.finds) - options.model_fields_set and case not in chosen
    ]
    return [*surveys, *chosen]


def read_known_failures(path: Path, kit: Kit) -> frozenset[str]:
    """A case's id on each line. `#` starts a comment."""
    ids = {case.id.upper(): case.id for case in kit.cases}
    known = set()
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if word := line.partition("#")[0].strip():
            if word.upper() not in ids:
                raise ConfigError(f"{path}: line {number}: no case is called {word[:40]!r}")
            known.add(ids[word.upper()])
    return frozenset(known)


def _names(case: Case) -> set[str]:
    return {case.id.upper(), case.rule.id.upper()}
