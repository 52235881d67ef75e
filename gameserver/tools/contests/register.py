"""What a tournament remembers beside its journal: which version of each bot played, and more."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from gameserver.framework.settings import ConfigError
from gameserver.server.engines.programs import is_file
from gameserver.tools.contests.bots import Bot
from gameserver.tools.contests.swiss import Group

_NOT_THE_BOT = (".git", "__pycache__")


class Entry(BaseModel):
    version: str
    """A digest of its command and its files."""
    intake: int = 0
    """It rises for a bot that comes or changes after games were played. It decides the deals."""
    is_replaying: bool = False
    """Whether its games were set aside, and the tournament has not been complete since."""


class Register(BaseModel):
    bots: dict[str, Entry] = {}
    set_aside: set[str] = set()
    """The matches that no longer count."""
    swiss_rounds: list[list[Group]] = []
    """Who met whom. A later change of the results must not change that."""

    def admit(
        self,
        versions: Mapping[str, str],
        have_played: Collection[str],
        again: Collection[str],
        keep: Collection[str],
        is_late: bool,
    ) -> list[str]:
        """Note the bots as they now are, and give those whose games are to be set aside.

        Raises `ConfigError` if one has changed, and is neither in `again` nor in `keep`.
        """
        intake = 1 + max((each.intake for each in self.bots.values()), default=0)
        for name in versions.keys() & have_played:  # results of a release that had no register
            self.bots.setdefault(name, Entry(version=versions[name]))
        known = {name: entry.version for name, entry in self.bots.items()}
        new = [name for name, version in versions.items() if known.get(name) != version]
        if changed := [it for it in new if it in have_played and it not in (*again, *keep)]:
            raise ConfigError(_choices(changed))
        replayed = [name for name in again if name in new or not self.bots[name].is_replaying]
        for name in *new, *replayed:
            self.bots[name] = Entry(
                version=versions[name],
                intake=intake if is_late else 0,
                is_replaying=name in replayed,
            )
        return replayed

    def note_complete(self) -> None:
        for entry in self.bots.values():
            entry.is_replaying = False


def _choices(changed: list[str]) -> str:
    return (
        f"The command or the files of {', '.join(changed)} have changed since the earlier games."
        " For each such bot, add --again NAME to play its games again, or --keep NAME to keep its"
        ' results, or withdraw it with withdrawn = ["NAME"] in the tournament\'s file.'
    )


def version_of(bot: Bot, usual_folder: Path, ignored: Collection[Path]) -> str:
    """A digest of how it is run, and of its folder, or else of the files that its command names."""
    keys = {"command", "build", "protocol", "settings", "time_control", "memory"}
    digest = hashlib.sha256(bot.model_dump_json(include=keys, exclude_defaults=True).encode())
    home = bot.folder or usual_folder
    words = () if bot.has_own_command else bot.command
    files = {word: (home / word).resolve() for word in words if is_file(home / word)}
    if bot.folder is not None:
        files |= {str(path.relative_to(home)): path for path in _files_in(home, ignored)}
    for name, path in sorted(files.items()):
        digest.update(os.fsencode(name) + b"\0" + _content(path))
    return digest.hexdigest()[:16]


def _files_in(folder: Path, ignored: Collection[Path]) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        paths = {Path(parent, name) for name in (*folders, *files) if name not in _NOT_THE_BOT}
        paths.difference_update(ignored)
        folders[:] = [name for name in folders if Path(parent, name) in paths]
        yield from (path for path in paths if path.is_symlink() or path.is_file())


def _content(path: Path) -> bytes:
    """A symlink is not followed, since it may lead anywhere."""
    if path.is_symlink():
        return os.fsencode(path.readlink())
    with suppress(PermissionError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""
