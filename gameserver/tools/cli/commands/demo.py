"""`gameserver demo`: a match of each built-in game, over its real protocol."""

import secrets
import time
from random import Random

import click

from gameserver.framework.text import printable
from gameserver.framework.values import Json
from gameserver.tools.cli.errors import CONNECTION_FAULTS
from gameserver.tools.cli.server import Server, server_option
from gameserver.tools.demo_bots import DEMOS


@click.command()
@server_option
def demo(server: Server) -> None:
    """Have bots play a match of each game on the running daemon."""
    played = failed = 0
    for protocol, game, play in DEMOS:
        label = f"{game:<13} over {protocol:<14}"
        if (address := server.address_of(protocol, game)) is None:
            click.echo(f"{label} skipped: no listener of that protocol has that game")
            continue
        tag = secrets.token_hex(2)
        names = f"Ada-{tag}", f"Bo-{tag}"
        try:
            play(address, names, Random())
            click.echo(f"{label} {_result(_recorded(server, game, names[0]))}")
            played += 1
        except CONNECTION_FAULTS as error:
            click.echo(f"{label} failed: {printable(str(error))}")
            failed += 1
    if failed or not played:
        raise click.ClickException("The demo did not play all of its matches.")
    click.echo(f"Replay them at {server.url}")


def _recorded(server: Server, game: str, player: str) -> Json:
    """The result as the journal has it. One that ends as its players leave takes a moment."""
    for _ in range(100):
        for match in server.get("/api/matches")["matches"]:
            if (
                match["game"] == game
                and player in match["players"]
                and match["status"] != "running"
            ):
                return server.get(f"/api/matches/{match['id']}")
        time.sleep(0.05)
    raise TimeoutError("The match did not end. Is someone else in its room?")


def _result(match: Json) -> str:
    losers = " and ".join(name for name in match["players"] if name != match["winner"])
    verdict = f"{match['winner']} beat {losers}" if match["winner"] else f"{losers} drew"
    scores = " to ".join(map(str, sorted(match["scores"] or (), reverse=True)))
    detail = ", ".join(
        filter(None, [match["note"], scores, f"{len(match['actions'])} actions on record"])
    )
    return printable(f"{verdict} ({detail})")
