"""The folder that a tournament's store, logs, replays and tables go to."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from pydantic import ValidationError

from gameserver.framework.config import read_text
from gameserver.framework.keys import new_secret
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage import sql
from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.sqlite import make_private_folder
from gameserver.framework.values import JsonObject
from gameserver.server.replays import jsonl
from gameserver.server.replays.record import Record
from gameserver.tools.contests.register import Register
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.spreadsheet import as_csv

_OURS: tuple[str, ...] = (
    "data",
    "games",
    "standings.csv",
    "crosstable.csv",
    "games.csv",
    "tournament.log",
)
_OURS += ("builds", "set-aside", "register.json")
_REPLAY, _CLOSED, _VOID = "replay.jsonl", "closed.txt", "void.txt"


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = path.absolute() / "data"

    def adopt(self, terms: JsonObject) -> None:
        """Make the folder that of a tournament on these terms, unless it is another's."""
        note = self.path / "terms.json"
        if not note.exists():
            if taken := next((name for name in _OURS if (self.path / name).exists()), None):
                raise ConfigError(f"{self.path / taken} is in the way: choose another --out")
            self.hold_to(terms, has_games=False)
        elif any(any(self.path.glob(f"games/*/{name}")) for name in (_REPLAY, _CLOSED)):
            self._compare(note, terms)  # early, before a daemon opens the store on other terms

    def hold_to(self, terms: JsonObject, has_games: bool) -> None:
        """The terms may change until the store has a game. Its replay may be gone, or not saved."""
        note = self.path / "terms.json"
        if has_games:
            self._compare(note, terms)
            return
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            _write(note, json.dumps(terms, indent=2).encode() + b"\n")
        except OSError as error:
            raise ConfigError(f"cannot use {self.path} as a folder: {error.strerror}") from None

    def private_paths(self) -> list[Path]:
        """What no bot may see. The parts count by themselves if this is the bots' own folder."""
        for name in "games", "builds":  # only what exists can be hidden
            (self.path / name).mkdir(exist_ok=True)
        return [self.path, *(self.path / name for name in (*_OURS, "tokens", "terms.json"))]

    def register(self) -> Register:
        path = self.path / "register.json"
        try:
            return Register.model_validate_json(read_text(path)) if path.exists() else Register()
        except ValidationError:
            raise ConfigError(f"{path} is damaged: choose another --out") from None

    def save_register(self, register: Register) -> None:
        _write(self.path / "register.json", register.model_dump_json().encode() + b"\n")

    def build(self, name: str, suffix: str) -> Path:
        """The copy of a bot's folder that is built, or with a suffix a file beside that."""
        (builds := self.path.absolute() / "builds").mkdir(exist_ok=True)
        return builds / _in_utf8(_slug(name) + suffix)

    def set_aside(self, name: str, intake: int) -> None:
        """Move a bot's games out of the way of those that will replace them."""
        for log in list(self.path.glob(f"games/*/{_log_name(name)}")):
            (place := self.path / "set-aside" / str(intake)).mkdir(parents=True, exist_ok=True)
            shutil.rmtree(place / log.parent.name, ignore_errors=True)  # left by a run that was cut
            log.parent.rename(place / log.parent.name)

    def log(self, pairing: Pairing, seat: int) -> Path:
        self.game(pairing).mkdir(parents=True, exist_ok=True)
        return self.game(pairing) / _log_name(pairing.bots[seat].name)

    def game(self, pairing: Pairing) -> Path:
        return self.path / _in_utf8(place_of(pairing))

    def token(self, name: str) -> str:
        """That of an entrant from elsewhere, which is made if its file is missing or empty."""
        return _secret(self.path / "tokens" / _in_utf8(f"{_slug(name)}.txt"))

    def secret_seed(self) -> str:
        """For the deals of a tournament whose file gives no seed."""
        return _secret(self.data / "deals.secret")

    def save_void(self, pairing: Pairing) -> None:
        """The journal has no finished match for such a game, so the folder remembers it."""
        _write(self.game(pairing) / _VOID, b"Every bot failed, so none scores.\n")

    def void_games(self) -> set[Path]:
        return {path.parent for path in self.path.glob(f"games/*/{_VOID}")}

    def has_void_game(self, name: str, void: Iterable[Path]) -> bool:
        return any((game / _log_name(name)).exists() for game in void)

    def forget_void_games(self) -> None:
        for game in self.void_games():
            (game / _VOID).unlink()

    def save_replay(
        self, db: Connection, pairing: Pairing, match: str, is_closed: Callable[[str], bool]
    ) -> None:
        """`is_closed` says of a seed whether a game that is still to be played has it too."""
        game = self.game(pairing)
        if not (game / _REPLAY).exists() and (stored := sql.load_match(db, match)):
            game.mkdir(parents=True, exist_ok=True)
            if is_closed(stored.opening.seed):
                _write(game / _CLOSED, b"No replay yet: other games have the same deal.\n")
            else:
                _write(game / _REPLAY, jsonl.write(Record.stored(stored)))
                (game / _CLOSED).unlink(missing_ok=True)

    def save_table(self, name: str, rows: Iterable[Sequence[object]]) -> None:
        _write(self.path / name, as_csv(rows))

    def _compare(self, note: Path, terms: JsonObject) -> None:
        try:
            earlier = dict(json.loads(read_text(note)))
        except (ValueError, TypeError):
            raise ConfigError(f"{note} is damaged: choose another --out") from None
        earlier.setdefault("deals", terms["deals"])  # the first release did not note it
        for key, value in terms.items():
            if earlier.get(key) != value:
                hint = ". To take a bot out, list it in withdrawn = […]" if key == "swiss" else ""
                raise ConfigError(
                    f"{self.path} has games played with {key} = {json.dumps(earlier.get(key))},"
                    f" not {json.dumps(value)}: change it back, or choose another --out{hint}"
                )


def place_of(pairing: Pairing) -> str:
    """Its folder, within the results."""
    names = "+".join(map(_slug, pairing.names))
    if len(names.encode()) > 240:  # too long for a file's name
        names = _slug(names)
    return f"games/{pairing.number:03}+{names}"


def _log_name(name: str) -> str:
    return _in_utf8(f"{_slug(name)}.log")


def _in_utf8(name: str) -> str:
    """So that a file has the same name whatever the locale of the run."""
    return os.fsdecode(name.encode())


def _slug(name: str) -> str:
    """A short file name that no other name has."""
    plain = re.sub(r"[^\w-]", "_", name)[:24]
    return plain if plain == name else f"{plain}~{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _secret(path: Path) -> str:
    if not (path.exists() and read_text(path).strip()):
        make_private_folder(path.parent)
        _write(path, f"{new_secret()}\n".encode())
    return read_text(path).strip()


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, whenever the process is killed."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(content)
    draft.replace(path)
