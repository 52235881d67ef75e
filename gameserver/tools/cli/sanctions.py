"""The subcommands of `gameserver account` that ban and mute."""

import re
from collections.abc import Callable

import click

from gameserver.framework.counts import THIS_MACHINE
from gameserver.framework.text import printable
from gameserver.tools.cli.admin import Admin, as_operator
from gameserver.tools.cli.tables import print_table

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def _seconds(text: str) -> int:
    if not (found := re.fullmatch(r"([1-9]\d{0,8}) ?([smhdw])", text)):
        raise ValueError("write a number and one of s, m, h, d or w, as in 30m or 7d")
    return int(found[1]) * _UNITS[found[2]]


def _with_target(command: Callable[..., None]) -> Callable[..., None]:
    address = click.option("--address", help="In place of NAME: all guests from this IP address.")
    return click.argument("name", required=False)(address(as_operator(command)))


def _with_terms(command: Callable[..., None]) -> Callable[..., None]:
    how_long = "As in 30m, 12h or 7d.  [default: permanently]"
    time = click.option("--for", "seconds", type=_seconds, metavar="TIME", help=how_long)
    return time(click.option("--reason", default="", help="The player is told this.")(command))


@click.command()
@_with_terms
@_with_target
def ban(admin: Admin, **terms: str | int | None) -> None:
    """Close the connections of the account NAME, and keep it out."""
    _impose(admin, "ban", "Banned", terms)


@click.command()
@_with_terms
@_with_target
def mute(admin: Admin, **terms: str | int | None) -> None:
    """Refuse the chat of the account NAME. It can still play."""
    _impose(admin, "mute", "Muted", terms)


@click.command()
@_with_target
def unban(admin: Admin, name: str | None, address: str | None) -> None:
    """End a ban."""
    admin.ask("DELETE", "sanctions", kind="ban", name=name, address=address)
    click.echo(printable(f"Ended the ban on {name or address}."))


@click.command()
@_with_target
def unmute(admin: Admin, name: str | None, address: str | None) -> None:
    """End a mute."""
    admin.ask("DELETE", "sanctions", kind="mute", name=name, address=address)
    click.echo(printable(f"Ended the mute on {name or address}."))


@click.command()
@as_operator
def bans(admin: Admin) -> None:
    """List the bans and mutes that are in force."""
    if found := admin.ask("GET", "sanctions")["sanctions"]:
        keys = "kind", "name", "address", "lasts", "reason"
        print_table(keys, ([each[key] or "-" for key in keys] for each in found))
    else:
        click.echo("Nobody is banned or muted.")


COMMANDS = ban, mute, unban, unmute, bans


def _impose(admin: Admin, kind: str, done: str, terms: dict[str, str | int | None]) -> None:
    made = admin.ask("PUT", "sanctions", kind=kind, **terms)
    target = made["name"] or f"guests from {made['address']}"
    click.echo(printable(f"{done} {target} {made['lasts']}."))
    if made["address"] in THIS_MACHINE:
        warning = "Behind a proxy that is not in trusted_proxies, every guest has that address."
        click.echo(warning, err=True)
