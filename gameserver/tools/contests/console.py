"""A tournament from its start to its tables, as the organiser's terminal shows it."""

import signal
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text
from twisted.internet.defer import Deferred
from twisted.logger import globalLogBeginner, textFileLogObserver

from gameserver.framework.rules.drawing import with_names
from gameserver.framework.text import printable
from gameserver.server.daemon.service import the_reactor
from gameserver.tools.contests.folder import ResultsFolder
from gameserver.tools.contests.game import Game
from gameserver.tools.contests.standings import games_rows
from gameserver.tools.contests.terms import Terms
from gameserver.tools.contests.tournament import NobodyStarts, Tournament

_WIDEST_CROSSTABLE = 12
_SHORT_HEADS = {"rank": "#", "wins": "W", "draws": "D", "losses": "L", "played": "games"}
_SHORT_HEADS |= {"elo_low": "low", "elo_high": "high", "percent": "%"}


class TournamentConsole:
    def __init__(self, terms: Terms, out: Path, address: tuple[str, int]) -> None:
        self._terms = terms
        self._folder = ResultsFolder(out)
        self._tournament = Tournament(terms, self._folder, address)
        self._console = Console(markup=False, highlight=False, emoji=False)

    def run(self, keep_serving: bool, again: Sequence[str], keep: Sequence[str]) -> int:
        """Play what is missing, and give the number of games that still are."""
        reactor = the_reactor()
        ending: list[Any] = []

        def begin() -> None:
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: reactor.callFromThread(self._tournament.stop))
            work = Deferred.fromCoroutine(self._complete(keep_serving, again, keep))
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

    async def _complete(self, keep_serving: bool, again: Sequence[str], keep: Sequence[str]) -> int:
        tournament = self._tournament
        try:
            await tournament.open(again, keep)
            if tournament.scoreboard.missing:
                await self._play()
            await tournament.close()
            self._publish()
            if keep_serving and not tournament.stopped.called:
                self._say(f"The results are at {tournament.url}/tournament until you press Ctrl-C.")
                await tournament.stopped
            return tournament.scoreboard.missing
        except NobodyStarts as error:
            lines = (printable(f"{it.name}: {it.why} {it.last_error}") for it in error.forfeits)
            raise click.ClickException("\n  ".join(["No bot started.", *lines])) from None
        finally:
            await tournament.daemon.stopService()

    async def _play(self) -> None:
        terms, url, scoreboard = self._terms, self._tournament.url, self._tournament.scoreboard
        games = (
            f"{'up to ' * bool(terms.file.sprt)}{scoreboard.missing} of {scoreboard.total} games"
        )
        self._say(f"Playing {games} of {terms.rules.name}. Watch at {url}")
        self._say(f"The page for a projector is {url}/tournament")
        for listener in self._tournament.daemon.listeners:
            protocol = listener.plan.protocol.speaks or listener.plan.protocol.name
            if names := [b.name for b in terms.bots if b.is_remote and b.protocol == protocol]:
                tokens = f"Their tokens are in {self._folder.path / 'tokens'}"
                self._say(f"Waiting at {listener.url} for {', '.join(names)}. {tokens}")
        faults = await self._tournament.build(lambda bot: self._say(f"Building {bot.name}"))
        for name, fault in faults.items():
            self._say(f"{name} cannot play, and forfeits its games. {fault}")
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        is_shown = self._console.is_terminal
        with Progress(*columns, console=self._console, transient=True, disable=not is_shown) as bar:
            task = bar.add_task("Games", total=scoreboard.total, completed=scoreboard.played)

            def on_end(game: Game) -> None:
                self._say(f"{game.pairing}: {_verdict(game)}")
                bar.update(task, completed=scoreboard.played)

            await self._tournament.play(on_end)

    def _publish(self) -> None:
        scoreboard = self._tournament.scoreboard
        standings, crosstable = scoreboard.standings.tables()
        (head, *rows), (_, *crossed) = standings, crosstable
        self._folder.save_table("standings.csv", standings)
        self._folder.save_table("crosstable.csv", crosstable)
        self._folder.save_table("games.csv", games_rows(scoreboard.results(), self._terms.players))
        self._show("Standings", [_SHORT_HEADS.get(str(each), each) for each in head], rows)
        if len(rows) <= _WIDEST_CROSSTABLE:
            places = range(1, len(rows) + 1)
            by_place = [(place, *row[1:]) for place, row in zip(places, crossed, strict=True)]
            self._show("Points against", ["", "name", *places], by_place)
        self._say("")
        for line in scoreboard.summary():
            self._say(line)
        self._say(f"The tables, the replays and what the bots printed are in {self._folder.path}")

    def _show(self, title: str, head: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        table = Table(box=None, title=title, title_justify="left", padding=(0, 1, 0, 0))
        for label in map(str, head):
            if label == "name":
                table.add_column(label, overflow="fold")
            else:
                table.add_column(label, justify="right", no_wrap=True)
        for row in rows:
            table.add_row(*(Text(printable(str(cell))) for cell in row))
        self._console.print("", table)

    def _say(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=True)


def _verdict(game: Game) -> str:
    outcome = game.outcome
    forfeits = [f"{it.name} forfeited ({it.cause}). {it.why}".strip() for it in game.forfeits]
    if outcome is None or not (outcome.results or forfeits):
        return f"aborted ({outcome.reason})." if outcome else "aborted."
    if winners := [game.pairing.names[seat] for seat in outcome.winners]:
        words = f"{' and '.join(winners)} won"
    else:
        words = "a draw" if "draw" in outcome.results else "nobody scores"
    if forfeits:
        return f"{words}, and {' '.join(forfeits)}"
    note = with_names(outcome.note.removesuffix("."), game.pairing.names)
    return f"{words} ({note})." if note else f"{words}."
