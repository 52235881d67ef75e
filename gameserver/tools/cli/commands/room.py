"""`gameserver room`: reserve, list and close the daemon's rooms."""

import click

from gameserver.framework.text import printable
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
    """List every room, unlisted ones too."""
    rooms = admin.ask("GET", "rooms")["rooms"]
    for each in rooms:
        state = f"match {each['match']}" if each["match"] else "waiting"
        absent = [f"({name})" for name in each["reserved_for"] if name not in each["players"]]
        players = ", ".join(each["players"] + absent)
        click.echo(printable(f"{each['id']:>5}  {each['game']:<14} {state:<22}  {players}"))
    if not rooms:
        click.echo("No room is open.")


@room.command("close")
@click.argument("number", type=click.IntRange(1, 10**18))
@as_operator
def close_room(admin: Admin, number: int) -> None:
    """Close a room. A match that runs in it is aborted, and counts for no one."""
    admin.ask("DELETE", f"rooms/{number}")
    click.echo(f"Room {number} is closed.")
