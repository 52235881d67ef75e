"""The conformance kit of `objectpackets`. A JVM wrote the files in `streams`."""

from gameserver.codecs.objectpackets.conformance import clients, reading, relaying, rooms
from gameserver.codecs.objectpackets.conformance.players import WIRE, ObjectPacketsOptions
from gameserver.codecs.objectpackets.conformance.rules import RULES
from gameserver.framework.conformance import Kit

KIT = Kit(
    rules=RULES,
    cases=[*reading.case, *relaying.case, *rooms.case, *clients.case],
    wire=WIRE,
    options=ObjectPacketsOptions,
)
