"""HTML pages from `templates/`, and the files of `static/`, under one Content-Security-Policy."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from gameserver.framework.engine import is_for_engines
from gameserver.framework.loading import installed
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.storage.accounts import MIN_PASSWORD
from gameserver.framework.wire.http import Response

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'self'; form-action 'self'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}

_HTML = "text/html; charset=utf-8"
_BASE = b'<base href="./">'
_HERE = Path(__file__).parent
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_TEMPLATES = Environment(
    loader=FileSystemLoader(_HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


@pass_context
def _game_title(context: Context, name: str) -> str:
    title: str = context.get("titles", {}).get(name) or _in_words(name)
    return title


@cache
def _engines() -> list[str]:
    """The protocols whose players are all bots."""
    return [name for name, protocol in installed("gameserver.codecs") if is_for_engines(protocol)]


_TEMPLATES.globals["engines"] = _engines
_TEMPLATES.filters["game_title"] = _game_title
_TEMPLATES.globals["min_password"] = MIN_PASSWORD


def titles(games: Mapping[str, Rules]) -> dict[str, str]:
    """What a page calls each game: its class's name in words, unless two have the same."""
    wanted = {name: _in_words(rules.game.__name__) for name, rules in games.items()}
    counts = Counter(wanted.values())
    return {name: title for name, title in wanted.items() if counts[title] == 1}


def _in_words(name: str) -> str:
    return re.sub("[_-]|(?<=[a-z])(?=[A-Z0-9])", " ", name).strip().capitalize()


def page(template: str, status: int = 200, /, **context: object) -> Response:
    """Render a template, which extends `shell.html`. Every value in it is escaped."""
    html = _TEMPLATES.get_template(template).render(context)
    return Response(status, html.encode(), _HTML, HEADERS)


def based(response: Response, path: str) -> Response:
    """Point a page's links at the site's root, relatively, so that it works under any path."""
    if response.content_type != _HTML or (depth := path.count("/") - 1) < 1:
        return response
    return replace(
        response, body=response.body.replace(_BASE, _BASE.replace(b"./", b"../" * depth), 1)
    )


def not_found(message: str = "There is no such page.") -> Response:
    return page("missing.html", 404, message=message)


def bad_address() -> Response:
    return page("missing.html", 400, message="There is a mistake in this address.")


def static(name: str) -> Response:
    return _static_files().get(name) or not_found()


@cache
def _static_files() -> dict[str, Response]:
    return {
        path.name: Response(200, path.read_bytes(), f"{kind}; charset=utf-8", HEADERS)
        for path in (_HERE / "static").iterdir()
        if (kind := _TYPES.get(path.suffix))
    }
