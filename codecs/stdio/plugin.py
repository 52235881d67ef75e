"""Declares the protocol."""

from gameserver.codecs.stdio.adapter import StdioAdapter
from gameserver.protocol import engine_protocol

PROTOCOL = engine_protocol("stdio", StdioAdapter, why_not=lambda rules: None)
