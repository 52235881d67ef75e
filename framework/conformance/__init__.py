"""What the author of a conformance kit needs. `docs/conformance.md` describes each name."""

from gameserver.framework.conformance.invariants import Broken, Invariants
from gameserver.framework.conformance.kit import Cases, Kit, Rule
from gameserver.framework.conformance.patterns import (
    ANYTHING,
    TEXT,
    Mismatch,
    Such,
    check,
    either,
    in_any_order,
    like,
    matches,
    other_than,
    show,
)
from gameserver.framework.conformance.peer import Peer, Wire
from gameserver.framework.conformance.sessions import Model
from gameserver.framework.conformance.trial import Blocked, Options, Skip, Trial

__all__ = [
    "ANYTHING",
    "TEXT",
    "Blocked",
    "Broken",
    "Cases",
    "Invariants",
    "Kit",
    "Mismatch",
    "Model",
    "Options",
    "Peer",
    "Rule",
    "Skip",
    "Such",
    "Trial",
    "Wire",
    "check",
    "either",
    "in_any_order",
    "like",
    "matches",
    "other_than",
    "show",
]
