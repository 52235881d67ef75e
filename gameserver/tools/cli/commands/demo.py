"""`gameserver demo`: a match of each built-in game, all at once and at a pace to watch."""

import secrets
import time
from functools import partial
from multiprocessing.pool import ThreadPool
from urllib.parse import urlencode

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.tools.cli.errors import CONNECTION_FAULTS
from gameserver.tools.cli.server import Server, server_option
from gameserver.tools.demo_bots import DEMOS, Demo, Setting


@click.command()
@server_option
@click.option(
    "--speed",
    type=click.FloatRange(0.5, 1000),
    default=1,
    help="Play this many times as fast.",
)
def demo(server: Server, speed: float) -> None:
    """Have bots play a match of each game on the running daemon."""
    offered = {game["name"] for game in server.get("/api/games")["games"]}
    click.echo(f"Watch the matches at {server.url}")
    endings = set()
    with ThreadPool(len(DEMOS)) as pool:
        for each, ending, words in pool.imap_unordered(
            partial(_run, server, speed, offered), DEMOS
        ):
            endings.add(ending)
            label = f"{each.game:<13} over {' and '.join(each.protocols):<25}"
            click.echo(printable(f"{label} {ending}: {words}"))
    if "failed" in endings or "played" not in endings:
        raise ConfigError("The demo did not play all of its matches.")


def _run(server: Server, speed: float, offered: set[str], demo: Demo) -> tuple[Demo, str, str]:
    protocol = demo.protocols[0]
    address = ("", 0) if protocol == "native" else server.address_of(protocol, demo.game)
    if address is None or ("native" in demo.protocols and demo.game not in offered):
        return demo, "skipped", "no listener of that protocol has that game"
    tag = secrets.randbelow(9000) + 1000  # some protocols make an account of each name
    first, second = (f"{name} {tag}" for name in demo.names)
    try:
        demo.play(Setting(server.url, address, (first, second), speed))
        return demo, "played", _result(server, first)
    except CONNECTION_FAULTS as error:
        return demo, "failed", str(error)


def _result(server: Server, player: str) -> str:
    """As the journal has it, which can take a moment."""
    wanted = urlencode({"player": f'"{player}"', "over": "true", "limit": 1})
    for _ in range(100):
        for found in server.get(f"/api/matches?{wanted}")["matches"]:
            match = server.get(f"/api/matches/{found['id']}")
            return f"{match['verdict']} ({len(match['actions'])} actions on record)"
        time.sleep(0.05)
    raise TimeoutError("The match did not end. Is someone else in its room?")
