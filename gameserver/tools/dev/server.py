"""Serves the page on loopback. It shows every secret, so no other site may reach it."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote

from pydantic import Field, TypeAdapter, ValidationError

from gameserver.framework.text import first_problem
from gameserver.framework.wire.http import Response
from gameserver.server.web import images, pages
from gameserver.tools.dev.steps import Setup, Step
from gameserver.tools.dev.workbench import Workbench

_OWN_NAMES = ("127.0.0.1", "localhost")
_FILES = {"": "text/html", "dev.js": "text/javascript", "dev.css": "text/css"}
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="kind")])
_NUMBER = TypeAdapter(int)
_LONGEST_WAIT = 20


class PageServer(ThreadingHTTPServer):
    def __init__(self, port: int, workbench: Workbench, daemon_url: str) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.workbench = workbench
        self.daemon_url = daemon_url
        self.url = f"http://127.0.0.1:{self.server_port}"

    def get(self, path: str, query: dict[str, str]) -> Response:
        match path.split("/")[1:]:
            case ["state"]:
                state = self.workbench.state_after(query.get("after", ""), _LONGEST_WAIT)
                return Response.json({**state, "daemon": self.daemon_url})
            case ["static", name]:
                return pages.static(name)
            case ["images", game, name] if image := self.workbench.image(game, name):
                return Response(200, *image, {**images.HEADERS, "Cache-Control": "no-store"})
            case [name] if name in _FILES:
                content = (files(__package__) / "page" / (name or "index.html")).read_bytes()
                return Response(200, content, f"{_FILES[name]}; charset=utf-8", pages.HEADERS)
        return Response(404, b"There is no such page.")

    def post(self, path: str, body: bytes) -> Response:
        try:
            match path:
                case "/step":
                    refusal = self.workbench.add(_STEP.validate_json(body))
                case "/go":
                    refusal = self.workbench.go_to(_NUMBER.validate_json(body))
                case "/new":
                    refusal = self.workbench.begin(Setup.model_validate_json(body))
                case _:
                    return Response(404, b"There is no such page.")
        except ValidationError as error:
            refusal = first_problem(error)
        return Response.json({"refusal": refusal})


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        self._send(self._refusal() or self.server.get(unquote(path), dict(parse_qsl(query))))

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        body = self.rfile.read(int(length)) if length.isdecimal() else b""
        self._send(self._refusal() or self.server.post(self.path, body))

    def log_message(self, *_: Any) -> None:
        pass

    def _refusal(self) -> Response | None:
        host = self.headers.get("Host", "localhost")
        is_own_page = self.headers.get("Origin") in (None, f"http://{host}")
        if host.partition(":")[0] in _OWN_NAMES and is_own_page:
            return None
        return Response(403, b"Open this page as 127.0.0.1 or localhost.")

    def _send(self, response: Response) -> None:
        headers = {"Content-Type": response.content_type, "Cache-Control": "no-store"}
        with suppress(ConnectionError):  # the page was closed while it waited
            self.send_response(response.status)
            for name, value in (headers | dict(response.headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.body)
