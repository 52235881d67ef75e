"""The QR code of a room's address, and what a game tells of its seats."""

import json

import pytest

from gameserver.codecs.native import notices, requests
from tests.support.daemon import Daemon, listen
from tests.support.matches import greeted, request
from tests.support.needs import ROOT
from tests.support.qr import read_rows

GAMES = [str(ROOT / each) for each in ("tests/server/web/partners.py", "examples/werewolf.py")]


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    proxied = listen("web", trusted_proxies=["127.0.0.1"])
    config = f"games = {json.dumps(GAMES)}\n{listen('web', hosts=['games.test'])}{proxied}"
    with Daemon(tmp_path_factory.mktemp("party"), config) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def ask_for_qr(url, headers=None, **wish):
    headers = {"Origin": url} if headers is None else headers
    status, _, body = request(f"{url}/api/qr", json.dumps(wish).encode(), **headers)
    return status, json.loads(body)


def test_a_qr_code_holds_the_address_by_which_the_page_came(daemon):
    named = {"Host": "games.test", "Origin": "http://games.test"}
    assert read_rows(ask_for_qr(daemon.url, named, code="KQXT")[1]["rows"]) == [
        "http://games.test/join#KQXT"
    ]
    proxied = {"X-Forwarded-Host": "far.test", "Origin": "https://far.test"}
    url = "http://{}:{}".format(*daemon["web-2"])
    _, answer = ask_for_qr(url, proxied, code="KQXTBB", prefix="/games/")
    assert (
        read_rows(answer["rows"]) == [answer["address"]] == ["https://far.test/games/join#KQXTBB"]
    )


@pytest.mark.parametrize(
    ("headers", "wish", "status"),
    [
        (None, {"code": "HELLO"}, 400),
        (None, {"code": "KQXT\n"}, 400),
        (None, {"code": "KQXTKQXT"}, 400),
        (None, {"code": "KQXT", "prefix": "@other.test/"}, 400),
        (None, {"code": "KQXT", "prefix": "/any text?/"}, 400),
        (None, {"code": "KQXT", "prefix": "/a" * 50 + "/"}, 400),
        ({}, {"code": "KQXT"}, 400),
        ({"Origin": "https://other.test"}, {"code": "KQXT"}, 403),
        ({"Origin": "http://other.test", "Host": "other.test"}, {"code": "KQXT"}, 403),
    ],
)
def test_no_other_text_becomes_a_qr_code(daemon, headers, wish, status):
    assert ask_for_qr(daemon.url, headers, **wish)[0] == status


def test_an_origin_carries_no_text_of_its_own(daemon):
    for origin in f"{daemon.url}/any text", daemon.url.replace("//", "//any-text@"):
        assert ask_for_qr(daemon.url, {"Origin": origin}, code="KQXT")[0] in (400, 403)


def test_a_qr_code_is_the_same_whether_or_not_its_room_is_there(daemon, stack):
    host = greeted(stack, daemon, "Host")
    code = host.ask(requests.CreateRoom(game="gomoku", code=True), notices.SceneShown).scene.code
    before = ask_for_qr(daemon.url, code=code)
    host.do("leave")
    assert before[0] == 200
    assert ask_for_qr(daemon.url, code=code) == before


def test_partners_are_told_only_where_the_seats_decide_them(daemon):
    assert daemon.get("/api/games/partners/seating?players=4")["teams"] == [[0, 2], [1, 3]]
    assert daemon.get("/api/games/werewolf/seating?players=7")["teams"] == []
    asked = "partners/seating?players=5", "none/seating?players=4", "partners/seating"
    assert [daemon.fetch(f"/api/games/{each}")[0] for each in asked] == [404, 404, 400]
