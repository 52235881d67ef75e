"""Two matches differ only in who the wolves and the seer are, and in what they do at night."""

import json
import re

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import Refused
from gameserver.server.replays import files
from gameserver.server.web.routes import ROUTES
from tests.support.daemon import listen
from tests.support.village import Villager, begin, stacked

VICTIM = 7
VARYING = {
    *("secret", "at", "ms", "time_left", "left", "started_at", "day", "night"),
    *("mean_ms", "longest_ms", "token"),
}
UNSTEADY = {"Date", "Content-Length"}  # A time may have more digits.
# The connection of the test's last request may or may not have closed yet.
PORTS_AND_CONNECTIONS = re.compile(r"127\.0\.0\.1:\d+|gameserver_connections\{.*")
DECISION = re.compile(r'(?<="decision": )\d+')
VISITOR = {"name": "Visitor", "password": "a long password"}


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


def counted_from_zero(texts):
    """Each match numbers its decisions from another start, so only the steps must be the same."""
    first = min(map(int, DECISION.findall("".join(texts))), default=0)
    return [DECISION.sub(lambda it: str(int(it[0]) - first), text) for text in texts]


def web_requests(room, villager):
    """For each route: the status of its first request, then each path to get or body to post."""
    match = room.match.id
    parts = ["replay", "summary", "frames?count=100", "frames?seat=2", *files.CONTENT_TYPES]
    return {
        "/player": (200, "/player?name=Visitor"),
        "/rooms/*": (200, f"/rooms/{room.id}"),
        "/matches/*": (200, f"/matches/{match}"),
        "/leaderboard/*": (200, "/leaderboard/werewolf"),
        "/static/*": (200, "/static/gameserver.js"),
        "/images/*/*": (404, "/images/werewolf/wolf.svg"),
        "/api/games/*/opening": (404, "/api/games/werewolf/opening?option=roles&index=0"),
        # It makes up a deal, which these stacked rules would make the same as the match's.
        "/api/games/*/seating": (200, "/api/games/gomoku/seating?players=2"),
        "/api/qr": (400, {"code": "BCDF"}),
        "/api/rooms/*/last": (200, f"/api/rooms/{room.id}/last"),
        "/api/matches/*": (200, f"/api/matches/{match}"),
        "/api/matches/*/*": (200, *(f"/api/matches/{match}/{part}" for part in parts)),
        "/api/leaderboard/*": (200, "/api/leaderboard/werewolf"),
        "/api/login": (200, VISITOR),
        "/api/logout": (200, {"token": "none"}),
        "/api/my-matches": (403, {"token": "wrong"}),
        "/api/password": (400, {}),
        "/api/files": (422, {"match": match}),
        "/api/bots": (409, {"room": room.id, "secret": villager.welcome.secret}),
        **{path: (404, path) for path in ROUTES if "tournament" in path},
    }


def web_pages(daemon, room, villager):
    """A new route is asked for too. If that does not give 200, it needs a line above."""
    special, texts = web_requests(room, villager), []
    for route in ROUTES:
        assert route in special or "*" not in route
        status, *asked = special.get(route, (200, route))
        for each in asked:
            request = (each,) if isinstance(each, str) else (route, json.dumps(each).encode())
            with daemon.open(*request) as response:
                text = PORTS_AND_CONNECTIONS.sub("", response.read().decode())
                assert response.status == status or each != asked[0], (route, text)
                headers = [f"{k}: {v}" for k, v in response.headers.items() if k not in UNSTEADY]
            texts += [str(response.status), *headers]
            texts += text.splitlines() if "jsonl" in each else [text]
    return texts


def pry(client):
    client.look()
    client.rooms()
    client.legal_actions()
    client.ask(requests.Plain(type="draw"), notices.Drawn)


def heard(start_daemon, stack, folder, wolves, seer, rounds):
    roles = dict.fromkeys(wolves, "wolf") | {seer: "seer"}
    daemon = start_daemon(stacked(folder, roles) + listen("web"))
    daemon.open("/api/login", json.dumps(VISITOR | {"create": True}).encode()).close()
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
    pages = web_pages(daemon, room, players[0])

    players[0].hurry(0)
    players[0].next_entry("timer")
    for voter in range(1, VICTIM):
        players[voter].act("vote", target=0)
    for client in [*outsiders, players[wolves[0]]]:
        pry(client)
    pages += web_pages(daemon, room, players[0])

    assert watchers[1].view["roles"] == {str(VICTIM): "villager"}
    assert any("votes against P0" in page for page in pages)
    ids = [room.match.id, *(client.welcome.player.id for client in clients)]
    texts = [*(client.frames for client in outsiders), pages, players[wolves[0]].frames]
    return [counted_from_zero([comparable(text, ids) for text in each]) for each in texts]


@pytest.mark.long
def test_villagers_watchers_and_the_web_get_the_same_whoever_the_wolves_are(
    start_daemon, stack, tmp_path
):
    *one, wolf = heard(start_daemon, stack, tmp_path / "a", wolves=(2, 3), seer=4, rounds=1)
    *other, other_wolf = heard(start_daemon, stack, tmp_path / "b", (5, 6), seer=2, rounds=3)
    assert wolf != other_wolf
    for ours, theirs in zip(one, other, strict=True):
        assert ours == theirs
