"""`gameserver webhook`: the messages that wait for a receiver."""

from datetime import timedelta

import click

from gameserver.framework.text import printable
from gameserver.tools.cli.admin import Admin, as_operator
from gameserver.tools.cli.tables import print_table

_STATES = {
    "gone": "stopped, since it answered 410",
    "not configured": "no longer in the configuration",
}


@click.group()
def webhook() -> None:
    """See the webhooks' messages that wait, and send them again."""


@webhook.command("list")
@as_operator
def list_webhooks(admin: Admin) -> None:
    """Show each webhook, and the oldest messages that wait for it."""
    webhooks = admin.ask("GET", "webhooks")["webhooks"]
    for each in webhooks:
        state = each["state"]
        click.echo(
            printable(f"{each['name']}: {_STATES.get(state, state)}, {each['waiting']} waiting")
        )
        rows = [
            (
                *(it["id"], it["type"], it["match"], timedelta(seconds=it["age"]), it["attempts"]),
                "-" if state in _STATES else timedelta(seconds=it["due_in"]),
                it["error"],
            )
            for it in each["messages"]
        ]
        if rows:
            print_table(
                ["id", "type", "match", ">age", ">attempts", ">next in", "last error"], rows
            )
    if not webhooks:
        click.echo("The configuration has no webhook.")


@webhook.command()
@click.argument("name", required=False)
@as_operator
def retry(admin: Admin, name: str | None) -> None:
    """Send what waits at once, to the webhook NAME or to all, even after a 410."""
    count = admin.ask("POST", "webhooks/retry", name=name)["count"]
    click.echo(f"Messages to be sent now: {count}.")


@webhook.command()
@click.argument("name")
@click.argument("ident", metavar="[ID]", required=False)
@click.option("--all", "is_all", is_flag=True, help="Every message that waits for NAME.")
@as_operator
def discard(admin: Admin, name: str, ident: str | None, is_all: bool) -> None:
    """Give up a message that waits for the webhook NAME. It is never sent."""
    if (ident is None) != is_all:
        raise click.UsageError("Give either a message's id or --all.")
    count = admin.ask("DELETE", "webhooks/messages", name=name, id=ident)["count"]
    click.echo(f"Messages discarded: {count}.")
