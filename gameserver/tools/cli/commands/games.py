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
        traits += ["secrets"] * rules.has_secrets
        if rules.older or rules.version != 1:
            traits.append(f"version {rules.version}")
        older = ", ".join(str(each.version) for each in rules.versions[1:])
        also = f"; also loaded: {older}" if older else ""
        click.echo(f"{name} ({', '.join(traits)}{also})")
        for protocol in protocols:
            why = protocol.why_not(rules)
            click.echo(f"  {protocol.name:<{width}}  {f'no: {why}' if why else 'yes'}")
