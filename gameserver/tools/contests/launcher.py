"""Builds a tournament's bots and starts their processes, each in a sandbox of its own."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from gameserver.framework.settings import ConfigError
from gameserver.server.engines.process import BotProcess
from gameserver.server.engines.sandbox import NoSandbox, Sandbox
from gameserver.server.engines.supervisor import SUCCESS
from gameserver.tools.contests.bots import Bot
from gameserver.tools.contests.cores import Cores
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.log import BotLog
from gameserver.tools.contests.terms import Terms

_BUILD_MEMORY = 2048


class Launcher:
    """Making it raises `ConfigError` if the bots need a sandbox, and none can be made."""

    def __init__(self, terms: Terms, folder: ResultsFolder, reactor: Any) -> None:
        self.faults = {bot.name: bot.fault for bot in terms.bots if bot.fault}
        """Why a bot cannot be started, by its name."""
        self._terms, self._folder, self._reactor = terms, folder, reactor
        is_needed = terms.file.sandbox and not all(bot.is_remote for bot in terms.bots)
        self._sandbox = self._find_sandbox() if is_needed else None

    def start(self, process: BotProcess, bot: Bot, cores: Cores) -> None:
        environment = self._terms.environment(bot)
        folder, sandbox = self._place(bot)
        process.start(
            bot.command, folder, environment, 0, sandbox and replace(sandbox, cores=cores)
        )

    def needs_build(self, bot: Bot, version: str) -> bool:
        stamp = self._folder.build(bot.name, ".version")
        is_built = stamp.exists() and stamp.read_text() == version
        return bool(bot.build) and not (bot.fault or is_built)

    async def build(self, bot: Bot, version: str) -> None:
        """In a copy of its folder, so that what was handed in stays as it was."""
        copy, stamp, log = (self._folder.build(bot.name, end) for end in ("", ".version", ".log"))
        stamp.unlink(missing_ok=True)
        shutil.rmtree(copy, ignore_errors=True)
        try:
            assert bot.folder is not None
            shutil.copytree(bot.folder, copy, symlinks=True, ignore=self._results_among)
        except OSError as error:
            self.faults[bot.name] = f"Its folder could not be copied: {error}"
            return
        if (report := await self._run_build(bot, log)) == SUCCESS:
            stamp.write_text(version)
        else:
            self.faults[bot.name] = f"Its build failed. {report} See {log}"

    async def _run_build(self, bot: Bot, log_file: Path) -> str:
        file = self._terms.file
        log = BotLog(log_file, file.output_bytes)

        def printed(_: int, data: bytes) -> bool:
            log.write(data)
            return True

        process = BotProcess(self._reactor, printed)
        folder, sandbox = self._place(bot)
        if sandbox is not None:
            sandbox = replace(sandbox, keeps_files=True, memory=max(sandbox.memory, _BUILD_MEMORY))
        process.start(bot.build, folder, self._terms.environment(bot), 0, sandbox)
        deadline = self._reactor.callLater(file.build_time, process.kill)
        try:
            await process.ended
        finally:  # also when the tournament is stopped
            process.kill()
            if deadline.active():
                deadline.cancel()
            log.close(report := process.report or f"It did not end within {file.build_time:g} s.")
        return report

    def _results_among(self, folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) == self._folder.path.resolve()]

    def _place(self, bot: Bot) -> tuple[Path, Sandbox | None]:
        home = bot.folder or self._terms.folder
        built = self._folder.build(bot.name, "") if bot.build else None
        if self._sandbox is None:
            return built or home, None
        sandbox = self._sandbox.for_program(bot, home, is_trusted=not bot.has_own_command)
        return home, replace(sandbox, source=built)

    def _find_sandbox(self) -> Sandbox:
        terms, file = self._terms, self._terms.file
        # The tournament's file may have the seed. An earlier tournament may have the same deals.
        secrets = [terms.source, file.book, file.bots_folder, *self._folder.private_paths()]
        secrets += (note.parent for note in terms.folder.glob("*/terms.json"))
        folders = [bot.folder for bot in terms.entered if bot.folder]
        used = [self._folder.path, terms.folder, *folders]
        try:
            found = Sandbox.find(used, filter(None, [*secrets, *folders]))
        except NoSandbox as why:
            raise ConfigError(
                f"Bots cannot be sandboxed here: {why}. Either install bubblewrap 0.8 or later and"
                f" allow it user namespaces, or put sandbox = false at the top of {terms.source}"
                " to run the bots with all of your own rights."
            ) from None
        return replace(found, memory=file.memory, processes=file.processes)
