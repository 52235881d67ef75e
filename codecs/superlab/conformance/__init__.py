"""The conformance kit of `superlab`."""

from gameserver.codecs.superlab.conformance import clients, joining, leaving, racing, refereeing
from gameserver.codecs.superlab.conformance.racers import WIRE, SuperLabOptions
from gameserver.codecs.superlab.conformance.rules import RULES
from gameserver.framework.conformance import Kit

KIT = Kit(
    rules=RULES,
    cases=[*joining.case, *leaving.case, *racing.case, *refereeing.case, *clients.case],
    wire=WIRE,
    options=SuperLabOptions,
)
