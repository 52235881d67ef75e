"""The parts of the server that every room uses."""

from dataclasses import dataclass

from gameserver.framework.calls import Calls
from gameserver.framework.limits import Limits
from gameserver.framework.node import Node
from gameserver.framework.rooms.bus import Bus
from gameserver.framework.storage.journal import Journal
from gameserver.framework.timing import GameTime


@dataclass(frozen=True)
class Services:
    bus: Bus
    journal: Journal
    time: GameTime
    limits: Limits
    node: Node
    calls: Calls
