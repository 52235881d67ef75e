"""What the pages and the operator's list say of suspended matches."""

import json

import pytest
from playwright.sync_api import expect

from gameserver.protocol import Request, commands
from gameserver.server.web import admin
from tests.framework.lobby.test_deploys import SLOW
from tests.server.web.test_playing import begin, choose, sit
from tests.support.browser import expect_accessible
from tests.support.games import Adding
from tests.support.rig import Rig
from tests.support.suspensions import MENDED, deploy, tally_daemon

WHY = "a rule has failed"


@pytest.mark.long
def test_the_pages_say_why_and_the_room_goes_on_by_itself(visit, tmp_path, stack):
    daemon, relay = stack.enter_context(tally_daemon(tmp_path))
    ada = begin(choose(visit(f"{relay.url}/play"), "tally", "Ada"), "Create a room")
    bo = sit(visit(ada.url), "Bo")
    ada.get_by_role("button", name="Ready").click()
    ada.locator("#forms select").select_option(label="9")
    ada.locator("#forms button").click()
    for page in ada, bo:
        expect(page.locator("#notice")).to_contain_text(WHY)
    expect(bo.locator("#status")).to_have_text("suspended")

    bo.goto(f"{relay.url}/games")
    expect(bo.locator("#rooms .card")).to_contain_text(WHY)
    bo.locator("#rooms .card").click()
    expect(bo.locator("#suspension")).to_contain_text(WHY)
    expect_accessible(bo)
    bo.get_by_role("link", name="See the moves so far").click()
    expect(bo.locator("#verdict")).to_contain_text(WHY)
    expect(bo.locator("#moves .failed")).to_contain_text("the rules failed")

    deploy(daemon, relay, MENDED)
    expect(ada.locator("#forms button")).to_be_enabled()
    expect(bo.locator("#status")).to_have_text("live")


def test_the_operators_list_is_bounded_and_counts_the_rest(monkeypatch, tmp_path):
    rig = Rig(games=[Adding])
    for name in "ABC":
        opening = commands.OpenRoom(rig.venue("adding"), "", True, {}, SLOW)
        rig.player(name, secret=name).ok(opening)
    rig = rig.restarted([])
    monkeypatch.setattr(admin, "SUSPENDED_LISTED", 2)
    monkeypatch.setattr(rig.core, "data", tmp_path)
    admin.create_secret(tmp_path)
    headers = {"authorization": f"Bearer {admin.read_secret(tmp_path)}"}
    request = Request("GET", "/admin/rooms", {}, headers, b"")
    found = {}

    async def ask():
        found.update(json.loads((await admin.respond(rig, request)).body))

    rig.run(ask())
    assert [(each["players"], each["reason"]) for each in found["suspended"]] == [
        ([name], "the server does not have its game") for name in "AB"
    ]
    assert (found["rooms"], found["more_suspended"]) == ([], 1)
