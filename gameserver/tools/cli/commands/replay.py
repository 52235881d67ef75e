"""`gameserver replay`: check a saved match, and show it."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import click

from gameserver.framework.config import read_config
from gameserver.framework.limits import Limits
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules import guard
from gameserver.framework.rules.entries import Acted
from gameserver.framework.rules.guard import RuleError, Watchdog
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.server.replays import files
from gameserver.server.replays.checking import BadFile
from gameserver.server.replays.replay import Replay, why_no_replay
from gameserver.server.replays.statistics import Statistics
from gameserver.server.replays.timeline import spell
from gameserver.server.web import preview
from gameserver.tools.cli.tables import print_table


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--svg", type=Path, metavar="FILE", help="Draw the final position.")
@click.option("--serve", is_flag=True, help="Show the replay page, on this machine only.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--game", metavar="NAME", help="The game of an XML log that does not name it.")
@click.option("--rules", "modules", type=Path, multiple=True, help="The game's rule module.")
@click.option("--config", type=Path, help="Add the games that this configuration names.")
def replay(
    file: BinaryIO,
    svg: Path | None,
    serve: bool,
    port: int,
    game: str | None,
    modules: tuple[Path, ...],
    config: Path | None,
) -> None:
    """Check the moves of FILE against the rules, and print the result and statistics.

    FILE is a match in JSON Lines, or an XML log. No daemon is needed.
    """
    games = Plugins.load([*read_config(config).games, *modules]).games
    watchdog = Watchdog(Limits().rule_time)
    watchdog.start()
    try:
        record = files.read(file.read(files.MAX_BYTES + 1), games.get, game)
        match = Replay(record, games.get(record.game))
        _report(match)
        has_failed = _repeat_failures(match)
        if svg is not None:
            svg.write_bytes(files.write(match, "svg"))
    except BadFile as error:
        raise ConfigError(f"{file.name}: {error}") from None
    finally:
        watchdog.stop()
    if serve:
        with preview.server(record, games.get, port) as server, suppress(KeyboardInterrupt):
            click.echo(f"The replay is at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
            server.serve_forever()
    if has_failed:
        sys.exit(1)


def _repeat_failures(match: Replay) -> bool:
    """Whether the rules fail where they did when the match was played."""
    has_failed = False
    for failure, referee in match.failures():
        step = failure.step
        what = spell(*step.actions) if isinstance(step, Acted) else step.kind if step else "a step"
        click.echo(printable(f"\nWhen it was played, the rules failed at {what}."))
        if referee is None:
            click.echo(
                "This file cannot repeat that. If the match waits, try `gameserver preflight`."
            )
            continue
        try:
            referee.retry(step)
        except RuleError as error:
            cause, *trace = map(printable, guard.report(error, has_secrets=False))
            click.echo("\n".join([f"They fail again, at {cause}", *trace]))
            has_failed = True
        else:
            click.echo("These rules do not fail there.")
    return has_failed


def _report(match: Replay) -> None:
    record = match.record
    click.echo(printable(f"{record.game}: {' vs. '.join(record.names)}"))
    click.echo(printable(f"Result: {record.verdict}"))
    if record.outcome and record.outcome.scores:
        click.echo(f"Scores: {', '.join(f'{score:.12g}' for score in record.outcome.scores)}")
    if why := why_no_replay(record, match.rules):
        click.echo(printable(f"The moves were not checked. {why}"))
    else:
        caveat = "" if record.refereed else " The result rests on what the clients claimed."
        click.echo(f"Every move is legal.{caveat}")
    click.echo()
    headings = "Player", ">Moves", ">Mean length", ">Mean time", ">Longest time", ">Refused"
    tallies = (match.timeline.statistics[seat] for seat in range(len(record.players)))
    print_table(headings, map(_row, record.names, tallies))


def _row(name: str, it: Statistics) -> list[object]:
    times = (f"{ms / 1000:.3f} s" for ms in (it.mean_ms, it.longest_ms))
    return [name, it.moves, f"{it.mean_length:.2f}", *times, it.refused]
