"""The names that the author of a protocol or an observer needs. See `docs/reference.md`."""

from gameserver.framework.core import Core
from gameserver.framework.engine import EngineAdapter, Question, engine_protocol
from gameserver.framework.fetch import Fetcher, FetchError
from gameserver.framework.journal_observer import JournalObserver
from gameserver.framework.keys import new_secret
from gameserver.framework.limits import MAX_NAME, Limits
from gameserver.framework.lobby.presence import COUNTING_TIME
from gameserver.framework.match.info import MatchInfo
from gameserver.framework.names import is_same_name
from gameserver.framework.patches import UNCHANGED, apply_patch, diff
from gameserver.framework.players import Player, Traits, account_player
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rooms import commands, events
from gameserver.framework.rooms.commands import Welcome
from gameserver.framework.rooms.events import Envelope
from gameserver.framework.rooms.info import (
    ChatLine,
    Clocks,
    HeldSeat,
    Mark,
    Member,
    RoomInfo,
    Scene,
    Speaker,
)
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rooms.venue import RoomSettings
from gameserver.framework.rules import entries
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.entries import Emitted, Entry
from gameserver.framework.rules.game import Pace
from gameserver.framework.rules.outcome import Outcome, Reason, Status
from gameserver.framework.rules.requests import ANSWER
from gameserver.framework.rules.requests import Question as RuleQuestion
from gameserver.framework.rules.specs import ActionSpec
from gameserver.framework.rules.time_control import TimeControl
from gameserver.framework.settings import Count, Encoding, Seconds, extending_ascii
from gameserver.framework.storage import sql
from gameserver.framework.storage.accounts import LoginError, Throttled, proof_of
from gameserver.framework.storage.database import StorageError
from gameserver.framework.storage.records import Account, MatchSummary, Milestone, Tally
from gameserver.framework.text import first_problem, printable
from gameserver.framework.timing import Alarm
from gameserver.framework.values import Json, JsonObject, frozen, replace
from gameserver.framework.webhook_table import WebhookTable
from gameserver.framework.wire.adapter import Adapter
from gameserver.framework.wire.byte_queue import ByteQueue
from gameserver.framework.wire.client import (
    StreamClient,
    UnexpectedMessage,
    WebSocketClient,
    netloc,
)
from gameserver.framework.wire.codec import Decoder, Goodbye, ProtocolError, drain
from gameserver.framework.wire.connection import Connection
from gameserver.framework.wire.http import FileStream, HttpAdapter, Request, Response
from gameserver.framework.wire.lines import LineAdapter, LineDecoder
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.protocol import WireProtocol, why_not_a_duel, why_not_these
from gameserver.framework.wire.websocket import WebSocketAdapter, binary_frame, text_frame

__all__ = [
    "ANSWER",
    "COUNTING_TIME",
    "MAX_NAME",
    "UNCHANGED",
    "Account",
    "Action",
    "ActionSpec",
    "Adapter",
    "Alarm",
    "ByteQueue",
    "ChatLine",
    "Clocks",
    "Code",
    "Connection",
    "Core",
    "Count",
    "Decoder",
    "Drawing",
    "Emitted",
    "Encoding",
    "EngineAdapter",
    "Entry",
    "Envelope",
    "FetchError",
    "Fetcher",
    "FileStream",
    "Goodbye",
    "HeldSeat",
    "HttpAdapter",
    "JournalObserver",
    "Json",
    "JsonObject",
    "Limits",
    "LineAdapter",
    "LineDecoder",
    "Listener",
    "LoginError",
    "Mark",
    "MatchInfo",
    "MatchSummary",
    "Member",
    "Milestone",
    "Outcome",
    "Pace",
    "Player",
    "Policy",
    "ProtocolError",
    "Question",
    "Reason",
    "Refusal",
    "Request",
    "Response",
    "RoomInfo",
    "RoomSettings",
    "RuleQuestion",
    "Rules",
    "Scene",
    "Seconds",
    "Speaker",
    "Status",
    "StorageError",
    "StreamClient",
    "Tally",
    "Throttled",
    "TimeControl",
    "Traits",
    "UnexpectedMessage",
    "WebSocketAdapter",
    "WebSocketClient",
    "WebhookTable",
    "Welcome",
    "WireProtocol",
    "account_player",
    "apply_patch",
    "binary_frame",
    "commands",
    "diff",
    "drain",
    "engine_protocol",
    "entries",
    "events",
    "extending_ascii",
    "first_problem",
    "frozen",
    "is_same_name",
    "netloc",
    "new_secret",
    "printable",
    "proof_of",
    "replace",
    "sql",
    "text_frame",
    "why_not_a_duel",
    "why_not_these",
]
