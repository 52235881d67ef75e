"""`gameserver decode`: a captured stream, as messages."""

import re
from functools import partial
from itertools import chain
from typing import Any, BinaryIO

import click

from gameserver.framework.conformance.capture import Fault, read_capture
from gameserver.framework.conformance.patterns import show
from gameserver.framework.text import printable
from gameserver.framework.wire.codec import Decoder
from gameserver.tools.cli.errors import one_line_errors
from gameserver.tools.conformance.kits import load_kit

_CHUNK = 64 * 1024
_PCAP = tuple(map(bytes.fromhex, ("a1b2c3d4", "d4c3b2a1", "a1b23c4d", "4d3cb2a1")))
_PCAPNG = re.compile(rb"\n\r\r\n.{4}(\x1a\x2b\x3c\x4d|\x4d\x3c\x2b\x1a)", re.DOTALL)


@click.command()
@click.argument("protocol")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--from",
    "sender",
    type=click.Choice(["client", "server"]),
    help="Who sent it.  [default: a client, unless only a server could begin so]",
)
@one_line_errors(status=2)  # since 1 is a verdict
def decode(protocol: str, file: BinaryIO, sender: str | None) -> None:
    """Print the messages in FILE, which holds the bytes that one side of a connection sent.

    Each has its offset. At the first fault, its offset and cause are printed, and the status is 1.
    """
    kit = load_kit(protocol)
    decoder = kit.capture or kit.wire.decoder
    head = file.read(_CHUNK)
    if head.startswith(_PCAP) or _PCAPNG.match(head):
        raise click.ClickException(
            "This is a pcap file, which holds packets. Export one side's stream from it: in"
            " Wireshark, choose Analyze > Follow > TCP Stream, pick one direction, show it as Raw,"
            " and save that."
        )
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
