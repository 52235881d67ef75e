"""The conformance kit of `superlab`."""

# Importing these collects their cases.
from gameserver.codecs.superlab.conformance import (  # noqa: F401
    clients,
    joining,
    leaving,
    model,
    racing,
    refereeing,
)
from gameserver.codecs.superlab.conformance.racers import WIRE, SuperLabOptions
from gameserver.codecs.superlab.conformance.rules import RULES, case
from gameserver.framework.conformance import Kit

KIT = Kit(rules=RULES, cases=list(case), wire=WIRE, options=SuperLabOptions)
