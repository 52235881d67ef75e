"""`gameserver watch`: follow a match in the terminal, as an observer of `xmlbot`."""

from dataclasses import replace
from pathlib import Path

import click

from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver, Games, Log, LoggedError, Move
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.server.replays import xml_log
from gameserver.tools.cli.server import Server, server_option


@click.command()
@click.argument("match", required=False)
@server_option
@click.option("--game", help="Use the xmlbot listener of this game.  [default: the first]")
@click.option("--wait", is_flag=True, help="Wait for MATCH to begin, or for any match.")
@click.option("--save", type=Path, metavar="FILE", help="Save the match as an XML log.")
def watch(
    match: str | None, server: Server, game: str | None, wait: bool, save: Path | None
) -> None:
    """List the running matches, or follow MATCH: its number in that list, or part of its title."""
    listeners = server.get("/api/listeners")["listeners"]
    served = (each for each in listeners if each["protocol"] == "xmlbot")
    game = game or next((each["game"] for each in served if each["url"].startswith("tcp")), None)
    if (address := server.address_of("xmlbot", game)) is None:
        raise ConfigError(f"The daemon has no xmlbot listener for {game or 'any game'}.")
    with XmlBotClient(address, timeout=None) as client:
        titles = client.observe("gameserver watch")
        if match is None and not wait and save is None:
            lines = [printable(f"{n}. {title}") for n, title in enumerate(titles, 1)]
            click.echo("\n".join(lines) or f"No match of {game} is running. Try --wait.")
            return
        while (title := _choose(titles, match)) is None:
            if not wait:
                raise ConfigError("No such match is running. Try --wait.")
            titles = client.wait_for(Games).titles
        follower = _Follower(client.watch(title))
        if save is not None:
            save.touch()  # a path that cannot be written is better found out now
        try:
            while follower.reason is None:
                follower.hear(client.receive())
        finally:  # what was seen is kept, even after Ctrl-C or a lost connection
            if save is not None:
                log = replace(follower.log, entries=tuple(follower.entries))
                save.write_bytes(xml_log.document(log, game, follower.reason, {}))


def _choose(titles: tuple[str, ...], wanted: str | None) -> str | None:
    if wanted is None:
        return next(iter(titles), None)
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    if wanted in numbered or wanted in titles:
        return numbered.get(wanted, wanted)
    fitting = [title for title in titles if wanted.casefold() in title.casefold()]
    if len(fitting) > 1:
        raise ConfigError(f"That fits several: {'; '.join(fitting[:10])}.")
    return next(iter(fitting), None)


class _Follower:
    """Prints what an observer is told, and keeps it."""

    log: Log

    def __init__(self, log: Log) -> None:
        self.reason: str | None = None
        self._begin(log)

    def hear(self, message: object) -> None:
        match message:
            case Move():
                self._add(message)
            case Log(names=()):  # XB-19
                for error in message.entries:
                    self._add(error)
            case Log():
                click.echo("A move was taken back.")
                self._begin(message)
            case GameOver(winner=winner, reason=reason):
                self.log, self.reason = replace(self.log, winner=winner), reason or ""
                click.echo(printable(f"{winner or 'Nobody'} won ({reason})."))

    def _begin(self, log: Log) -> None:
        self.log = log
        self.entries: list[Move | LoggedError] = []
        self._moves = 0
        self._order = log.names if log.begin == log.names[0] else log.names[::-1]
        click.echo(printable(" vs. ".join(log.names)))
        for entry in log.entries:
            self._add(entry)

    def _add(self, entry: Move | LoggedError) -> None:
        if isinstance(entry, LoggedError):
            self.entries.append(entry)
            click.echo(printable(f"      {entry.name} was refused: {entry.text}"))
            return
        self.entries.append(replace(entry, name=None))
        name = entry.name or self._order[self._moves % 2]
        self._moves += 1
        values = " ".join(map(str, entry.values))
        click.echo(printable(f"{self._moves:>4}. {entry.time}  {name}: {values}  ({entry.ms} ms)"))
