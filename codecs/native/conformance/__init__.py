"""The conformance kit of `native`."""

from gameserver.codecs.native.conformance import (
    clients,
    greeting,
    lobby,
    playing,
    returning,
    seats,
    updates,
)
from gameserver.codecs.native.conformance.guests import WIRE, NativeOptions
from gameserver.codecs.native.conformance.rules import RULES
from gameserver.framework.conformance import Kit

_PARTS = greeting, lobby, playing, returning, seats, updates, clients

KIT = Kit(
    rules=RULES,
    cases=[case for part in _PARTS for case in part.case],
    wire=WIRE,
    options=NativeOptions,
)
