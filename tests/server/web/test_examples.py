"""What the examples tell a player through the pages, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native.client import Refused
from tests.server.web.test_playing import against_client, choose, sit
from tests.support.browser import PHONE, press
from tests.support.daemon import Daemon, eventually, listen
from tests.support.matches import greeted, start_match
from tests.support.plugins import EXAMPLES

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    names = "arena", "holdem", "light_cycles", "werewolf", "whist"
    args = [part for name in names for part in ("--game", EXAMPLES / f"{name}.py")]
    with Daemon(tmp_path_factory.mktemp("examples"), listen("web", countdown=3), args) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def test_werewolf_is_offered_no_clocks(daemon, visit, stack):
    page = choose(visit(f"{daemon.url}/play"), "holdem")
    expect(page.locator("#time")).to_be_visible()
    expect(choose(page, "werewolf").locator("#time")).to_be_hidden()
    room = greeted(stack, daemon, "Host").create_room("werewolf").room.id
    page.goto(f"{daemon.url}/rooms/{room}")
    expect(page.locator("#room-name")).not_to_be_empty()
    expect(page.locator("#room-terms")).not_to_contain_text("a move")


def test_the_arena_has_standings_the_time_left_and_a_stop_button(daemon, visit, stack):
    client = greeted(stack, daemon, "Client")
    page = visit(f"{daemon.url}/rooms/{client.create_room('arena').room.id}", **PHONE)
    page.locator("#sit [name=name]").fill("Browser")
    press(page, "Take a seat")
    press(page, "Start")
    expect(page.locator("#board")).to_contain_text(re.compile(r"Standings.*\d\. Browser"))
    for _ in "at the start", "in a scene":
        expect(page.locator("#timers")).to_contain_text(re.compile(r"Time left 9:\d\d"))
        page.reload()
    for button, dx in ("ArrowLeft", -1), ("Stop", 0):
        press(page, button)
        eventually(lambda dx=dx: client.look().view["players"]["1"]["dx"] == dx)


def test_light_cycles_have_a_board_during_the_countdown(daemon, visit, stack):
    client = greeted(stack, daemon, "Client")
    page = sit(visit(f"{daemon.url}/rooms/{client.create_room('light_cycles').room.id}"), "Rider")
    client.do("ready")
    expect(page.locator(".stage:has(#countdown:not(:empty)) #board")).to_be_visible()
    expect(page.locator("#verdict")).to_have_text("The match is about to start")


def test_whist_says_whose_tricks_are_whose(daemon, visit, stack):
    match, _ = start_match(stack, daemon, "whist", "Ada", "Bo", "Cy")
    expect(visit(f"{daemon.url}/matches/{match}").locator("#board")).to_contain_text("Bo0 won")


def test_both_players_see_the_map_that_is_chosen(daemon, visit, stack):
    host = greeted(stack, daemon, "Host")
    page = sit(visit(f"{daemon.url}/rooms/{host.create_room('maze').room.id}"), "Runner")
    expect(page.locator("#board")).to_contain_text("Map 0")
    host.act("choose_map", number=2)
    expect(page.locator("#board")).to_contain_text("Map 2")
    assert host.look().view["map"] == 2


def test_a_refused_step_in_paper_soccer_names_its_direction(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "paper_soccer")
    client.act("step", direction=0)
    page.locator(".playable").get_by_role("button", name="right", exact=True).click()
    eventually(lambda: client.look().on_turn == (0,))
    with pytest.raises(Refused):
        client.act("step", direction=6)
    refusal = "Refused: step (direction 6): That edge has been used."
    expect(page.locator("#moves")).to_contain_text(refusal)
