"""Mutants of each frame. A field is known only by its place, so to rename it is to move it."""

from dataclasses import fields
from functools import partial
from typing import get_args

from gameserver.codecs.superlab.codec import encode
from gameserver.codecs.superlab.messages import Frame, Join, JoinReply, Map, Move
from gameserver.framework.conformance import like
from tests.conformance.mutants.mutant import Mutant
from tests.conformance.proxy import always, drop, swap

PLACES = {
    Move: {"x": 2, "y": 3},
    Join: {"length": 2, "picture": 3},
    Map: {"number": 2},
    JoinReply: {"accepted": 2, "admin": 3},
}

ALLOWED = {
    "The frame is still a sound one, and the kit cannot know which value the client meant": [
        "client Move.[xy] zeroed",
        "client Move.[xy] moved",
        "client Move.[xy] retyped",
        "client Join.picture zeroed",
        "client Join.picture moved",
        "client Join.picture retyped",
    ],
}

CHANGES = {
    "dropped": lambda data, at: data[:at] + data[at + 1 :],
    "zeroed": lambda data, at: data[:at] + b"\0" + data[at + 1 :],
    "moved": lambda data, at: exchanged(data, at, at % 3 + 1),
    "retyped": lambda data, at: data[:at] + str(data[at]).encode() + data[at + 1 :],
}


def exchanged(data, one, other):
    changed = bytearray(data)
    changed[one], changed[other] = data[other], data[one]
    return bytes(changed)


def edited(edit, at, frame):
    return edit(encode(frame), at)


def mutants_of(sender, kind):
    target, names = like(kind), [each.name for each in fields(kind)]
    places = {"id": 1} if sender == "server" and "id" in names else {}
    edits = {
        (field, change): partial(edited, edit, at)
        for field, at in (places | PLACES.get(kind, {})).items()
        for change, edit in CHANGES.items()
    }
    edits["type", "dropped"] = lambda frame: encode(frame)[1:]
    edits["type", "retyped"] = partial(edited, CHANGES["retyped"], 0)
    if "name" in names:
        edits["name", "dropped"] = lambda frame: encode(frame)[:4]
        edits["name", "retyped"] = lambda it: encode(it)[:4] + it.name.decode().encode("utf-16-be")
    yield Mutant(sender, kind.__name__, "dropped", target, always(drop(target)))
    for (field, change), edit in edits.items():
        yield Mutant(sender, f"{kind.__name__}.{field}", change, target, always(swap(target, edit)))


MUTANTS = [
    *(mutant for kind in get_args(Frame) for mutant in mutants_of("server", kind)),
    *(mutant for kind in (Join, Move) for mutant in mutants_of("client", kind)),
]
