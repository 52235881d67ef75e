"""What the pages say of players, bots, choices and lists, and how they fit a phone."""

import json
import os
import re
import sys

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices
from tests.server.web.test_playing import against_client, begin, choose, sit, start
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import Daemon, listen
from tests.support.matches import FIVE_IN_A_ROW, finished_gomoku, greeted, place, start_match
from tests.support.village import Villager, stacked

pytestmark = pytest.mark.long


def test_the_resign_dialog_closes_with_the_match(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "connect4")
    press(page, "Resign")
    expect(page.get_by_role("dialog")).to_be_visible()
    client.do("resign")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("#verdict")).to_have_text("Browser won (Client resigned)")


def test_a_timer_stays_beside_the_chat_and_one_who_is_out_has_no_resign(
    start_daemon, visit, stack, tmp_path
):
    daemon = start_daemon(stacked(tmp_path, {0: "wolf"}) + listen("web"))
    wolf, *others = clients = [stack.enter_context(Villager(daemon, f"P{n}")) for n in range(4)]
    room = wolf.create_room("werewolf").room.id
    for other in others:
        other.join(room)
    page = sit(visit(f"{daemon.url}/rooms/{room}", **PHONE), "Victim")
    for client in clients:
        client.do("ready")
    wolf.wait_for(notices.Started)
    press(page, "Chat")
    expect(page.locator("#say")).to_be_in_viewport(ratio=1)
    expect(page.locator("#timers")).to_be_in_viewport(ratio=1)
    expect(page.locator("#resign")).to_be_visible()
    wolf.act("attack", target=4)
    wolf.hurry(0)
    expect(page.locator("#seats small").last).to_contain_text("out")
    expect(page.locator("#resign")).to_be_hidden()
    expect_accessible(page)


def test_one_whom_the_rules_put_out_has_no_clock(daemon, visit, stack):
    match, (first, *_) = start_match(stack, daemon, "teams", "A", "B", "C")
    page, running = visit(f"{daemon.url}/matches/{match}"), re.compile(r"\d:\d\d")
    expect(page.locator("#seats .clock")).to_have_text([running] * 3)
    first.act("expel", seat=2)
    expect(page.locator("#seats .clock")).to_have_text([running, running, ""])


def test_one_who_is_put_out_in_real_time_has_no_resign(daemon, visit, stack):
    first, second = clients = [greeted(stack, daemon, name) for name in "AB"]
    room = first.create_room("tag").room.id
    second.join(room)
    page = sit(visit(f"{daemon.url}/rooms/{room}"), "Caught")
    for client in clients:
        client.do("ready")
    expect(page.locator("#resign")).to_be_visible()
    first.act("catch", seat=2)
    expect(page.locator("#resign")).to_be_hidden()
    expect(page.locator("#seats small")).to_have_text(["guest", "guest", re.compile("^out")])


PLUGIN = """
from dataclasses import replace
from gameserver.codecs.stdio.plugin import PROTOCOL as STDIO

PROTOCOL = replace(STDIO, name="homemade")
"""


def test_the_engine_of_a_plugin_is_called_a_bot(tmp_path, visit, stack):
    (tmp_path / "homemade.py").write_text(PLUGIN)
    (info := tmp_path / "homemade-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: homemade\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gameserver.codecs]\nhomemade = homemade:PROTOCOL\n")
    command = json.dumps([sys.executable, "-Pm", "gameserver", "searcher", "--stdio"])
    opponent = f'name = "Own"\nprotocol = "homemade"\nsandbox = false\ncommand = {command}\n'
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    config, env = f"[[opponent]]\n{opponent}{listen('web')}", os.environ | {"PYTHONPATH": path}
    daemon = stack.enter_context(Daemon(tmp_path / "daemon", config, env=env))
    page = choose(visit(f"{daemon.url}/play"), "gomoku", "Ada")
    page.locator("#level").select_option("Own")
    expect(begin(page, "Play a bot").locator("#seats small").last).to_have_text("bot · white")


def test_a_bot_is_called_a_bot_and_has_levels_only_where_they_differ(daemon, visit):
    page = choose(visit(f"{daemon.url}/play"), "whist")
    expect(page.locator("#level option")).to_have_text(["Bot that plays at random"])
    choose(page, "connect4", "Ada")
    expect(page.locator("#level option")).to_have_text(["Easy bot", "Normal bot", "Hard bot"])
    begin(page, "Play a bot")
    expect(page.locator("#seats small")).to_have_text([re.compile("guest"), re.compile("^bot")])
    expect(page.locator("#seats small").last).not_to_contain_text("guest")


def test_two_guests_of_one_name_are_told_apart(daemon, visit, stack):
    client = greeted(stack, daemon, "Sam")
    page = sit(visit(f"{daemon.url}/rooms/{client.create_room('connect4').room.id}"), "Sam")
    client.do("ready")
    client.wait_for(notices.Started)
    page.reload()
    expect(page.locator("#seats bdi")).to_have_text(["Sam", "Sam (2)"])
    client.do("resign")
    expect(page.locator("#verdict")).to_have_text("Sam (2) won (Sam resigned)")


def test_a_choice_in_the_waiting_room_is_told_to_everyone(daemon, visit):
    host = start(visit, daemon, "maze", "Host", "Create a room")
    guest = visit(host.url)
    expect(guest.locator("#members bdi")).to_have_text(["Host"])
    host.get_by_text("Actions").click()
    host.get_by_label("Number").fill("2")
    press(host, "Choose map")
    for page in host, guest:
        expect(page.locator("#toast")).to_have_text("Host: Choose map 2")


def test_taking_a_seat_on_a_phone_brings_the_board_into_view(daemon, visit, stack):
    _, (host,) = start_match(stack, daemon, "field", "Host")
    page = visit(f"{daemon.url}/rooms/{host.look().room.id}", **PHONE)
    page.locator("#sit [name=name]").fill("Late")
    page.locator("#sit").evaluate("form => form.scrollIntoView()")
    press(page, "Take a seat")
    expect(page.locator(".playable")).to_be_in_viewport(ratio=1)


def test_with_large_text_every_link_of_the_navigation_is_in_view(daemon, visit):
    page = visit(daemon.url, **PHONE)
    page.evaluate("document.documentElement.style.fontSize = '24px'")
    for link in page.get_by_role("navigation", name="Site").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)


def test_after_choosing_a_speed_the_arrows_step_through_the_replay(daemon, visit, stack):
    page = visit(f"{daemon.url}/matches/{finished_gomoku(stack, daemon, 'Ada', 'Bo')}")
    expect(page.locator("#counter")).to_have_text("9 / 9")
    page.get_by_label("Speed").click()
    for key in "ArrowDown", "Enter":  # in the list that the click has opened
        page.keyboard.press(key)
    expect(page.get_by_label("Speed")).to_have_value("2")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#counter")).to_have_text("8 / 9")
    page.get_by_label("Speed").press("ArrowDown")  # one who came by Tab still chooses by the arrows
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("Speed")).to_have_value("16")


def test_the_list_begins_with_the_last_to_end_and_a_new_page_with_its_top(daemon, visit, stack):
    _, long = start_match(stack, daemon, "gomoku", "Paged long", "Loser")
    for n in range(24):
        _, (winner, loser) = start_match(stack, daemon, "gomoku", f"Paged {n}", "Loser")
        loser.do("leave")
        winner.do("leave")
    place(long, FIVE_IN_A_ROW)
    page = visit(f"{daemon.url}/matches?player=Paged", **PHONE)
    winners = page.locator("#matches .winner")
    expect(winners.first).to_have_text("Paged long")
    for first, focused in ("Paged 12", "#older"), ("Paged 0", "#newer"):
        page.locator("#older").press("Enter")
        expect(winners.first).to_have_text(first)
        expect(winners.first).to_be_in_viewport()
        expect(page.locator(focused)).to_be_focused()
