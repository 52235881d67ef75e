"""`gameserver account`: accounts, their passwords and their bots' tokens."""

import secrets

import click

from gameserver.framework.storage.accounts import MIN_PASSWORD
from gameserver.framework.text import printable
from gameserver.tools.cli.admin import Admin, as_operator

password_option = click.option(
    "--password",
    prompt=True,
    prompt_required=False,
    hide_input=True,
    confirmation_prompt=True,
    help=f"{MIN_PASSWORD} characters or more. With no value, it is asked for."
    "  [default: make one up and print it]",
)


@click.group()
def account() -> None:
    """Manage the running daemon's accounts."""


@account.command()
@click.argument("names", nargs=-1, required=True)
@password_option
@as_operator
def add(admin: Admin, names: tuple[str, ...], password: str | None) -> None:
    """Add an account for each of NAMES, even where registration is closed."""
    for name in names:
        note = _set_password(admin, "POST", "accounts", name, password)
        click.echo(printable(f"Added {name}.{note}"))


@account.command()
@click.argument("name")
@password_option
@as_operator
def reset(admin: Admin, name: str, password: str | None) -> None:
    """Give an account a new password. This revokes its tokens too."""
    note = _set_password(admin, "PUT", "password", name, password)
    click.echo(printable(f"Reset the password of {name}, and revoked its tokens.{note}"))


@account.command()
@click.argument("name")
@as_operator
def token(admin: Admin, name: str) -> None:
    """Print a new token, with which a bot plays as this account until it is revoked."""
    click.echo(admin.ask("POST", "tokens", name=name)["token"])


@account.command()
@click.argument("name")
@as_operator
def revoke(admin: Admin, name: str) -> None:
    """Revoke all of an account's tokens."""
    admin.ask("DELETE", "tokens", name=name)
    click.echo(printable(f"Revoked the tokens of {name}."))


@account.command("list")
@as_operator
def list_accounts(admin: Admin) -> None:
    """List the accounts, oldest first."""
    for name in admin.ask("GET", "accounts")["accounts"]:
        click.echo(printable(name))


def _set_password(admin: Admin, method: str, path: str, name: str, given: str | None) -> str:
    """Give the words that tell of a password that was made up here."""
    password = secrets.token_hex(8) if given is None else given
    admin.ask(method, path, name=name, password=password)
    return f" Password: {password}" if given is None else ""
