"""A tournament from its start to its tables, as the organiser's terminal shows it."""

import signal
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text
from twisted.internet.defer import Deferred
from twisted.logger import globalLogBeginner, textFileLogObserver

from gameserver.framework.rules.outcome import Outcome
from gameserver.framework.text import printable
from gameserver.tools.contests import standings
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.schedule import Pairing, schedule
from gameserver.tools.contests.terms import Terms
from gameserver.tools.contests.tournament import Results, Tournament

_WIDEST_CROSSTABLE = 12


class TournamentConsole:
    def __init__(self, terms: Terms, out: Path, address: tuple[str, int]) -> None:
        self._terms = terms
        self._pairings = schedule(terms)
        self._folder = ResultsFolder(out)
        self._folder.adopt(terms.fixed())
        self._tournament = Tournament(terms, self._folder, address)
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        self._console = Console(markup=False, highlight=False, emoji=False)

    def run(self, keep_serving: bool) -> int:
        """Play what is missing, and give the number of games that still are."""
        from twisted.internet import reactor as installed  # importing it installs it

        reactor: Any = installed
        ending: list[Any] = []

        def begin() -> None:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: reactor.callFromThread(self._tournament.stop))
            work = Deferred.fromCoroutine(self._complete(keep_serving))
            work.addBoth(ending.append).addBoth(lambda _: reactor.stop())

        with (self._folder.path / "tournament.log").open("a", encoding="utf-8") as log:
            globalLogBeginner.beginLoggingTo([textFileLogObserver(log)], redirectStandardIO=False)
            self._tournament.daemon.startService()
            reactor.callWhenRunning(begin)
            reactor.run()
        (missing,) = ending
        if not isinstance(missing, int):
            missing.raiseException()
        return int(missing)

    async def _complete(self, keep_serving: bool) -> int:
        tournament = self._tournament
        try:
            await tournament.open()
            done = {pairing.key for pairing, _ in await tournament.results(self._pairings)}
            if due := [each for each in self._pairings if each.key not in done]:
                await self._play(due)
            results = await tournament.results(self._pairings)
            for pairing, match in results:  # a kill may have come between a match and its file
                await tournament.daemon.core.database.read(
                    self._folder.save_replay, pairing, match.id
                )
            self._publish(results)
            if keep_serving and not tournament.stopped.called:
                self._say(f"The replays are at {tournament.url} until you press Ctrl-C.")
                await tournament.stopped
            return len(self._pairings) - len(results)
        finally:
            await tournament.daemon.stopService()

    async def _play(self, due: Sequence[Pairing]) -> None:
        total, game = len(self._pairings), self._terms.rules.name
        self._say(f"Playing {len(due)} of {total} games of {game}. Watch at {self._tournament.url}")
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        is_shown = self._console.is_terminal
        with Progress(*columns, console=self._console, transient=True, disable=not is_shown) as bar:
            task = bar.add_task("Games", total=total, completed=total - len(due))

            def on_result(pairing: Pairing, outcome: Outcome | None, why: str) -> None:
                self._say(f"{pairing}: {_verdict(pairing, outcome, why)}")
                bar.advance(task)

            await self._tournament.play(due, on_result)

    def _publish(self, results: Results) -> None:
        ranking = standings.rank(self._terms.bots, results)
        head, *rows = table = list(standings.standings_rows(ranking))
        _, *crossed = crosstable = list(standings.crosstable_rows(ranking, results))
        self._folder.save_table("standings.csv", table)
        self._folder.save_table("crosstable.csv", crosstable)
        self._folder.save_table("games.csv", standings.games_rows(results))
        rated = [(*row[:-2], f"{row[-2]:.1f} ± {row[-1]:.1f}") for row in rows]
        self._show("Standings", ["#", *head[1:-1]], rated)
        if len(ranking) <= _WIDEST_CROSSTABLE:
            self._show("Points against", ["#", "name", *range(1, len(ranking) + 1)], crossed)
        self._say(f"The tables, the replays and what the bots printed are in {self._folder.path}")

    def _show(self, title: str, head: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, title=title, title_justify="left", padding=(0, 1, 0, 0))
        for label in map(str, head):
            table.add_column(label, justify="left" if label == "name" else "right", overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        self._console.print("", table)

    def _say(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=True)


def _verdict(pairing: Pairing, outcome: Outcome | None, why: str) -> str:
    if outcome is None or outcome.status == "aborted":
        return f"aborted ({outcome.reason})." if outcome else "aborted."
    if outcome.winner is None:
        return "a draw."
    winner, loser = pairing.bots[outcome.winner].name, pairing.bots[1 - outcome.winner].name
    if why:
        return f"{winner} won, and {loser} forfeited ({outcome.reason}). {why}"
    return f"{winner} won ({outcome.note})." if outcome.note else f"{winner} won."
