"""Declares the protocol."""

from gameserver.codecs.pbrain.adapter import GAME, PbrainAdapter
from gameserver.protocol import Rules, engine_protocol, why_not_a_duel


def why_not(rules: Rules) -> str | None:
    return why_not_a_duel(rules) if rules.name == GAME else f"the protocol carries only {GAME}"


PROTOCOL = engine_protocol("pbrain", PbrainAdapter, why_not, GAME)
