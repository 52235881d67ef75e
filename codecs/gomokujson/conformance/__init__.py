"""The conformance kit of `gomokujson`."""

from gameserver.codecs.gomokujson.conformance import (
    clients,
    encoding,
    leaving,
    lobby,
    logins,
    playing,
)
from gameserver.codecs.gomokujson.conformance.rules import RULES
from gameserver.codecs.gomokujson.conformance.users import WIRE, GomokuJsonOptions, read_capture
from gameserver.framework.conformance import Kit

_PARTS = logins, encoding, lobby, playing, leaving, clients

KIT = Kit(
    rules=RULES,
    cases=[case for part in _PARTS for case in part.case],
    wire=WIRE,
    options=GomokuJsonOptions,
    capture=read_capture,
)
