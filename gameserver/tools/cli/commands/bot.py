"""`gameserver bot`: an opponent for any turn-based game."""

from pathlib import Path
from random import Random

import click

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.framework.plugins import Plugins, declare, games_in_file
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.text import printable
from gameserver.tools.bots.player import Strategy, TreeSearch, at_random, play_match
from gameserver.tools.cli.server import Server, server_option


@click.command()
@click.argument("game")
@server_option
@click.option("--strategy", type=click.Choice(["random", "mcts"]), help="[default: mcts if it can]")
@click.option("--name", help="The bot's name.")
@click.option("--token", envvar="GAMESERVER_TOKEN", help="Play as this token's account.")
@click.option("--room", type=int, help="Join this room, instead of a quick match.")
@click.option("--key", envvar="GAMESERVER_KEY", help="The key of an unlisted room.")
@click.option("--matches", type=click.IntRange(1), default=1, help="How many to play.")
@click.option(
    "--playouts",
    type=click.IntRange(1),
    default=2000,
    show_default=True,
    help="The most that tree search tries for a move.",
)
@click.option(
    "--think",
    type=click.FloatRange(0),
    default=1.0,
    show_default=True,
    metavar="SECONDS",
    help="The longest that tree search takes for a move.",
)
@click.option("--seed", type=int, help="Fix the bot's own chance.")
@click.option("--rules", "files", type=Path, multiple=True, help="A rule module that has GAME.")
def bot(
    game: str,
    server: Server,
    strategy: str | None,
    name: str | None,
    token: str | None,
    room: int | None,
    key: str | None,
    matches: int,
    playouts: int,
    think: float,
    seed: int | None,
    files: tuple[Path, ...],
) -> None:
    """Play GAME on the running daemon. GAME is a game's name, or its rule module.

    Tree search (mcts) runs the rules here, so it needs them installed or given as a file, and the
    game must have no secrets. The random strategy needs neither.
    """
    rules = _local_rules(game, files)
    game = rules.name if rules else game
    offered = {each["name"]: notices.Game(**each) for each in server.get("/api/games")["games"]}
    if game not in offered:
        raise _error(f"The daemon has no {game}. It has {', '.join(offered)}.")
    if offered[game].pace == "realtime":
        raise _error(f"{game} runs in real time, and the bot only takes turns.")
    if rules and rules.candidates is None and rules.game.legal_actions is Game.legal_actions:
        raise _error(f"The bot cannot list the moves of {game}: give the game a legal_actions.")
    obstacle = _why_no_search(offered[game], rules)
    if strategy == "mcts" and obstacle:
        raise _error(f"Tree search cannot play {game}: {obstacle}.")
    random = Random(seed)
    choose: Strategy = at_random(random)
    if strategy != "random" and rules and not obstacle:
        choose = TreeSearch(rules, random, playouts, think)
    kind = "Searcher" if isinstance(choose, TreeSearch) else "Chancer"

    with NativeClient(server.url, timeout=None) as client:
        client.hello(name or f"{kind}-{Random().randrange(100, 1000)}", token=token)
        scene = client.welcome.scene
        for _ in range(matches):
            scene = scene or (client.quick_match(game) if room is None else client.join(room, key))
            if scene.room.game != game:
                raise _error(f"That room plays {scene.room.game}.")
            click.echo(printable(f"{client.welcome.player.name} is in room {scene.room.id}."))
            try:
                ended = play_match(client, choose)
            except RuleError as error:
                raise _error(f"The rules failed during the search, at {error}") from None
            if ended is None:
                click.echo("Nobody is left to play against.")
                return
            click.echo(printable(_result(ended)))
            if ended.room.policy == "automatic":
                client.wait_for(notices.Farewell)
                scene = None
        if scene is not None:
            client.do("leave")


def _error(message: str) -> click.ClickException:
    return click.ClickException(printable(message))


def _local_rules(game: str, files: tuple[Path, ...]) -> Rules | None:
    if not game.endswith(".py"):
        return Plugins.load(files).games.get(game)
    first, *others = map(declare, games_in_file(Path(game)))
    if others:
        names = ", ".join(each.name for each in (first, *others))
        raise _error(f"{game} has {names}. Name one as GAME, and give the file as --rules.")
    return first


def _why_no_search(game: notices.Game, rules: Rules | None) -> str | None:
    if game.has_secrets:
        return "it has secrets"
    if rules is None:
        return "its rules are not installed here, so give its file as GAME"
    if rules.game.__private_attributes__:
        return "it has private attributes, which the daemon does not send"
    if rules.game.version != game.version:
        return "the daemon has another version of its rules"
    return None


def _result(ended: notices.Ended) -> str:
    winner = ended.outcome.winner
    verdict = "Nobody" if winner is None else ended.match.players[winner].name
    return f"{verdict} won match {ended.match.id} ({ended.outcome.reason})."
