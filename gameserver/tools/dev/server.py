"""Answers the page. It shows every secret, so it is served only by `loopback.server`."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from gameserver.framework.text import first_problem
from gameserver.framework.wire.http import Request, Response
from gameserver.server.web import images, pages
from gameserver.tools.dev.steps import Setup, Step
from gameserver.tools.dev.workbench import Workbench

_FILES = {
    "": "text/html",
    "dev.js": "text/javascript",
    "question.js": "text/javascript",
    "dev.css": "text/css",
}
_STEP: TypeAdapter[Step] = TypeAdapter(Annotated[Step, Field(discriminator="kind")])
_NUMBER = TypeAdapter(int)
_LONGEST_WAIT = 20
_NOT_FOUND = Response(404, b"There is no such page.")


@dataclass(frozen=True)
class Page:
    workbench: Workbench
    daemon_url: str

    def respond(self, request: Request) -> Response:
        return self._post(request) if request.method == "POST" else self._get(request)

    def _get(self, request: Request) -> Response:
        match request.path.split("/")[1:]:
            case ["state"]:
                state = self.workbench.state_after(request.query.get("after", ""), _LONGEST_WAIT)
                return Response.json({**state, "daemon": self.daemon_url})
            case ["static", name]:
                return pages.static(name)
            case ["images", game, name] if image := self.workbench.image(game, name):
                return Response(200, *image, {**images.HEADERS, "Cache-Control": "no-store"})
            case [name] if name in _FILES:
                content = (files(__package__) / "page" / (name or "index.html")).read_bytes()
                return Response(200, content, f"{_FILES[name]}; charset=utf-8", pages.HEADERS)
        return _NOT_FOUND

    def _post(self, request: Request) -> Response:
        try:
            match request.path:
                case "/step":
                    refusal = self.workbench.add(_STEP.validate_json(request.body))
                case "/call":
                    refusal = self.workbench.make_call()
                case "/go":
                    refusal = self.workbench.go_to(_NUMBER.validate_json(request.body))
                case "/new":
                    refusal = self.workbench.begin(Setup.model_validate_json(request.body))
                case _:
                    return _NOT_FOUND
        except ValidationError as error:
            refusal = first_problem(error)
        return Response.json({"refusal": refusal})
