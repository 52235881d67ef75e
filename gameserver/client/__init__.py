"""A client for asyncio, which plays any game over `native`. See `docs/python-client.md`."""

from gameserver.client.client import Client, connect
from gameserver.client.errors import Disconnected, Refused
from gameserver.client.room import Room

__all__ = ["Client", "Disconnected", "Refused", "Room", "connect"]
