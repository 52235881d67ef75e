"""Two matches differ only in who the wolves and the seer are, and in what they do at night."""

import json
import re

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import Refused
from gameserver.server.web.routes import ROUTES
from tests.support.daemon import listen
from tests.support.village import Villager, begin, stacked

VICTIM = 7
VARYING = {
    *("secret", "at", "ms", "time_left", "left", "started_at", "day", "night"),
    *("mean_ms", "longest_ms"),
}


def without_times(value):
    if isinstance(value, dict):
        return {key: 0 if key in VARYING else without_times(it) for key, it in value.items()}
    return list(map(without_times, value)) if isinstance(value, list) else value


def comparable(text, ids):
    for number, each in enumerate(ids):
        text = text.replace(each, f"id{number}")
    if not text.startswith("{"):
        return text
    return json.dumps(without_times(json.loads(text)))


def web_pages(daemon, room):
    """Every route but /metrics, which counts the whole server's CPU time and bytes."""
    match = room.match.id
    parts = ["replay", "frames?count=100", "frames?seat=2", "svg", "xml"]
    stars = {
        "/rooms/*": [room.id],
        "/matches/*": [match],
        "/api/matches/*": [match],
        "/api/matches/*/*": [f"{match}/{part}" for part in [*parts, "jsonl"]],
    }
    texts = []
    for path, route in ROUTES.items():
        if route.startswith("GET") and path != "/metrics":
            for value in stars.get(path, ["werewolf"]):
                status, body = daemon.fetch(re.sub(r"\*.*", str(value), path))
                text = re.sub(r"127\.0\.0\.1:\d+", "here", body.decode())
                texts += [str(status), *(text.splitlines() if "jsonl" in str(value) else [text])]
    return texts


def pry(client):
    client.look()
    client.rooms()
    client.legal_actions()
    client.ask(requests.Plain(type="draw"), notices.Drawn)


def heard(start_daemon, stack, folder, wolves, seer, rounds):
    roles = dict.fromkeys(wolves, "wolf") | {seer: "seer"}
    daemon = start_daemon(stacked(folder, roles) + listen("web"))
    clients = [
        stack.enter_context(Villager(daemon, f"P{number}", patches=number % 2 == 1))
        for number in range(10)
    ]
    players, watchers = clients[:8], clients[8:]
    room = begin(players, watchers)
    outsiders = [*players[:2], *watchers]

    for _ in range(rounds):
        for wolf in wolves:
            players[wolf].act("attack", target=VICTIM)
            players[wolf].ask(requests.Chat(text=f"I am {wolf}"), notices.Ok)
            with pytest.raises(Refused):
                players[wolf].act("attack", target=wolf)
    if rounds > 1:
        players[seer].act("look", target=wolves[0])
    with pytest.raises(Refused):
        players[0].act("attack", target=2)
    for client in outsiders:
        pry(client)
    pages = web_pages(daemon, room)

    players[0].hurry(0)
    players[0].next_entry("timer")
    for voter in range(1, VICTIM):
        players[voter].act("vote", target=0)
    for client in [*outsiders, players[wolves[0]]]:
        pry(client)
    pages += web_pages(daemon, room)

    assert watchers[1].view["roles"] == {str(VICTIM): "villager"}
    assert any("votes against P0" in page for page in pages)
    ids = [room.match.id, *(client.welcome.player.id for client in clients)]
    texts = [*(client.frames for client in outsiders), pages, players[wolves[0]].frames]
    return [[comparable(text, ids) for text in each] for each in texts]


def test_villagers_watchers_and_the_web_get_the_same_whoever_the_wolves_are(
    start_daemon, stack, tmp_path
):
    *one, wolf = heard(start_daemon, stack, tmp_path / "a", wolves=(2, 3), seer=4, rounds=1)
    *other, other_wolf = heard(start_daemon, stack, tmp_path / "b", (5, 6), seer=2, rounds=3)
    assert wolf != other_wolf
    for ours, theirs in zip(one, other, strict=True):
        assert ours == theirs
