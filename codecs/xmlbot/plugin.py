"""Declares the protocol."""

from gameserver.codecs.xmlbot.adapter import XmlBotAdapter
from gameserver.codecs.xmlbot.settings import XmlBotSettings
from gameserver.protocol import Policy, Traits, WireProtocol, why_not_a_duel

PROTOCOL = WireProtocol(
    name="xmlbot",
    adapter=XmlBotAdapter,
    why_not=why_not_a_duel,
    policy=Policy.AUTOMATIC,
    traits=Traits(confirms=True, resumes=True, needs_distinct_names=True),
    settings=XmlBotSettings,
    game="paper_soccer",
    port=8402,
)
