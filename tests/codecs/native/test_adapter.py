"""The adapter, over sockets in memory."""

import json

import pytest
from pydantic_core import to_json

from tests.support.accounts import quick_hashes  # noqa: F401
from tests.support.rig import Rig
from tests.support.websocket import open_websocket

pytestmark = pytest.mark.usefixtures("quick_hashes")


def seeker(rig, name):
    peer = open_websocket(rig, "web", json.loads, to_json, "/ws")
    peer.send({"type": "hello", "name": name, "password": "password", "create": True})
    rig.wait(0.1)
    peer.read()
    peer.send({"type": "quick_match", "game": "gomoku", "id": "seek"})
    return peer


@pytest.mark.parametrize(("way", "starts"), [("stay", 1), ("leave", 0), ("close", 0)])
def test_a_rated_player_who_stops_waiting_gets_no_match(monkeypatch, way, starts):
    rig, ratings = Rig(), [40.0, 10.0]

    async def rating(account, game):
        return ratings.pop()

    monkeypatch.setattr(type(rig.core), "rating", staticmethod(rating))
    ada, bo = seeker(rig, "Ada"), seeker(rig, "Bo")
    rig.wait(0.3)
    assert bo.read() == []
    if way == "leave":
        bo.send({"type": "leave", "id": "go"})
        assert [(it["id"], it["type"]) for it in bo.read()] == [("seek", "refused"), ("go", "ok")]
    elif way == "close":
        bo.drop()
    for _ in range(40):
        rig.wait(0.25)
    assert [it["type"] for it in ada.read()].count("started") == starts
