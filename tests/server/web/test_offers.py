"""Each offer shows its sender what became of it, and can be answered on a phone."""

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from tests.server.web.test_playing import IDENTITY, click_on_turn, start
from tests.server.web.test_time_passing import asleep, gomoku
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import Daemon, eventually, listen
from tests.support.link import Link
from tests.support.matches import greeted
from tests.support.moved_clocks import let_pass, with_movable_clocks

pytestmark = pytest.mark.long

ACCEPTED = "Your offer of a rematch was accepted."
RUN_OUT = "Your offer of a rematch has run out."


@pytest.fixture
def daemon(tmp_path):
    with with_movable_clocks(Daemon(tmp_path, listen("web", countdown=2))) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


@pytest.fixture
def link(daemon, stack):
    return stack.enter_context(Link(daemon["web"]))


def expect_news(page, words):
    expect(page.locator("#news")).to_have_text(words)
    expect(page.locator("#news")).to_be_in_viewport(ratio=0.99)


def expect_offer(page, words):
    expect(page.locator("#asked")).to_have_text(words)
    expect(page.locator(".question")).to_be_in_viewport(ratio=0.99)


def resign(page):
    press(page, "Resign")
    page.get_by_role("dialog").get_by_role("button", name="Resign").click()


def test_a_rematch_is_answered_from_the_finished_match_and_from_its_own_address(daemon, visit):
    ada, bo = (
        start(visit, daemon, "gomoku", it, "Find an opponent", **PHONE) for it in ("Ada", "Bo")
    )
    resign(bo)
    press(ada, "Rematch")
    expect_news(ada, "You have offered a rematch. Waiting for Bo…")
    expect_offer(bo, "Ada offers a rematch of Gomoku.")
    for page in ada, bo:
        expect_accessible(page)
    press(bo, "Decline")
    expect_news(ada, "Bo has declined the rematch.")
    press(bo, "Rematch")  # one may change one's mind
    expect_news(ada, ACCEPTED)
    expect(bo.locator("#news")).to_be_empty()

    for answer, news in ("Accept", ACCEPTED), ("Decline", "Bo has declined the rematch."):
        resign(bo)
        expect(ada.locator("#news")).to_be_empty()
        bo.goto(f"{daemon.url}/games")
        eventually(lambda: bo.evaluate(f"!{IDENTITY}.secret"), 30)
        press(ada, "Rematch")
        expect_news(ada, "You have offered a rematch. Waiting for Bo…")
        bo.goto(ada.url)
        expect_offer(bo, "Ada offers a rematch of Gomoku.")
        expect_accessible(bo)
        press(bo, answer)
        expect_news(ada, news)
    expect(bo.locator("#toast")).to_have_text("You have declined the rematch.")
    ada.reload()
    expect_news(ada, "Bo has declined the rematch.")


def test_a_rematch_that_cannot_arrive_or_has_run_out_says_so(daemon, link, stack, visit):
    def after_a_match():
        client = greeted(stack, daemon, "Client")
        client.quick_match("gomoku")
        page = start(visit, link, "gomoku", "Ada", "Find an opponent", **PHONE)
        client.wait_for(notices.Started)
        client.do("resign")
        return page, client

    page, client = after_a_match()
    client.close()
    press(page, "Rematch")
    expect_news(page, "Client has gone, so your offer of a rematch cannot arrive.")
    press(page, "Leave")

    page, client = after_a_match()
    press(page, "Rematch")
    expect_news(page, "You have offered a rematch. Waiting for Client…")
    with asleep(page, 1000):
        link.hold()
        link.cut()
        eventually(lambda: not daemon.get("/api/rooms")["rooms"][0]["members"][0]["present"])
        let_pass(daemon, 1000)
        link.is_open.set()
    expect_news(page, RUN_OUT)


def test_an_offer_that_came_while_a_phone_slept_is_shown(daemon, link, stack, visit):
    client = greeted(stack, daemon, "Client")
    client.quick_match("gomoku")
    page = start(visit, link, "gomoku", "Ada", "Find an opponent", **PHONE)
    match = client.wait_for(notices.Started).room.match.id
    expect(page.locator("#status")).to_have_text("live")
    with asleep(page, 30):
        link.hold()
        link.cut()
        eventually(lambda: not client.look().room.members[1].present)
        client.do("resign")
        client.ask(requests.Rematch(match=match), notices.SceneShown)
        link.is_open.set()
    expect_offer(page, "Client offers a rematch of Gomoku.")
    press(page, "Accept")
    client.wait_for(notices.Started)


def test_being_ready_again_is_an_offer_and_its_countdown_clears_the_board(
    daemon, link, stack, visit
):
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, link.url, client, per_move=600)
    page.set_viewport_size(PHONE["viewport"])
    client.do("resign")
    press(page, "Rematch")
    expect_news(page, "You have offered a rematch. Waiting for Client…")
    link.cut()
    expect_news(page, RUN_OUT)
    press(page, "Rematch")
    expect(page.locator("#ready")).to_be_disabled()
    client.do("ready")
    shown = "countdown.textContent && [board.checkVisibility(), verdict.textContent]"
    assert eventually(lambda: page.evaluate(shown)) == [False, ""]
    expect(page.locator("#status")).to_have_text("live")
    expect_news(page, ACCEPTED)

    client.do("resign")
    client.do("ready")
    expect_offer(page, "Client offers a rematch.")
    expect(page.locator("#news")).to_be_empty()
    page.reload()
    press(page, "Accept")
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#news")).to_be_empty()
    client.do("resign")
    press(page, "Rematch")
    expect(page.locator("#ready")).to_be_disabled()
    newcomer = visit(page.url)
    client.do("leave")
    expect_news(page, "Client has declined the rematch, and left.")
    newcomer.locator("#sit [name=name]").fill("Cy")
    press(newcomer, "Take a seat")
    expect(page.locator("#news")).to_contain_text("Waiting for Cy…")
    expect(newcomer.locator("#ready")).to_have_text("Ready")


def test_a_player_declines_another_match_by_leaving(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, daemon.url, client, per_move=600)
    client.do("resign")
    client.do("ready")
    expect_offer(page, "Client offers a rematch.")
    expect_accessible(page)
    press(page, "Decline and leave")
    eventually(lambda: len(client.look().room.members) == 1)


def test_an_undo_stands_and_is_answered_even_while_its_sender_is_away(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, daemon.url, client, per_move=86_400)
    page.set_viewport_size(PHONE["viewport"])
    address = page.url
    for is_away in False, True:
        click_on_turn(page, "column 1, row 1", 1)
        expect(page.locator("#news")).to_be_empty()
        for agree, result in (False, "Your move stands."), (True, "Your move is taken back."):
            press(page, "Take back")
            expect_news(page, "You have asked to take back your move. Waiting for an answer…")
            if is_away:
                page.goto("about:blank")
                eventually(lambda: not client.look().room.members[1].present)
            client.ask(requests.AnswerUndo(agree=agree), notices.Ok)
            if is_away:
                page.goto(address)
            expect(page.locator("#news")).to_contain_text(result)
    expect_accessible(page)
