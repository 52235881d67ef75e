import json
import re
from contextlib import closing
from http.client import HTTPConnection

import pytest

from gameserver.framework.rules.outcome import Reason
from tests.support.daemon import eventually
from tests.support.matches import finished_gomoku, place, request, start_match
from tests.support.needs import ROOT


def ids(daemon, query):
    return [match["id"] for match in daemon.get(f"/api/matches?{query}")["matches"]]


def test_matches_are_paged_newest_first_and_filtered(daemon, stack):
    over = [finished_gomoku(stack, daemon, f"Pager {n}", "100%") for n in range(3)][::-1]
    running, _ = start_match(stack, daemon, "connect4", "Pager 3", "Other")
    assert ids(daemon, "player=pAGER") == [running, *over]
    assert ids(daemon, "player=pager&over=true&limit=2") == over[:2]
    assert ids(daemon, f"player=pager&before={over[1]}") == over[2:]
    assert ids(daemon, "player=pager&game=connect4") == [running]
    assert ids(daemon, "player=%25") == over
    match = daemon.get(f"/api/matches/{over[0]}")
    assert (match["status"], match["winner"], match["reason"]) == ("finished", "Pager 2", "win")
    assert match["actions"][1] == {"seat": 1, "action": "place", "args": {"x": 0, "y": 1}}


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/matches?limit=0", 400, "limit"),
        ("/api/matches?limit=1001", 400, "limit"),
        ("/api/matches?before=%27", 400, "before"),
        ("/api/matches?over=perhaps", 400, "over"),
        ("/api/matches/%00", 404, "no such match"),
        ("/api/matches/nothing/replay", 404, "no such match"),
        ("/api/matches/file-0/replay", 404, "Open the file again"),
        ("/api/matches/{id}/replay?since=-1", 400, "since"),
        ("/api/matches/{id}/frames?count=101", 400, "count"),
        ("/api/matches/{id}/frames?start=10", 404, "no such step"),
        ("/api/matches/{id}/frames?seat=2", 404, "no such seat"),
        ("/api/matches/{id}/pdf", 404, "no such page"),
        ("/api/files", 405, "POST"),
        ("/api/nothing", 404, "no such page"),
    ],
)
def test_a_bad_request_is_told_why(daemon, stack, path, status, cause):
    match = finished_gomoku(stack, daemon, "A", "B") if "{id}" in path else None
    answer, body = daemon.fetch(path.format(id=match))
    assert answer == status
    assert cause in json.loads(body)["error"]


@pytest.mark.parametrize(
    "path", ["/nothing", "/matches/nothing", "/rooms/x", "/static/..%2fpages.py", "/static/.."]
)
def test_a_missing_page_is_404(daemon, path):
    assert daemon.fetch(path)[0] == 404


def test_pages_carry_a_strict_policy(daemon, stack):
    match = finished_gomoku(stack, daemon, "A", "B")
    for path in "/", "/play", "/rooms/1", f"/matches/{match}", f"/api/matches/{match}/svg", "/no":
        policy = request(daemon.url + path)[1]["Content-Security-Policy"]
        assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert not re.search(r"unsafe|\*|http", policy)


@pytest.mark.parametrize("path", ["/api/files", "/api/bots"])
def test_another_site_cannot_post(daemon, path):
    assert request(daemon.url + path, b"{}", Origin="http://elsewhere.invalid")[0] == 403
    assert request(daemon.url + path, b"{}", Origin=daemon.url)[0] in (400, 422)


def test_an_unlisted_match_has_a_url_but_gives_away_neither_room_nor_key(daemon, stack):
    match, clients = start_match(stack, daemon, "gomoku", "Hermit", "Recluse", listed=False)
    place(clients, [(7, 7)])
    assert ids(daemon, "player=Hermit") == []
    assert b"Hermit" not in daemon.fetch("/api/rooms")[1]
    assert daemon.fetch(f"/matches/{match}")[0] == 200
    replay = daemon.get(f"/api/matches/{match}/replay")
    assert (replay["live"], replay["room"], replay["step_count"]) == (True, None, 2)
    assert clients[0].look().key.encode() not in daemon.fetch(f"/api/matches/{match}/jsonl")[1]


def test_nothing_secret_leaves_a_running_match(daemon, stack):
    match, clients = start_match(stack, daemon, "dice", "A", "B", "C")
    clients[0].act("roll", wish=5)
    dealt = str(clients[0].look().view["mine"][0])
    base = f"/api/matches/{match}"
    parts = "", "/replay", "/frames?count=9", "/frames?seat=0", "/jsonl", "/xml", "/svg"

    def everything():
        return "".join(daemon.fetch(base + part)[1].decode() for part in parts)

    secrets = dealt, "wish", "roll 5", '"seed"'
    assert [secret for secret in secrets if secret in everything()] == []
    clients[1].act("fold", loudly=True)
    clients[2].act("fold", loudly=True)
    assert all(secret in everything() for secret in secrets)


def test_a_running_real_time_match_grows_step_by_step(daemon, stack):
    match, (racer,) = start_match(stack, daemon, "coin_race", "Solo")
    base = f"/api/matches/{match}"
    assert daemon.get(f"{base}/replay")["step_count"] == 1
    racer.act("move", x=1, y=1, fx=0, fy=0)
    eventually(lambda: daemon.get(f"{base}/replay?since=1")["steps"])
    before, after = daemon.get(f"{base}/frames?count=2")["frames"]
    assert [any(s.get("fill") == 0 for s in f["drawing"]["shapes"]) for f in (before, after)] == [
        False,
        True,
    ]


def test_a_file_may_be_posted_whole_or_in_pieces(daemon, stack):
    saved = daemon.fetch(f"/api/matches/{finished_gomoku(stack, daemon, 'A', 'B')}/jsonl")[1]

    def post(query, body):
        status, _, answer = request(f"{daemon.url}/api/files?{query}", body)
        return status, json.loads(answer)

    upload = post("more=true", saved[:100])[1]["upload"]
    for status, answer in post("", saved), post(f"upload={upload}", saved[100:]):
        assert status == 201
        assert daemon.get(f"/api/matches/{answer['id']}/replay")["verdict"] == "A won"
    assert post(f"upload={upload}", b"")[0] == 404
    assert "Line 1 is cut short" in post("", saved[:100])[1]["error"]


def test_one_connection_carries_many_large_pieces(daemon):
    with closing(HTTPConnection(*daemon["web"], timeout=60)) as connection:
        upload = ""
        for _ in range(40):
            connection.request("POST", f"/api/files?more=true&upload={upload}", b" " * 2**17)
            upload = json.load(connection.getresponse())["upload"]
        connection.request("POST", f"/api/files?upload={upload}", b"")
        assert json.load(connection.getresponse()) == {"error": "The file is empty."}


def test_the_manual_lists_every_reason():
    manual = (ROOT / "docs" / "web-api.md").read_text().partition("## Reasons")[2]
    assert set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)) == set(Reason)
