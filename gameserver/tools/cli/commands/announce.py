"""`gameserver announce`: a message for everyone on the daemon."""

import click

from gameserver.tools.cli.admin import Admin, as_operator


@click.command()
@click.argument("text")
@as_operator
def announce(admin: Admin, text: str) -> None:
    """Show TEXT to everyone who is online or comes later. An empty TEXT takes it down."""
    admin.ask("PUT", "announcement", text=text)
    click.echo("The announcement is set." if text else "The announcement is taken down.")
