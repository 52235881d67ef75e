"""Packets to and from Java's object serialization, with no I/O.

A server sends `STREAM_HEADER + PREAMBLE`, then what `encode` gives, with `RESET + PREAMBLE` now and
then to free the client's memory. A client sends `STREAM_HEADER`, then what a `PacketWriter` gives.
"""

from gameserver.codecs.objectpackets.decoder import PacketDecoder
from gameserver.codecs.objectpackets.encoder import PREAMBLE, RESET, PacketWriter, encode
from gameserver.codecs.objectpackets.java import STREAM_HEADER

__all__ = ["PREAMBLE", "RESET", "STREAM_HEADER", "PacketDecoder", "PacketWriter", "encode"]
