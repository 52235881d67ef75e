"""Serves the folder that `site` names, with the validators and ranges of RFC 9110."""

import mimetypes
import os
import re
import weakref
from email.utils import formatdate, parsedate_to_datetime
from pathlib import Path
from urllib.parse import quote, urlencode

from gameserver.framework.values import replace
from gameserver.framework.wire.http import FileStream, Request, Response
from gameserver.server.web.settings import WebSettings

_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})", re.IGNORECASE)
_FOR_A_YEAR = "public, max-age=31536000, immutable"
_ENCODINGS = {".br": "br", ".gz": "gzip"}
_ISOLATED = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}

# Python's own table, and not the machine's, so that every machine gives the same answer.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".avif": "image/avif",
    ".data": "application/octet-stream",
    ".flac": "audio/flac",
    ".glb": "model/gltf-binary",
    ".gltf": "model/gltf+json",
    ".js": "text/javascript",
    ".m4a": "audio/mp4",
    ".map": "application/json",
    ".md": "text/markdown",
    ".mjs": "text/javascript",
    ".ogg": "audio/ogg",
    ".otf": "font/otf",
    ".ttf": "font/ttf",
    ".vtt": "text/vtt",
    ".wav": "audio/wav",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


def respond(settings: WebSettings, request: Request, private: Path) -> Response | None:
    """None if the site has no such file. Nothing in the folder `private` is ever served."""
    if settings.site is None or request.method not in ("GET", "HEAD"):
        return None
    name = request.path.lstrip("/")
    try:
        path = _find(settings.site, name, private)
        if path and path.is_dir():
            path = _find(settings.site, f"{name}/index.html", private)
            if path and not request.path.endswith("/"):
                return _add_slash(request)
        if path is None or not path.is_file():
            return None
        folders = (f"{each.strip('/')}/" for each in settings.site_immutable)
        response = _serve(path, request, is_immutable=name.startswith(tuple(folders)))
        added = _ISOLATED if settings.site_isolated else {}
        return replace(response, headers={**response.headers, **added})
    except (OSError, ValueError, RuntimeError):  # such as a NUL in the name, or a circle of links
        return None


def _find(site: Path, name: str, private: Path) -> Path | None:
    """Links are followed for each request, so a deploy can swap the whole folder by one."""
    parts = name.split("/")
    if any(part.startswith(".") and part != ".well-known" for part in parts):
        return None
    root = site.resolve()
    path = root.joinpath(*parts).resolve(strict=True)
    is_public = path.is_relative_to(root) and not path.is_relative_to(private.resolve())
    return path if is_public else None


def _add_slash(request: Request) -> Response:
    """The target is relative, so it holds under a proxy's prefix too."""
    query = f"?{urlencode(request.query)}" if request.query else ""
    target = f"./{quote(request.path.rpartition('/')[2])}/{query}"
    return Response(307, headers={"Location": target})


def _serve(path: Path, request: Request, is_immutable: bool) -> Response:
    file = path.open("rb", buffering=0)
    weakref.finalize(stream := FileStream(file), file.close)
    found, size = os.fstat(file.fileno()), len(stream)
    tag = f'"{found.st_mtime_ns:x}-{size:x}"'
    modified = formatdate(found.st_mtime, usegmt=True)
    headers = {
        "ETag": tag,
        "Last-Modified": modified,
        "Cache-Control": _FOR_A_YEAR if is_immutable else "no-cache",
        "Accept-Ranges": "bytes",
    }
    kind, encoding = _kind_of(path)
    if encoding:
        headers["Content-Encoding"] = encoding
    if status := _unmet_condition(request, tag, int(found.st_mtime)):
        return Response(status, b"", kind, headers)
    is_same_file = request.headers.get("if-range", tag) in (tag, modified)
    part = _range(request.headers.get("range", ""), size) if is_same_file else None
    if part is None or request.method == "HEAD":
        return Response(200, b"", kind, headers, stream)
    if not part:
        return Response(416, headers={"Content-Range": f"bytes */{size}"})
    headers["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{size}"
    stream.part = part
    return Response(206, b"", kind, headers, stream)


def _kind_of(path: Path) -> tuple[str, str | None]:
    """Its type and its encoding. `game.wasm.br` is for the browser to unpack; an archive is not."""
    outer, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    encoding = _ENCODINGS.get(outer) if inner in _TYPES and inner != ".tar" else None
    kind = _TYPES.get(inner if encoding else outer, "application/octet-stream")
    return kind + ("; charset=utf-8" if kind.startswith("text/") else ""), encoding


def _unmet_condition(request: Request, tag: str, modified: int) -> int | None:
    def tags(header: str) -> set[str]:
        return {each.strip() for each in request.headers[header].split(",")}

    if "if-match" in request.headers:
        if not tags("if-match") & {tag, "*"}:
            return 412
    elif modified > (_time(request.headers.get("if-unmodified-since")) or modified):
        return 412
    if "if-none-match" in request.headers:
        return 304 if tags("if-none-match") & {tag, f"W/{tag}", "*"} else None
    # Only the very same time, since a deploy may put an older file back.
    return 304 if _time(request.headers.get("if-modified-since")) == modified else None


def _time(header: str | None) -> float | None:
    try:
        return parsedate_to_datetime(header).timestamp() if header else None
    except (ValueError, OverflowError):
        return None


def _range(header: str, size: int) -> range | None:
    """Empty if it is outside the file. None if it is to be ignored, as several ranges are."""
    found = _RANGE.fullmatch(header)
    if found is None or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(size, int(last) + 1 if last else size))
