"""A game in which nobody is ever on turn is playable in Chromium."""

from playwright.sync_api import expect

from gameserver.codecs.native import notices
from tests.server.web.test_playing import sit
from tests.support.daemon import listen
from tests.support.village import Villager, stacked


def test_a_wolf_attacks_by_night_and_votes_by_day(start_daemon, visit, stack, tmp_path):
    daemon = start_daemon(stacked(tmp_path, {4: "wolf"}) + listen("web"))
    host, *guests = clients = [stack.enter_context(Villager(daemon, f"P{n}")) for n in range(4)]
    room = host.create_room("werewolf").room.id
    for guest in guests:
        guest.join(room)
    page = sit(visit(f"{daemon.url}/rooms/{room}"), "Wolf")
    for client in clients:
        client.do("ready")
    host.wait_for(notices.Started)
    page.locator(".playable").get_by_role("button", name="Attack P3").click()
    expect(page.get_by_role("img", name="Wolf has chosen P3")).to_be_attached()
    host.hurry(0)
    page.locator(".playable").get_by_role("button", name="Vote against P1").click()
    expect(page.locator("#moves")).to_contain_text("votes against P1")
    assert host.look().view["alive"] == [0, 1, 2, 4]
