"""Every page, and every game in play, passes axe-core and fits a phone and a desktop.

A tournament's pages and the page of `gameserver dev` are checked in their own tests.
"""

import json
import re

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from tests.server.web.test_playing import PASSWORD, submit
from tests.support.browser import expect_accessible_on_any_screen, press
from tests.support.daemon import Daemon
from tests.support.matches import FIVE_IN_A_ROW, config_with, greeted, place, request
from tests.support.plugins import EXAMPLES

pytestmark = pytest.mark.long

EXAMPLE_SEATS = {
    "arena": 2,
    "connect4": 2,
    "hanabi": 3,
    "harbour": 2,
    "holdem": 3,
    "light_cycles": 2,
    "rps": 2,
    "werewolf": 5,
    "whist": 3,
}
SEATS = EXAMPLE_SEATS | {"chess": 2, "gomoku": 2, "maze": 2, "paper_soccer": 2}
CHESS = f"""
import sys

sys.path.append({str(EXAMPLES / "chess")!r})

from gameserver_chess import Chess as Installed

class Chess(Installed): ...
"""


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "own_chess.py").write_text(CHESS)
    files = [f"examples/{name.replace('rps', 'rock_paper_scissors')}.py" for name in EXAMPLE_SEATS]
    with Daemon(folder, config_with(*files, folder / "own_chess.py")) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def test_the_pages_around_the_games(daemon, visit, stack):
    ada, bo = clients = [stack.enter_context(NativeClient(daemon.url)) for _ in range(2)]
    for client, name in (ada, "Ada"), (bo, "Bo"):
        client.hello(name, password=PASSWORD, create=True)
        client.quick_match("gomoku")
    match = ada.wait_for(notices.Started).room.match.id
    place(clients, FIVE_IN_A_ROW)
    ada.create_room("werewolf", play=False, code=True)
    bo.create_room("whist")
    file = request(f"{daemon.url}/api/matches/{match}/jsonl")[2]
    opened = json.loads(request(f"{daemon.url}/api/files", file)[2])["id"]
    page = visit(f"{daemon.url}/login")
    expect_accessible_on_any_screen(page)
    submit(page, "Log in", name="Ada", password=PASSWORD)
    page.wait_for_url("**/play")

    for path, content in {
        "": "#matches tr",
        "play": "#level",
        "games": "#rooms .card",
        "player?name=Ada": "#matches tr",
        "leaderboard/gomoku": "tbody tr",
        "matches?player=nobody": "#no-matches",
        f"matches/{match}": "#board circle",
        f"matches/{opened}": "#board circle",
        "rooms/9999": "#gone",
        "nowhere": "h1",
    }.items():
        page.goto(f"{daemon.url}/{path}")
        expect(page.locator(content).first).to_be_visible()
        expect_accessible_on_any_screen(page)


@pytest.mark.parametrize("game", SEATS)
def test_a_game_in_play(daemon, visit, stack, game):
    host, *others = clients = [greeted(stack, daemon, f"Player {n}") for n in range(1, SEATS[game])]
    room = host.create_room(game).room
    for other in others:
        other.join(room.id)
    page = visit(f"{daemon.url}/rooms/{room.id}")
    page.locator("#sit [name=name]").fill("Browser")
    press(page, "Take a seat")
    if room.policy == "open":
        press(page, "Start")
    else:
        press(page, "Ready")
        for client in clients:
            client.do("ready")
    expect(page.locator("#status")).to_have_text(re.compile("live|finished"))  # riders soon crash
    expect(page.locator("#board[aria-busy=false]:visible, #view:visible")).to_be_visible()
    expect_accessible_on_any_screen(page)


def test_a_game_that_can_only_be_watched(daemon, visit, stack):
    host = greeted(stack, daemon, "Racer")
    room = host.create_room("coin_race").room
    host.do("start" if room.policy == "open" else "ready")
    page = visit(f"{daemon.url}/rooms/{room.id}")
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#board")).to_be_visible()
    expect_accessible_on_any_screen(page)
    assert {each["name"] for each in daemon.get("/api/games")["games"]} == {*SEATS, "coin_race"}
