"""`gameserver bot`: an opponent for any turn-based game."""

import asyncio
from pathlib import Path
from random import Random

import click
from pydantic import TypeAdapter

from gameserver.client import Client, connect
from gameserver.codecs.native import notices
from gameserver.framework.loading import rules_in_file
from gameserver.framework.plugins import Plugins
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.server.engines.searching import why_no_search
from gameserver.tools.bots.player import Strategy, TreeSearch, at_random, play_match
from gameserver.tools.bots.policy import load_policy
from gameserver.tools.bots.thinking import LEVELS, Level, Thinker
from gameserver.tools.cli.server import Server, server_option


@click.command()
@click.argument("game")
@server_option
@click.option("--strategy", type=click.Choice(["random", "mcts"]), help="[default: mcts if it can]")
@click.option("--policy", metavar="MODULE:FUNCTION", help="Your own function chooses each move.")
@click.option("--level", type=click.Choice(list(LEVELS)), default="normal", show_default=True)
@click.option("--name", help="The bot's name.")
@click.option("--token", envvar="GAMESERVER_TOKEN", help="Play as this token's account.")
@click.option("--room", type=int, help="Join this room, instead of a quick match.")
@click.option("--key", envvar="GAMESERVER_KEY", help="The key of an unlisted room.")
@click.option("--matches", type=click.IntRange(1), default=1, help="How many to play.")
@click.option("--playouts", type=click.IntRange(1), help="For a move, in place of --level's.")
@click.option(
    "--think",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="The longest that tree search takes for a move, in place of --level's.",
)
@click.option("--seed", type=int, help="Fix the bot's own chance.")
@click.option("--rules", "files", type=Path, multiple=True, help="A rule module that has GAME.")
def bot(
    game: str,
    server: Server,
    strategy: str | None,
    policy: str | None,
    level: str,
    name: str | None,
    token: str | None,
    room: int | None,
    key: str | None,
    matches: int,
    playouts: int | None,
    think: float | None,
    seed: int | None,
    files: tuple[Path, ...],
) -> None:
    """Play GAME on the running daemon. GAME is a game's name, or its rule module.

    Tree search (mcts) runs the rules here, so it needs them installed or given as a file, and the
    game must have no secrets. The random strategy and a policy need neither.
    """
    rules = _local_rules(game, files)
    game = rules.name if rules else game
    games = TypeAdapter(list[notices.Game]).validate_python(server.get("/api/games")["games"])
    offered = {each.name: each for each in games}
    if game not in offered:
        raise ConfigError(f"The daemon has no {game}. It has {', '.join(offered)}.")
    if policy and strategy:
        raise click.UsageError("Give --policy or --strategy, and not both.")
    if policy:
        choose, kind = load_policy(policy), "Bot"
    else:
        usual = LEVELS[level]
        effort = Level(playouts or usual.playouts, usual.seconds if think is None else think)
        choose = _built_in(offered[game], rules, strategy, Thinker(effort, Random(seed)))
        kind = "Searcher" if isinstance(choose, TreeSearch) else "Chancer"
    label = name or f"{kind}-{Random().randrange(100, 1000)}"

    async def run() -> None:
        async with connect(server.url, name=label, token=token) as me:
            await _play(me, game, room, key, matches, choose)

    try:
        asyncio.run(run())
    except RuleError as error:
        raise ConfigError(f"The rules failed during the search, at {error}") from None


async def _play(
    me: Client, game: str, number: int | None, key: str | None, matches: int, choose: Strategy
) -> None:
    for _ in range(matches):
        room = me.room or await (me.quick_match(game) if number is None else me.join(number, key))
        if room.game.name != game:
            raise ConfigError(f"That room plays {room.game.name}.")
        click.echo(printable(f"{me.player.name} is in room {room.id}."))
        if (played := await play_match(room, choose)) is None or room.outcome is None:
            click.echo("Nobody is left to play against.")
            return
        winners = " and ".join(played.players[seat].name for seat in room.outcome.winners)
        result = f"{winners or 'Nobody'} won match {played.id} ({room.outcome.reason})."
        click.echo(printable(result))
        if room.info.policy == "automatic":
            await room.closed()
    if me.room is not None:
        await me.room.leave()


def _built_in(
    game: notices.Game, rules: Rules | None, strategy: str | None, thinker: Thinker
) -> Strategy:
    if game.pace == "realtime":
        raise ConfigError(f"{game.name} runs in real time, and the bot only takes turns.")
    if rules and rules.candidates is None and rules.game.legal_actions is Game.legal_actions:
        raise ConfigError(
            f"The bot cannot list the moves of {game.name}: give the game a legal_actions."
        )
    obstacle = _why_no_search(game, rules)
    if strategy == "mcts" and obstacle:
        raise ConfigError(f"Tree search cannot play {game.name}: {obstacle}.")
    if strategy != "random" and rules and not obstacle:
        return TreeSearch(rules, thinker)
    return at_random(thinker.random)


def _local_rules(game: str, files: tuple[Path, ...]) -> Rules | None:
    if not game.endswith(".py"):
        return Plugins.load(files).games.get(game)
    first, *others = rules_in_file(Path(game)).values()
    if others:
        names = ", ".join(each.name for each in (first, *others))
        raise ConfigError(f"{game} has {names}. Name one as GAME, and give the file as --rules.")
    return first


def _why_no_search(game: notices.Game, rules: Rules | None) -> str | None:
    if game.has_secrets:
        return "it has secrets"
    if rules is None:
        return "its rules are not installed here, so give its file as GAME"
    if rules.game.version != game.version:
        return "the daemon has another version of its rules"
    return why_no_search(rules)
