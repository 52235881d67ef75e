"""The page's match: its steps, which outlast each version of the rules."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from gameserver.framework.values import JsonObject
from gameserver.tools.dev.steps import Setup, Step, Tick, Wait
from gameserver.tools.dev.worker import Broken, Unstartable, Worker

_PLACE = re.compile(r"(.+?\.py):(\d+): ")
_CONTEXT_LINES = 3


class Workbench:
    """Any thread may call it. A change gives the reason if it is refused, and else None."""

    def __init__(self, file: Path, setup: Setup) -> None:
        self.file = file
        self.problem: str | None = None
        self.is_loaded = False
        self.state: JsonObject = {}
        self._setup = setup
        self._games: list[str] = []
        self._steps: list[Step] = []
        self._wanted = 0
        self._shown: JsonObject | None = None
        self._saves = 0
        self._worker: Worker | None = None
        self._stamps = {path: _stamp(path) for path in (file, file.parent / "images")}
        self._changed = threading.Condition()

    def is_stale(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in list(self._stamps.items()))

    def reload(self) -> None:
        with self._changed:
            self._stamps = {path: _stamp(path) for path in self._stamps}
            self.close()
            self._worker, self._saves = Worker(self.file), self._saves + 1
            try:
                games = self._worker.call("load")
            except Broken as error:
                self.is_loaded = False
                self._watch_sources()
                self._publish(str(error))
            else:
                self.is_loaded = True
                self._follow_renaming(games)
                self._show(self._setup, self._steps, self._wanted)

    def close(self) -> None:
        with self._changed:
            if self._worker is not None:
                self._worker.close()

    def state_after(self, version: str, seconds: float) -> JsonObject:
        with self._changed:
            self._changed.wait_for(lambda: self.state["version"] != version, seconds)
            return self.state

    def image(self, game: str, name: str) -> tuple[bytes, str] | None:
        with self._changed, suppress(Broken):
            found: tuple[bytes, str] | None = self._call("image", game, name)
            return found
        return None

    def add(self, step: Step) -> str | None:
        """A step that crashes the rules is kept, so that the next save tries it again."""
        with self._changed:
            steps = self._steps[: self._shown["reached"]] if self._shown else []
            if isinstance(step, Wait | Tick) and self._shown and self._shown["call"]:
                return "Time stands still until the call has its result."
            last = steps[-1] if steps else None
            if isinstance(step, Wait) and isinstance(last, Wait) and step.merges and last.merges:
                steps[-1] = Wait(seconds=round(last.seconds + step.seconds, 3), merges=True)
            else:
                steps.append(step)
            return self._show(self._setup, steps, len(steps), may_refuse=True)

    def make_call(self) -> str | None:
        """The only way in which the page makes a real call."""
        with self._changed:
            if not (self.is_loaded and self._shown):
                return "The rules cannot be loaded. Correct them first."
            try:
                made = self._call("make_call", self._setup, self._steps[: self._shown["reached"]])
            except Broken as error:
                self.reload()  # the call may have cost the worker its life
                return str(error)
            return made if isinstance(made, str) else self.add(made)

    def go_to(self, number: int) -> str | None:
        with self._changed:
            return self._show(self._setup, self._steps, max(0, min(number, len(self._steps))))

    def begin(self, setup: Setup) -> str | None:
        with self._changed:
            return self._show(setup, [], 0, is_new=True)

    def _follow_renaming(self, games: list[str]) -> None:
        """If the match's game has gone, it goes on as the game that is new, or else the first."""
        if self._setup.game is not None and self._setup.game not in games:
            name = next((each for each in games if each not in self._games), games[0])
            self._setup = self._setup.model_copy(update={"game": name})
        self._games = games

    def _show(
        self,
        setup: Setup,
        steps: list[Step],
        wanted: int,
        may_refuse: bool = False,
        is_new: bool = False,
    ) -> str | None:
        if not self.is_loaded:
            return "The rules cannot be loaded. Correct them first."
        try:
            shown: JsonObject = self._call("show", setup, steps, wanted)
        except Broken as error:
            if is_new and isinstance(error, Unstartable):
                return str(error)
            self._shown, problem = None if is_new else self._shown, str(error)
        else:
            if may_refuse and shown["refusal"]:
                return str(shown["refusal"])
            self._shown, problem = shown, shown["fault"]
            if shown["refusal"]:
                problem = f"Step {shown['reached'] + 1} is now refused: {shown['refusal']}"
        finally:
            self._watch_sources()
        self._setup, self._steps, self._wanted = setup, steps, wanted
        self._publish(problem)
        return None

    def _call(self, method: str, *args: object) -> Any:
        assert self._worker is not None
        return self._worker.call(method, *args)

    def _publish(self, problem: str | None) -> None:
        self.problem = problem
        place = _PLACE.match(problem or "")
        if place:  # a module that fails to import is not among the worker's sources
            self._watch([Path(place[1])])
        self.state = {
            "version": uuid4().hex,
            "file": self.file.name,
            "saves": self._saves,
            "games": self._games,
            "setup": self._setup,
            "problem": problem,
            "source": _lines_around(Path(place[1]), int(place[2])) if place else [],
            "position": self._shown,
        }
        self._changed.notify_all()

    def _watch_sources(self) -> None:
        """A file that the rules write is left out, or each reload would cause the next."""
        with suppress(Broken):
            used, written = self._call("files")
            self._watch(used)
            self._stamps = {path: it for path, it in self._stamps.items() if path not in written}

    def _watch(self, paths: Sequence[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths} | self._stamps


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size


def _lines_around(path: Path, line: int) -> list[JsonObject]:
    try:
        lines = path.read_text("utf-8", "replace").split("\n")
    except OSError:
        return []
    return [
        {"number": number, "text": text, "is_cause": number == line}
        for number, text in enumerate(lines, 1)
        if abs(number - line) <= _CONTEXT_LINES
    ]
