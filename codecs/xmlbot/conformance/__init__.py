"""The conformance kit of `xmlbot`."""

# Importing these collects their cases.
from gameserver.codecs.xmlbot.conformance import (  # noqa: F401
    clients,
    clocks,
    confirmations,
    model,
    numbering,
    observing,
    playing,
    seating,
    survey,
    syntax,
)
from gameserver.codecs.xmlbot.conformance.bots import WIRE, XmlBotOptions
from gameserver.codecs.xmlbot.conformance.rules import RULES, case
from gameserver.framework.conformance import Kit

KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=XmlBotOptions, advise=numbering.advise)
