"""Native clients of the rig, and JWTs that expire by its clock."""

import json
from datetime import datetime
from itertools import count

import jwt
import pytest

from tests.server.web.test_addresses import HONEST, ask, post, visitor
from tests.support.daemon import listen

SECRET = "a secret that is long enough for HS256"
AUTH = f'[auth]\nsecret = "{SECRET}"\naudience = "game"\n'
WEB = AUTH + listen("web")
SLOW = {"per_move": 3 * 24 * 3600}


class Issuer:
    """Its time is that of its `rig`, for PyJWT as well."""

    def __init__(self, monkeypatch):
        self.rig, self._ids = None, count()
        issuer = self

        class RigTime(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.fromtimestamp(issuer.now(), tz)

        monkeypatch.setattr(jwt.api_jwt, "datetime", RigTime)

    def now(self):
        return self.rig.core.time.wall()

    def jwt(self, name, lifetime=60):
        times = {"iat": self.now(), "exp": self.now() + lifetime}
        claims = {"sub": name, "name": name, "aud": "game", "jti": str(next(self._ids))}
        return jwt.encode(claims | times, SECRET)


@pytest.fixture
def issuer(monkeypatch):
    return Issuer(monkeypatch)


class Socket:
    def __init__(self, rig, **hello):
        self.peer = visitor(rig, HONEST)
        self.welcome = self.ask("hello", **hello)
        self.player, self.secret = self.welcome.get("player"), self.welcome.get("secret")

    def ask(self, kind, **fields):
        return ask(self.peer, kind, **fields)

    def ok(self, kind, **fields):
        answer = self.ask(kind, **fields)
        assert answer["type"] != "refused", answer
        return answer

    def code(self, kind, **fields):
        return self.ask(kind, **fields).get("code")

    def rooms(self):
        return [each["id"] for each in self.ok("my_rooms")["rooms"]]

    @property
    def is_closed(self):
        return self.peer.is_closed or b"superseded" in self.peer.transport.value()


def begin(host, other, game="gomoku", **terms):
    """Start a match in a room that stays open after it, and give the room's number."""
    scene = host.ok("create_room", game=game, **terms)["scene"]
    other.ok("join", room=scene["room"]["id"], key=scene["key"])
    for each in host, other:
        each.ok("ready")
    return scene["room"]["id"]


def log_out(rig, **proof):
    """Gives the HTTP status."""
    return int(post(rig, HONEST, "web", "/api/logout", json.dumps(proof)).split()[1])
