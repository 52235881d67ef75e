"""Guests who speak `native` to a rig, and can come back as the same player."""

import hashlib
import json

from tests.support.websocket import open_websocket


class Guest:
    def __init__(self, rig, name, host="127.0.0.1", is_lasting=True):
        self.rig, self.name, self.news = rig, name, []
        self._peer = open_websocket(
            rig, "web", json.loads, lambda m: json.dumps(m).encode(), "/ws", host=host
        )
        secret = f"guest-{hashlib.sha256(name.encode()).hexdigest()[:32]}" if is_lasting else None
        self.id = self.ask("hello", name=name, secret=secret, tabs=True)["player"]["id"]

    def send(self, kind, **fields):
        self._peer.send({"type": kind, **fields})
        return next(each for each in self._read() if "id" in each)

    def ask(self, kind, **fields):
        answer = self.send(kind, **fields)
        assert answer["type"] != "refused", answer
        return answer.get("scene") or answer

    def refusal(self, kind, **fields):
        return self.send(kind, **fields).get("code")

    def act(self, name, **args):
        self.ask("act", action=name, args=args)

    def heard(self, kind):
        self._read()
        return [each for each in self.news if each["type"] == kind]

    def drop(self):
        self._peer.drop()

    def _read(self):
        self.news += (news := self._peer.read())
        return news


def guests(rig, names):
    return [Guest(rig, name) for name in names]
