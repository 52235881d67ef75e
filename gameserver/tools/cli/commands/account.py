"""`gameserver account`: accounts, their passwords and their bots' tokens."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.accounts import MIN_PASSWORD
from gameserver.framework.text import printable
from gameserver.server.web.accounts import MOST_AT_ONCE
from gameserver.tools.cli import sanctions
from gameserver.tools.cli.admin import Admin, as_operator
from gameserver.tools.cli.class_list import Entry, read_class_list, tidy
from gameserver.tools.cli.server import Refused
from gameserver.tools.spreadsheet import as_csv

_HASHING_TIME = 0.5
"""Seconds to wait for each password. An idle daemon takes about 0.02."""

password_option = click.option(
    "--password",
    prompt=True,
    prompt_required=False,
    hide_input=True,
    confirmation_prompt=True,
    help=f"{MIN_PASSWORD} characters or more. With no value, it is asked for."
    "  [default: make one up and print it]",
)


@click.group(commands=sanctions.COMMANDS)
def account() -> None:
    """Manage the running daemon's accounts."""


@account.command()
@click.argument("names", nargs=-1, required=True)
@password_option
@as_operator
def add(admin: Admin, names: tuple[str, ...], password: str | None) -> None:
    """Add an account for each of NAMES, or for none, even where registration is closed."""
    entries = _with_passwords([Entry(tidy(name), password) for name in names])
    _add(admin, entries)
    for each in entries:
        click.echo(printable(f"Added {each.name}.{_note(password, each.password)}"))


@account.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", type=Path, help="For the passwords.  [default: FILE-passwords.csv]")
@click.option(
    "--column",
    "columns",
    multiple=True,
    default=["name"],
    show_default=True,
    metavar="HEADING",
    help="The column with the names. Several are joined, such as a first and a last name.",
)
@click.option("--encoding", default="utf-8", show_default=True, help="That of FILE.")
@click.option("--dry-run", is_flag=True, help="Only check FILE, and list the names.")
@as_operator
def import_list(
    admin: Admin,
    file: Path,
    out: Path | None,
    columns: tuple[str, ...],
    encoding: str,
    dry_run: bool,
) -> None:
    """Add an account for each row of the CSV FILE, or for none, and write their passwords."""
    entries = _with_passwords(read_class_list(file, columns, encoding))
    _add(admin, entries, dry_run=True)
    if dry_run:
        click.echo("\n".join(printable(each.name) for each in entries))
        return
    out = out or file.with_name(f"{file.stem}-passwords.csv")
    _write_passwords(out, entries)  # first, so that no account has a password that nobody knows
    try:
        _add(admin, entries)
    except Refused:
        out.unlink()
        raise
    except (ConfigError, OSError) as error:
        raise ConfigError(
            f"The daemon's answer was lost ({error}). It adds all of the accounts or none:"
            f" see `gameserver account list`. Their passwords are in {out}."
        ) from None
    added = f"{len(entries)} account{'' if len(entries) == 1 else 's'}"
    click.echo(printable(f"Added {added}. The names and passwords are in {out}."))


@account.command()
@click.argument("name")
@click.argument("new_name")
@as_operator
def rename(admin: Admin, name: str, new_name: str) -> None:
    """Give an account another name, in its rooms and its stored matches too."""
    admin.ask("PUT", "name", name=name, new_name=tidy(new_name))
    click.echo(printable(f"Renamed {name} to {tidy(new_name)}."))


@account.command()
@click.argument("name")
@password_option
@as_operator
def reset(admin: Admin, name: str, password: str | None) -> None:
    """Give an account a new password. This revokes its tokens too."""
    new = _new_password() if password is None else password
    admin.ask("PUT", "password", name=name, password=new)
    note = _note(password, new)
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


def _add(admin: Admin, entries: Sequence[Entry], dry_run: bool = False) -> None:
    if len(entries) > MOST_AT_ONCE:
        raise ConfigError(f"Add {MOST_AT_ONCE:,} accounts at most at a time, not {len(entries):,}.")
    accounts = [each._asdict() for each in entries]
    timeout = 10 + len(entries) * _HASHING_TIME
    admin.ask("POST", "accounts", timeout, accounts=accounts, dry_run=dry_run)


def _with_passwords(entries: Sequence[Entry]) -> list[Entry]:
    return [it._replace(password=_new_password()) if it.password is None else it for it in entries]


def _new_password() -> str:
    """It begins with a letter, so that no spreadsheet takes it for a number."""
    return secrets.choice("abcdf") + secrets.token_hex(8)[1:]


def _note(given: str | None, password: str | None) -> str:
    """The words that tell of a password that was made up here."""
    return f" Password: {password}" if given is None else ""


def _write_passwords(path: Path, entries: Sequence[Entry]) -> None:
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(as_csv([("name", "password"), *(each[:2] for each in entries)]))
    except FileExistsError:
        raise ConfigError(f"{path} is there already. Give another file with --out.") from None
