"""The conformance kit of `native`."""

# Importing these collects their cases.
from gameserver.codecs.native.conformance import (  # noqa: F401
    asking,
    clients,
    decisions,
    greeting,
    inbox,
    lobby,
    parties,
    playing,
    returning,
    seats,
    updates,
)
from gameserver.codecs.native.conformance.guests import WIRE, NativeOptions
from gameserver.codecs.native.conformance.rules import RULES, case
from gameserver.framework.conformance import Kit

KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=NativeOptions)
