"""The conformance kit of `xmlbot`."""

from gameserver.codecs.xmlbot.conformance import (
    clients,
    clocks,
    confirmations,
    numbering,
    observing,
    playing,
    seating,
    syntax,
)
from gameserver.codecs.xmlbot.conformance.bots import WIRE, XmlBotOptions
from gameserver.codecs.xmlbot.conformance.rules import RULES
from gameserver.framework.conformance import Kit

_PARTS = confirmations, syntax, seating, playing, clocks, observing, clients

KIT = Kit(
    rules=RULES,
    cases=[case for part in _PARTS for case in part.case],
    wire=WIRE,
    options=XmlBotOptions,
    advise=numbering.advise,
)
