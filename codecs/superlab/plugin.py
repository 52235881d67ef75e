"""Declares the protocol."""

from functools import partial

from gameserver.codecs.superlab.adapter import ACTIONS, SuperLabAdapter
from gameserver.codecs.superlab.settings import SuperLabSettings
from gameserver.protocol import Policy, WireProtocol, why_not_these

PROTOCOL = WireProtocol(
    name="superlab",
    adapter=SuperLabAdapter,
    why_not=partial(why_not_these, needed=ACTIONS),
    policy=Policy.HOSTED,
    settings=SuperLabSettings,
    game="maze",
    options={"maze": {"clients_have_maps": True}},  # SL-19
    port=8401,
)
