"""`gameserver room`: reserve, list and close the daemon's rooms."""

import click

from gameserver.framework.text import printable
from gameserver.framework.values import JsonObject
from gameserver.tools.cli.admin import Admin, as_operator


@click.group()
def room() -> None:
    """Reserve, list and close rooms on the running daemon."""


@room.command("open")
@click.argument("game")
@click.argument("players", nargs=-1, required=True)
@click.option("--name", default="", help="The room's name.")
@click.option("--listener", help="Whose time limits and options hold.  [default: one for GAME]")
@as_operator
def open_room(
    admin: Admin, game: str, players: tuple[str, ...], name: str, listener: str | None
) -> None:
    """Reserve a match of GAME for PLAYERS, in seat order. It starts when all have come."""
    opened = admin.ask("POST", "rooms", game=game, players=players, name=name, listener=listener)
    click.echo(f"Room {opened['id']} is open for {game}, with {opened['move_time']:g} s a move.")
    for player, is_guest in zip(players, opened["guests"], strict=True):
        holder = "any guest of that name" if is_guest else "that account alone"
        click.echo(printable(f"  {player}: {holder}"))


@room.command("list")
@as_operator
def list_rooms(admin: Admin) -> None:
    """List every room, unlisted ones too, and those that are suspended, with the reason."""
    found = admin.ask("GET", "rooms")
    for each in found["rooms"]:
        absent = [f"({name})" for name in each["reserved_for"] if name not in each["players"]]
        click.echo(_row(each, absent))
    for each in found["suspended"]:
        click.echo(f"{_row(each, [])}  suspended: {printable(each['reason'])}")
    if more := found["more_suspended"]:
        click.echo(f"{more:,} more {'room is' if more == 1 else 'rooms are'} suspended.")
    if not (found["rooms"] or found["suspended"]):
        click.echo("No room is open.")


def _row(room: JsonObject, absent: list[str]) -> str:
    state = f"match {room['match']}" if room["match"] else "waiting"
    players = ", ".join(room["players"] + absent)
    return printable(f"{room['id']:>5}  {room['game']:<14} {state:<22}  {players}")


@room.command("close")
@click.argument("number", type=click.IntRange(1, 10**18))
@as_operator
def close_room(admin: Admin, number: int) -> None:
    """Close a room, even a suspended one. Its match is aborted, and counts for no one."""
    admin.ask("DELETE", f"rooms/{number}")
    click.echo(f"Room {number} is closed.")
