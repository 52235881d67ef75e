"""`gameserver games`: which protocol can carry which game."""

from pathlib import Path

import click

from gameserver.framework.config import read_config
from gameserver.framework.plugins import Plugins


@click.command()
@click.option("--config", type=Path, help="Add the games that this configuration names.")
@click.option("--game", "files", type=Path, multiple=True, help="Add this rule module's games.")
def games(config: Path | None, files: tuple[Path, ...]) -> None:
    """List the games, and for each the protocols that can carry it, or why they cannot."""
    plugins = Plugins.load([*read_config(config).games, *files])
    protocols = [each for each in plugins.protocols.values() if each.speaks is None]
    width = max(len(each.name) for each in protocols)
    for name, rules in plugins.games.items():
        least, most = rules.players[0], rules.players[-1]
        players = str(least) if least == most else f"{least} to {most}"
        traits = [f"{players} player{'s' * (most > 1)}", rules.game.pace]
        click.echo(f"{name} ({', '.join(traits + ['secrets'] * rules.has_secrets)})")
        for protocol in protocols:
            why = protocol.why_not(rules)
            click.echo(f"  {protocol.name:<{width}}  {f'no: {why}' if why else 'yes'}")
