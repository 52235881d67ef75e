"""`gameserver who`: the players who are online."""

import click

from gameserver.tools.cli.admin import Admin, as_operator
from gameserver.tools.cli.tables import print_table


@click.command()
@as_operator
def who(admin: Admin) -> None:
    """List the connections of the players who are online, on every node."""
    if online := admin.ask("GET", "online")["online"]:
        keys = "player", "protocol", "address", "room", "name"
        rows = ([each[key] or "-" for key in keys] for each in online)
        print_table(["id", "protocol", "address", ">room", "name"], rows)
    else:
        click.echo("Nobody is online.")
