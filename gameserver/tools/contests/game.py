"""One game of a tournament: it seats the bots, and makes those that fail forfeit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from twisted.internet.defer import Deferred

from gameserver.framework.rooms import commands, events
from gameserver.framework.rules.entries import Departed
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.timing import Alarm
from gameserver.framework.wire.network import Network
from gameserver.tools.contests.cores import Cores
from gameserver.tools.contests.entrants import Entrants
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.launcher import Launcher
from gameserver.tools.contests.log import BotLog
from gameserver.tools.contests.runner import EXIT_TIME, BotRunner
from gameserver.tools.contests.scaffold import OWN_FILE
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.contests.terms import Terms

_WORDS = {"win": "won", "draw": "drew", "loss": "lost"}


@dataclass(frozen=True)
class Host:
    """What all of a tournament's games share."""

    terms: Terms
    folder: ResultsFolder
    network: Network
    accounts: Mapping[str, int]
    entrants: Entrants
    launcher: Launcher


@dataclass(frozen=True)
class Forfeit:
    name: str
    cause: Reason
    why: str
    last_error: str


class Game:
    def __init__(self, host: Host, pairing: Pairing, room: int, cores: Sequence[Cores]) -> None:
        self.pairing, self.room, self._cores = pairing, room, cores
        self.match: str | None = None
        self.outcome: Outcome | None = None
        self.seated: set[int] = set()
        self.forfeits: list[Forfeit] = []
        self._host, self._core = host, host.network.core
        self._closed: Deferred[None] = Deferred()
        self._is_under_way = self._is_over = False
        self._logs: list[BotLog] = []
        self._alarms: list[Alarm] = []
        self._runners: dict[int, BotRunner] = {}
        self._failures: dict[int, tuple[Reason, str]] = {}
        self._departures: dict[int, Reason] = {}

    async def play(self) -> None:
        """Afterwards `outcome` is set, unless the game was stopped before it began."""
        try:
            for seat in range(len(self.pairing.bots)):
                self._call(seat)
            await self._closed
        finally:
            self.stop()
            for alarm in self._alarms:
                alarm.cancel()
            for exit_ in [Deferred.fromCoroutine(it.finish()) for it in self._runners.values()]:
                await exit_
            for seat, log in enumerate(self._logs):
                log.close(self._conclude(seat))

    def stop(self) -> None:
        self._operate(commands.CloseRoom(self.room))

    def heard(self, event: events.Event) -> None:
        match event:
            case events.Joined(member):
                self.seated.add(self.pairing.names.index(member.player.name))
                self._settle()
            case events.Left(member) if not self._is_under_way:
                self.seated.discard(self.pairing.names.index(member.player.name))
            case events.Started(match):
                self.match, self._is_under_way = match.id, True
                self._forfeit_all()
            case events.Recorded(entry=Departed(seat=seat, cause=cause)):
                self._departures[seat] = cause
            case events.Ended(outcome=outcome):
                self.outcome = outcome
            case events.Closed():
                self._finish()
            case events.Suspended():  # a tournament cannot wait for its rules to be mended
                self._is_over, self.outcome = True, Outcome(Reason.RULE_ERROR)
                closing = commands.CloseRoom(self.room, Reason.RULE_ERROR)
                self._core.router.submit(commands.OPERATOR, closing, lambda _: self._finish())

    def _finish(self) -> None:
        self._is_over = True
        for name in self.pairing.names:
            self._host.entrants.release(name)
        self._core.time.reactor.callLater(0, self._closed.callback, None)

    def _call(self, seat: int) -> None:
        host, bot = self._host, self.pairing.bots[seat]
        account, file = host.accounts[bot.name], host.terms.file
        self._logs.append(log := BotLog(host.folder.log(self.pairing, seat), file.output_bytes))
        is_awaited = bot.is_remote and bot.name not in host.entrants.missed
        seconds = file.wait_time if is_awaited else file.start_time
        self._alarms.append(Alarm(self._core.time, partial(self._check_seated, seat, seconds)))
        self._alarms[-1].after(seconds)
        if bot.is_remote:
            host.entrants.call(bot.name, self.room)
        elif fault := host.launcher.faults.get(bot.name):
            log.note(fault)  # the result's note is public, so it names no path of this machine
            why = f"Its {OWN_FILE} is faulty." if bot.fault else "Its build failed."
            self._fail(seat, Reason.DISCONNECTED, why)
        else:
            start = partial(host.launcher.start, bot=bot, cores=self._cores[seat])
            place = account, self.room, log, partial(self._fail, seat), start
            self._runners[seat] = BotRunner(host.network, host.terms, bot, *place)

    def _check_seated(self, seat: int, seconds: float) -> None:
        if self._is_under_way or seat in self._failures:
            return
        if seat in self.seated:  # it may yet leave, while the others are waited for
            self._alarms[seat].after(1)
        elif runner := self._runners.get(seat):
            self._fail(seat, Reason.TIMEOUT, f"It did not {runner.awaited} within {seconds:g} s.")
        else:
            self._host.entrants.missed.add(self.pairing.names[seat])
            self._fail(seat, Reason.TIMEOUT, f"It did not come within {seconds:g} s.")

    def _fail(self, seat: int, cause: Reason, why: str) -> None:
        if seat not in self._failures and not self._is_over:
            self._failures[seat] = cause, why
            if self._is_under_way:
                self._forfeit_all()
            self._settle()

    def _settle(self) -> None:
        """Nobody forfeits until all have come or failed, so that no race decides a game."""
        seats = len(self.pairing.bots)
        if self._is_under_way or len(self.seated | self._failures.keys()) < seats:
            return
        if len(self._failures) == seats:
            self.outcome = Outcome(Reason.ABANDONED)
            self._departures = {seat: cause for seat, (cause, _) in self._failures.items()}
            self.stop()
        elif self._failures:
            self._is_under_way = True
            self._forfeit_all()

    def _forfeit_all(self) -> None:
        """The core passes over a seat that is out already."""
        for seat, (cause, why) in sorted(self._failures.items()):
            self._operate(commands.Forfeit(self.room, seat, cause, why))

    def _operate(self, command: commands.Command[None]) -> None:
        self._core.router.submit(commands.OPERATOR, command, lambda _: None)

    def _conclude(self, seat: int) -> str:
        """Note any forfeit of the seat's, and give the last line of its log."""
        name, outcome = self.pairing.names[seat], self.outcome
        if outcome is None or (not outcome.results and outcome.reason is not Reason.ABANDONED):
            return "The match was aborted."
        result = outcome.results[seat] if outcome.results else "loss"
        is_flagged = outcome.reason in (Reason.TIMEOUT, Reason.ABANDONED) and result == "loss"
        if (cause := self._departures.get(seat, Reason.TIMEOUT if is_flagged else None)) is None:
            return f"{name} {_WORDS[result]}."
        runner, why = self._runners.get(seat), self._explain(seat, cause)
        self.forfeits.append(Forfeit(name, cause, why, runner.last_error if runner else ""))
        return f"{name} {_WORDS[result]} ({cause}). {why}".strip()

    def _explain(self, seat: int, cause: Reason) -> str:
        runner, (failed_by, why) = self._runners.get(seat), self._failures.get(seat, (None, ""))
        if failed_by is cause and why:
            return why
        if cause is not Reason.TIMEOUT:
            return runner.ending if runner and cause is Reason.DISCONNECTED else ""
        times = self.pairing.bots[seat].own_time or self._host.terms.time_control
        is_flat = times is not None and times.bank is None
        why = (
            f"It took over {times.per_move:g} s for a move."
            if times and is_flat
            else "Its time ran out."
        )
        if runner is None:
            return why
        if runner.lateness is None and (line := runner.unread_reply):
            return f"{why} A move needs a whole line to itself, and its last output was: {line}"
        if runner.lateness is None:
            return f"{why} No move had come {EXIT_TIME} s later."
        return f"{why} The move came {runner.lateness * 1000:,.0f} ms late."
