"""Mutants of each packet. A field has no name on the wire, so it is moved, or its enum renamed."""

from dataclasses import replace
from functools import partial

from gameserver.codecs.objectpackets import java
from gameserver.codecs.objectpackets.encoder import PREAMBLE, RESET, _fields, _ObjectStream
from gameserver.codecs.objectpackets.messages import (
    LAYOUT_OF_PACKET,
    LAYOUTS,
    PACKET_TYPE,
    ConnectPlayer,
    EntityColor,
    EntityPosition,
)
from gameserver.framework.conformance import ANYTHING, like
from tests.conformance.mutants.mutant import Mutant
from tests.conformance.proxy import always, swap

ALLOWED = {
    "The packet is still a sound one, and the kit cannot know which value the client meant": [
        "client ACTENTITYPOSITION.[xy] moved",
        "client ACTENTITYPOSITION.f[xy] moved",
        "client ACTENTITYCOLOR.[rgba] moved",
    ],
}

OTHER_TYPE = {java.INTEGER: (java.FLOAT, float), java.STRING: (java.INTEGER, lambda _: 0)}


def dropped(elements, at):
    del elements[at]


def moved(elements, at):
    """It changes places with the next field, and the last with the one before."""
    other = at + 1 if at + 1 < len(elements) else at - 1
    elements[at], elements[other] = elements[other], elements[at]


def retyped(elements, at):
    kind, value = elements[at]
    new, convert = OTHER_TYPE.get(kind, (java.STRING, str))
    elements[at] = new, convert(value)


def renamed(elements, at):
    kind, value = elements[at]
    elements[at] = replace(kind, name=f"{kind.name}s"), value


def misspelt(elements, at):
    kind, value = elements[at]
    elements[at] = kind, f"{value}S"


def written(packet, edit=None):
    """After a reset, so that it needs none of the stream's handles."""
    elements = [(PACKET_TYPE, LAYOUT_OF_PACKET[type(packet)].tag), *_fields(packet)]
    if edit:
        edit(elements)
    return RESET + _ObjectStream().array(elements) if elements else b""


def fault(sender, kind, edit):
    if sender == "server":
        return always(swap(like(kind), partial(written, edit=edit), RESET + PREAMBLE))
    return always(swap(ANYTHING, lambda it: written(it, edit if type(it) is kind else None)))


def mutants_of(sender, layout):
    kind = layout.packet
    yield Mutant(sender, layout.tag, "dropped", like(kind), fault(sender, kind, list.clear))
    named = zip(("type", *kind.__match_args__), (PACKET_TYPE, *layout.fields), strict=True)
    for at, (field, java_class) in enumerate(named):
        changes = [dropped, retyped] + [moved] * (at > 0)
        for change in changes + [renamed, misspelt] * bool(java_class.constants):
            broken = fault(sender, kind, partial(change, at=at))
            yield Mutant(sender, f"{layout.tag}.{field}", change.__name__, like(kind), broken)


SENT = {
    "server": [layout for layout in LAYOUTS if layout.packet is not ConnectPlayer],
    "client": [LAYOUT_OF_PACKET[kind] for kind in (ConnectPlayer, EntityColor, EntityPosition)],
}
MUTANTS = [
    mutant
    for sender, layouts in SENT.items()
    for layout in layouts
    for mutant in mutants_of(sender, layout)
]
