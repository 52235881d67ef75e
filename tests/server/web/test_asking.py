"""Questions, events, a player's own undo and the waiting room, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.server.web.test_playing import start
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import Daemon, listen
from tests.support.matches import HOSTILE
from tests.support.needs import ROOT


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    games = [f"--game={ROOT}/tests/support/bazaar.py"]
    with Daemon(tmp_path_factory.mktemp("asking"), listen("web"), games) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def offer(page, note):
    press(page, "Trade")
    expect(page.locator("#asking-text")).to_have_text("What do you offer?")
    expect(page.locator("#answers")).to_be_in_viewport(ratio=1)
    expect(page.locator("#forms button").first).to_be_disabled()
    page.locator("#asking").get_by_label("Wood").fill("3")
    page.locator("#asking").get_by_label("Note").fill(note)
    press(page, "Answer")


@pytest.mark.long
def test_from_a_drawn_waiting_room_through_an_undo_and_questions_and_back(daemon, visit):
    ada = start(visit, daemon, "bazaar", "Ada", "Create a room")
    press(ada, "Sell fish")
    bo = visit(ada.url, **PHONE)
    expect(bo.locator("#board")).to_contain_text("Ada sells fish")
    bo.locator("#sit [name=name]").fill("Bo")
    press(bo, "Take a seat")
    for page in ada, bo:
        press(page, "Ready")

    expect(ada.locator("#forms button")).to_have_text(["Chop", "Trade"])
    press(ada, "Chop")
    expect(bo.locator("#moves").get_by_text("Timber!")).to_have_count(1)
    expect(bo.locator("#undo")).to_be_hidden()
    press(ada, "Undo")
    for page in ada, bo:
        expect(page.locator("#moves li")).to_have_count(0)

    offer(ada, HOSTILE)
    expect(bo.locator("#asking-text")).to_have_text("Trade with Ada?")
    expect(ada.locator("#asking")).to_be_hidden()
    bo.reload()
    expect(bo.locator("#answers button")).to_have_text(["No", "Yes"])
    expect(bo.locator("#answers")).to_be_in_viewport(ratio=1)
    expect_accessible(bo)
    press(bo, "Yes")
    expect(bo.locator("#asking")).to_be_hidden()
    bo.reload()
    said = ["trade", "answer", f"Ada offers {HOSTILE}", "answer", "You got 3 wood"]
    expect(bo.locator("#moves li")).to_contain_text(said)
    expect(bo.locator("#moves").get_by_text("Ada offers")).to_have_count(1)
    expect(ada.locator("#moves li")).to_contain_text(said[:-1])
    expect(ada.locator("#moves")).not_to_contain_text("You got")

    offer(bo, "more")
    press(ada, "Shake hands")
    expect(ada.locator("#moves")).to_contain_text("You got 3 wood")
    expect(ada.get_by_role("button", name="Trade")).to_be_enabled()
    press(ada, "Resign")
    ada.locator("#yes").click()
    press(bo, "Show the waiting room")
    press(bo, "Sell fish")
    expect(bo.locator("#board")).to_contain_text("Bo sells fish")
