"""Declares the `web` listener: `native`, with the pages and the API beside it."""

from dataclasses import replace

from gameserver.codecs.native.plugin import PROTOCOL as NATIVE
from gameserver.server.web.settings import WebSettings
from gameserver.server.web.site import Site

PROTOCOL = replace(
    NATIVE,
    name="web",
    speaks=NATIVE.name,
    adapter=Site,
    port=8400,
    scheme="http",
    settings=WebSettings,
)
