"""Declares the `web` listener."""

from gameserver.framework.wire.protocol import WireProtocol
from gameserver.web.site import Site

PROTOCOL = WireProtocol(
    name="web", adapter=Site, why_not=lambda rules: None, needs_game=False, port=8400, scheme="http"
)
