"""A blocking client."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import TypeVar
from urllib.parse import urlencode

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.codec import Malformed, decode_notice, encode
from gameserver.codecs.gomokujson.login import LOGIN_PATH
from gameserver.codecs.gomokujson.notices import Notice
from gameserver.codecs.gomokujson.requests import Request
from gameserver.protocol import UnexpectedMessage, WebSocketClient, netloc, proof_of

T = TypeVar("T")


def fetch_uuid(address: tuple[str, int], name: str, password: str, timeout: float = 10.0) -> str:
    """Log in over HTTP."""
    form = urlencode({"type": "login", "user": name, "pass": proof_of(password)})
    with closing(HTTPConnection(*address, timeout=timeout)) as http:
        http.request(
            "POST", LOGIN_PATH, form, {"Content-Type": "application/x-www-form-urlencoded"}
        )
        reply = json.load(http.getresponse())
    if reply["type"] != "ok":
        raise UnexpectedMessage(reply["msg"])
    return str(reply["uuid"])


class GomokuJsonClient(WebSocketClient[Notice | Malformed, Request]):
    def __init__(self, address: tuple[str, int], timeout: float | None = 10.0) -> None:
        super().__init__(f"ws://{netloc(address)}/", decode_notice, encode, timeout)
        self.address = address
        self.user_id: int | None = None

    def log_in(self, name: str, password: str) -> None:
        self.resume(name, fetch_uuid(self.address, name, password))

    def resume(self, name: str, uuid: str) -> None:
        """Log in with a uuid from an earlier login."""
        self.name, self.uuid = name, uuid
        login = self.ask(requests.Login2(userName=name, uuid=uuid), notices.Login)
        if not login.isLogin:
            raise UnexpectedMessage(login.msg)
        self.user_id = login.userId

    def ask(self, request: Request, answer: type[T]) -> T:
        """Send a request, and skip notices up to its answer. An `error` is raised."""
        self.send(request)
        while not isinstance(notice := self.receive(), answer):
            if isinstance(notice, notices.Error):
                raise UnexpectedMessage(f"{notice.id}: {notice.msg}")
        return notice
