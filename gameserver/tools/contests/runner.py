"""Runs one bot for one match, and makes it forfeit if it fails."""

from pathlib import Path

from twisted.internet.defer import Deferred

from gameserver.framework.rooms import commands
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.timing import Alarm
from gameserver.framework.wire.network import Network
from gameserver.tools.contests.listener import BotListener
from gameserver.tools.contests.process import BotProcess
from gameserver.tools.contests.terms import Bot, Terms

# For a bot to read the result and exit by itself.
EXIT_TIME = 1


class BotRunner:
    """It starts the bot at once, and must be told to `finish` in the end."""

    def __init__(
        self,
        network: Network,
        terms: Terms,
        bot: Bot,
        account: int,
        room: int,
        seat: int,
        log: Path,
    ) -> None:
        self._terms, self._room, self._seat, self._bot = terms, room, seat, bot
        self._core = network.core
        self._fault: str | None = None
        self._process = process = BotProcess(terms, log, self._on_overflow)
        self._listener = BotListener(
            network, terms, bot, account, room, on_fault=process.note, on_close=self._forfeit
        )
        self._start_by = Alarm(self._core.time, self._check_seated)
        self._start_by.after(terms.file.start_time)
        if bot.protocol == "pbrain":
            process.connection = self._listener.connect(None)
            process.start(self._core.time.reactor, list(bot.command))
        else:
            process.start(self._core.time.reactor, bot.words(self._listener.listen()))
        self._gone: Deferred[None] = process.ended.addCallback(self._exited)

    async def finish(self, outcome: Outcome | None) -> str:
        """Wait for the bot to exit, or kill it. Give a sentence on how it forfeited, if it did."""
        self._start_by.cancel()
        self._listener.stop_listening()
        killer = Alarm(self._core.time, self._process.kill)
        killer.after(EXIT_TIME if self._listener.connection else 0)
        await self._gone
        killer.cancel()
        if outcome is None or outcome.status == "aborted":
            self._process.close_log("The match was aborted.")
            return ""
        has_lost = outcome.winner not in (None, self._seat)
        why = self._explain(outcome.reason) if has_lost else ""
        result = "lost" if has_lost else "drew" if outcome.winner is None else "won"
        detail = f" ({outcome.reason}). {why}" if why else "."
        self._process.close_log(f"{self._bot.name} {result}{detail}")
        return why

    def _explain(self, reason: Reason) -> str:
        match reason:
            case Reason.TIMEOUT:
                seconds = self._terms.file.move_time
                return self._fault or f"It took over {seconds:g} s for a move."
            case Reason.DISCONNECTED:
                return self._fault or self._process.report or "It closed its connection."
            case Reason.EXPELLED:
                return self._fault or ""
        return ""

    def _exited(self, _: None) -> None:
        # A connection tells of its own end, and only after the last move that came over it.
        if self._listener.connection is None:
            report = self._process.report or "It was killed."
            self._forfeit(Reason.DISCONNECTED, f"It never connected. {report}")

    def _check_seated(self) -> None:
        room = self._core.directory.rooms.get(self._room)
        if room and not any(each.player.name == self._bot.name for each in room.members):
            awaited = "say hello" if self._listener.connection else "connect"
            awaited = "answer START" if self._bot.protocol == "pbrain" else awaited
            seconds = self._terms.file.start_time
            self._forfeit(Reason.TIMEOUT, f"It did not {awaited} within {seconds:g} s.")

    def _on_overflow(self, why: str) -> None:
        self._forfeit(Reason.EXPELLED, why)
        self._process.kill()

    def _forfeit(self, cause: Reason, why: str | None) -> None:
        """The core refuses this if the match is over, so the first cause is the one that counts."""
        self._fault = self._fault or why
        forfeit = commands.Forfeit(self._room, self._seat, cause, why or "")
        self._core.router.submit(commands.OPERATOR, forfeit, lambda _: None)
