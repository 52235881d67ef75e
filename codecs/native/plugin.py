"""Declares the protocol. The `web` listener speaks it, and it can have a listener of its own."""

from gameserver.codecs.native.http import NativeHttp
from gameserver.codecs.native.settings import NativeSettings
from gameserver.protocol import Policy, Traits, WireProtocol

PROTOCOL = WireProtocol(
    name="native",
    adapter=NativeHttp,
    why_not=lambda rules: None,
    policy=Policy.READY_UP,
    traits=Traits(
        always_ready=False,
        undoes=True,
        reconnects=True,
        keeps_place=True,
        resumes=True,
        sees_state=True,
        takes_choices=True,
        hears_lobby=True,
        takes_number=True,
    ),
    settings=NativeSettings,
    needs_game=False,
    scheme="ws",
)
