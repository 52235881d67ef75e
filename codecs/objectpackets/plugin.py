"""Declares the protocol."""

from functools import partial

from gameserver.codecs.objectpackets.actions import ACTIONS
from gameserver.codecs.objectpackets.adapter import ObjectPacketsAdapter
from gameserver.codecs.objectpackets.settings import ObjectPacketsSettings
from gameserver.protocol import Policy, WireProtocol, why_not_these

PROTOCOL = WireProtocol(
    name="objectpackets",
    adapter=ObjectPacketsAdapter,
    why_not=partial(why_not_these, needed=ACTIONS),
    policy=Policy.OPEN,
    settings=ObjectPacketsSettings,
    game="coin_race",
    port=8404,
)
