"""`gameserver disconnect`: closes one player's connections."""

import click

from gameserver.tools.cli.admin import Admin, as_operator


@click.command()
@click.argument("player")
@as_operator
def disconnect(admin: Admin, player: str) -> None:
    """Close the connections of PLAYER, a name or an id from `who`. The player may come back."""
    closed = admin.ask("DELETE", "online", player=player)["closed"]
    click.echo(f"Closed {closed} connection{'' if closed == 1 else 's'}.")
