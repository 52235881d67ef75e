"""Serves the pictures that a game's drawings show."""

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.wire.http import Response
from gameserver.server.web import pages

HEADERS = {
    # An SVG file that is opened by itself is a page, which must run no script as this site.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "max-age=300",
}


def respond(rules: Rules | None, name: str) -> Response:
    found = (each.images.read(name) for each in (rules.versions if rules else ()))
    if (image := next(filter(None, found), None)) is None:
        return pages.not_found("There is no such image.")
    return Response(200, *image, HEADERS)
