"""`gameserver decode`: a captured stream, as messages."""

from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import click

from gameserver.framework.conformance.capture import Fault, read_capture
from gameserver.framework.conformance.patterns import show
from gameserver.framework.text import printable
from gameserver.framework.wire.codec import Decoder
from gameserver.tools.conformance.errors import wrong_calls
from gameserver.tools.conformance.kits import load_kit

_CHUNK = 64 * 1024


@click.command()
@click.argument("protocol")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--from",
    "sender",
    type=click.Choice(["client", "server"]),
    help="Who sent it.  [default: a client, unless only a server could begin so]",
)
@wrong_calls()
def decode(protocol: str, file: BinaryIO, sender: str | None) -> None:
    """Print the messages in FILE, which holds the bytes that one side of a connection sent.

    Each has its offset. At the first fault, its offset and cause are printed, and the status is 1.
    """
    kit = load_kit(protocol)
    decoder = kit.capture or kit.wire.decoder
    head = file.read(_CHUNK)
    if sender is None:
        only_server = not _begins_well(decoder(False), head) and _begins_well(decoder(True), head)
        sender = "server" if only_server else "client"
    chunks = chain([head], iter(partial(file.read, _CHUNK), b""))
    count = 0
    try:
        for offset, message in read_capture(decoder(sender == "server"), chunks):
            click.echo(f"{offset:>8}  {printable(show(message))}")
            count += 1
    except Fault as fault:
        where = f"Fault at offset {fault.offset} of a {sender}'s stream"
        raise click.ClickException(f"{where}: {printable(str(fault))}") from None
    click.echo(f"{count:,} message(s) from a {sender}, and no fault.", err=True)


def _begins_well(decoder: Decoder[Any], head: bytes) -> bool:
    try:
        next(read_capture(decoder, [head]), None)
    except Fault:
        return False
    return True
