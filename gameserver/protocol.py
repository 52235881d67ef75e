"""The names that the author of a protocol or an observer needs. See `docs/reference.md`."""

from gameserver.framework.core import Core
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.commands import Code, Refusal, Welcome
from gameserver.framework.rooms.events import Envelope
from gameserver.framework.rooms.players import Member, Player, Traits
from gameserver.framework.rooms.snapshots import MatchInfo, RoomInfo, Scene
from gameserver.framework.rooms.venue import Policy, RoomSettings
from gameserver.framework.rules import entries
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.text import printable
from gameserver.framework.wire.adapter import Adapter
from gameserver.framework.wire.client import StreamClient, WebSocketClient
from gameserver.framework.wire.codec import Decoder, Goodbye, ProtocolError
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.http import HttpAdapter, Request, Response
from gameserver.framework.wire.lines import LineAdapter, LineDecoder
from gameserver.framework.wire.protocol import WireProtocol, why_not_a_duel, why_not_these
from gameserver.framework.wire.websocket import WebSocketAdapter

__all__ = [
    "Action",
    "ActionSpec",
    "Adapter",
    "Code",
    "Connection",
    "Core",
    "Decoder",
    "Envelope",
    "Goodbye",
    "HttpAdapter",
    "LineAdapter",
    "LineDecoder",
    "MatchInfo",
    "Member",
    "Outcome",
    "Player",
    "Policy",
    "ProtocolError",
    "Reason",
    "Refusal",
    "Request",
    "Response",
    "RoomInfo",
    "RoomSettings",
    "Rules",
    "Scene",
    "StreamClient",
    "Traits",
    "WebSocketAdapter",
    "WebSocketClient",
    "Welcome",
    "WireProtocol",
    "commands",
    "entries",
    "events",
    "printable",
    "why_not_a_duel",
    "why_not_these",
]
