"""Declares the protocol."""

from functools import partial

from gameserver.codecs.objectpackets.actions import ACTIONS
from gameserver.codecs.objectpackets.adapter import ObjectPacketsAdapter
from gameserver.protocol import Count, Policy, RoomSettings, WireProtocol, why_not_these


class ObjectPacketsSettings(RoomSettings):
    rooms: Count = 1  # OP-12


PROTOCOL = WireProtocol(
    name="objectpackets",
    adapter=ObjectPacketsAdapter,
    why_not=partial(why_not_these, needed=ACTIONS),
    policy=Policy.OPEN,
    settings=ObjectPacketsSettings,
    game="coin_race",
    port=8404,
)
