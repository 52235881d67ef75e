"""The conformance kit of `gomokujson`."""

# Importing these collects their cases.
from gameserver.codecs.gomokujson.conformance import (  # noqa: F401
    clients,
    encoding,
    leaving,
    lobby,
    logins,
    model,
    playing,
)
from gameserver.codecs.gomokujson.conformance.rules import RULES, case
from gameserver.codecs.gomokujson.conformance.users import WIRE, GomokuJsonOptions, read_capture
from gameserver.framework.conformance import Kit

KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=GomokuJsonOptions, capture=read_capture)
