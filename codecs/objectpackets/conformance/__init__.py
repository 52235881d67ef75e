"""The conformance kit of `objectpackets`. A JVM wrote the files in `streams`."""

# Importing these collects their cases.
from gameserver.codecs.objectpackets.conformance import (  # noqa: F401
    clients,
    model,
    reading,
    relaying,
    rooms,
    survey,
)
from gameserver.codecs.objectpackets.conformance.players import WIRE, ObjectPacketsOptions
from gameserver.codecs.objectpackets.conformance.rules import RULES, case
from gameserver.framework.conformance import Kit

KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=ObjectPacketsOptions)
