"""All of a Python bot but its choice of moves. It plays any game whose rules it can load."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import click

from gameserver.codecs.xmlbot.client import Match, play
from gameserver.contests.board import Board
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import pick, validate
from gameserver.framework.text import printable
from gameserver.framework.wire.client import UnexpectedMessage, netloc
from gameserver.framework.wire.codec import ProtocolError
from gameserver.framework.wire.protocol import why_not_a_duel

__all__ = ["Board", "enter", "main"]

Chooser = Callable[[Board], object]


def main(name: str, game: str, choose: Chooser) -> None:
    """A whole program, which takes [HOST [PORT]], plays one match and prints the result."""

    @click.command(help=f"Play a match of {game} as {name}.")
    @click.argument("host", default="127.0.0.1")
    @click.argument("port", type=click.IntRange(1, 65535), default=8402)
    def command(host: str, port: int) -> None:
        enter((host, port), name, game, choose)

    command()


def enter(address: tuple[str, int], name: str, game: str, choose: Chooser) -> None:
    """Play one match and print the result, or raise a `ClickException` that says why not."""
    try:
        rules = pick(known_games(), game, "game", name)
        if why := why_not_a_duel(rules):
            raise ConfigError(f"xmlbot cannot carry {game}: {why}. Write a stdio bot for it")
        token = os.environ.get("GAMESERVER_TOKEN")
        end = play(address, name, _Follower(rules, choose), game=game, token=token)
    except ConfigError as error:
        raise click.ClickException(printable(str(error))) from None
    except (OSError, EOFError, UnexpectedMessage, ProtocolError) as error:
        if isinstance(error, OSError) and error.filename:
            raise  # the bot's own, and its author needs the traceback
        raise click.ClickException(printable(f"{netloc(address)}: {error}")) from None
    click.echo(printable(f"{end.winner or 'Nobody'} won ({end.reason})."))


def known_games() -> Mapping[str, Rules]:
    """Those that are installed, and those whose modules a tournament or a daemon names."""
    files = filter(None, os.environ.get("GAMESERVER_RULES", "").split(os.pathsep))
    return Plugins.load(map(Path, files)).games


class _Follower:
    """Keeps a board up with the match, and lends the bot a copy of it for each move."""

    def __init__(self, rules: Rules, choose: Chooser) -> None:
        self._rules = rules
        self._choose = choose
        self._match: Match | None = None

    def __call__(self, match: Match) -> list[int]:
        if match.refusal is not None:
            click.echo(printable(f"Refused: {match.refusal}"), err=True)
        if match is not self._match:
            self._match, self._followed = match, 0
            self._board = Board(_set_up(self._rules, match), seat=int(match.side > 0))  # XB-18
        for turn in match.turns[self._followed :]:
            self._board.take(turn)
        self._followed = len(match.turns)
        if self._board.referee.position.used_chance:
            raise ConfigError(f"a board cannot follow {self._rules.name}, which uses chance")
        board = self._board.copy()
        self._choose(board)
        return board.taken


def _set_up(rules: Rules, match: Match) -> Referee:
    """A tournament gives the game's options. Elsewhere, only the map tells of them."""
    kind = type(rules.default_options)
    if given := os.environ.get("GAMESERVER_OPTIONS"):
        options = kind.model_validate_json(given)
    else:
        measures = {"size": match.map.get("width"), **match.map}
        known = {k: v for k, v in measures.items() if k in kind.model_fields and v is not None}
        options = validate(kind, known, Path.cwd(), "the server's map")
    referee = Referee.start(rules, options, "", 2)
    if referee.game.dimensions() != match.map:
        raise ConfigError("the server plays with other options: give them in GAMESERVER_OPTIONS")
    return referee
