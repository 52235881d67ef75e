"""A cut network, a tab that sleeps, and a login or an invitation that runs out."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from tests.server.web.test_playing import PASSWORD, begin, choose, click_on_turn, sit, start, submit
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import Daemon, eventually, listen
from tests.support.link import Link
from tests.support.matches import greeted, start_match
from tests.support.moved_clocks import let_pass, with_movable_clocks

pytestmark = pytest.mark.long

LOST = "The connection was lost. Trying again…"
# A device's sleep moves the calendar, and not `performance.now`.
SLEEP = "(ms) => { const now = Date.now; Date.now = () => now() + ms; }"


@pytest.fixture
def daemon(tmp_path):
    with with_movable_clocks(Daemon(tmp_path, listen("web", invitation_time=100))) as daemon:
        yield daemon
    assert "Traceback" not in daemon.log


@pytest.fixture
def link(daemon, stack):
    return stack.enter_context(Link(daemon["web"]))


@contextmanager
def asleep(page, seconds):
    """No script runs. Chromium freezes only a hidden page, and Playwright never hides one."""
    cdp, pauses = page.context.new_cdp_session(page), []
    cdp.on("Debugger.paused", lambda event: pauses.append(event))
    cdp.send("Debugger.enable")
    cdp.send("Debugger.pause")
    eventually(lambda: cdp.send("Runtime.getIsolateId") and pauses)
    yield
    cdp.send("Debugger.disable")
    page.evaluate(SLEEP, seconds * 1000)


def gomoku(visit, url, client, per_move, name="Browser", context=None):
    """The client has moved, and the page is on turn."""
    wish = requests.CreateRoom(game="gomoku", time_control=requests.Times(per_move=per_move))
    room = client.ask(wish, notices.SceneShown).scene.room
    page = sit(visit(f"{url}/rooms/{room.id}", context), name)
    client.do("ready")
    client.wait_for(notices.Started)
    client.act("place", x=0, y=0)
    expect(page.locator("#moves .acted")).to_have_count(1)
    return page


def test_a_watcher_is_told_of_a_silent_network_and_sees_no_false_clock(daemon, link, stack, visit):
    match, (first, _) = start_match(stack, daemon, "gomoku", "Ada", "Bo")
    page = visit(f"{link.url}/matches/{match}", **PHONE)
    expect(page.locator(".clock.running")).to_be_visible()
    link.hold()
    expect(page.get_by_text(LOST)).to_be_in_viewport()
    expect(page.locator(".clock")).to_have_text([re.compile(r"^\D:\D\D$")] * 2)
    expect(page.locator("#status")).to_have_text("offline")
    first.act("place", x=0, y=0)
    link.is_open.set()
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator(".on-turn:has(.clock.running) bdi")).to_have_text("Bo")
    expect(page.get_by_text(LOST)).to_be_hidden()


def test_after_two_minutes_asleep_the_clock_is_right_and_play_goes_on(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, daemon.url, client, per_move=600)
    with asleep(page, 120):
        let_pass(daemon, 120)
    expect(page.locator(".clock.running")).to_have_text(re.compile(r"7:\d\d"))
    click_on_turn(page, "column 1, row 1", 1)
    eventually(lambda: client.look().on_turn == (0,))


@pytest.mark.parametrize("is_slow", [True, False])
def test_a_tab_whose_socket_closed_in_its_sleep_shows_what_came_of_it(
    daemon, link, stack, visit, is_slow
):
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, link.url, client, per_move=86_400 if is_slow else 600)
    with asleep(page, 120):
        link.hold()
        link.cut()
        eventually(lambda: not client.look().room.members[1].present)
        let_pass(daemon, 120)
        link.is_open.set()
    if is_slow:
        click_on_turn(page, "column 1, row 1", 1)
        eventually(lambda: client.look().on_turn == (0,))
    else:
        expect(page.locator("#verdict")).to_have_text("Client won (Browser lost the connection)")
        expect(page.locator("#resign")).to_be_hidden()
    expect(page.get_by_text(LOST)).to_be_hidden()


def test_a_login_that_has_run_out_says_so_and_leads_back_to_the_seat(daemon, link, stack, visit):
    login = visit(f"{link.url}/login", **PHONE)
    submit(login, "Sign up", name="Ada", password=PASSWORD, again=PASSWORD)
    login.wait_for_url("**/play")
    client = greeted(stack, daemon, "Client")
    page = gomoku(visit, link.url, client, 86_400, None, login.context)
    login.close()
    let_pass(daemon, days=29)
    page.reload()
    expect(page.locator(".playable")).to_be_visible()
    let_pass(daemon, days=2)
    link.cut()
    expect(page.locator("#lapsed")).to_contain_text("Your login has ended.")
    expect(page.locator("#notice")).to_have_text("Log in again to play on.")
    expect(visit(f"{link.url}/games", page.context).locator("#lapsed")).to_be_visible()
    page.reload()
    expect(page.locator("#status")).to_have_text("live")
    expect_accessible(page)
    page.get_by_role("link", name="Log in again").click()
    submit(page, "Log in", name="Ada", password=PASSWORD)
    click_on_turn(page, "column 1, row 1", 1)
    eventually(lambda: client.look().on_turn == (0,))
    expect(page.locator("#lapsed")).to_be_hidden()


def test_the_link_of_a_room_works_until_its_invitation_runs_out(daemon, visit):
    host = choose(visit(f"{daemon.url}/play"), "gomoku", "Host")
    host.get_by_label("Keep the room off").check()
    invitation = begin(host, "Create a room").url
    friend = visit(invitation, **PHONE)
    host.close()
    expect(friend.locator("#members")).to_contain_text("away")
    let_pass(daemon, 50)
    friend.reload()
    expect(friend.get_by_role("button", name="Take a seat")).to_be_visible()
    let_pass(daemon, 100)
    expect(friend.locator("#curtain")).to_have_text("This room has closed.")
    expect(friend.locator("#sit")).to_be_hidden()
    for page in visit(invitation), visit(invitation, host.context):
        expect(page.get_by_role("heading", name="There is no such room")).to_be_visible()


def test_an_offer_of_a_rematch_that_has_run_out_says_so(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    client.quick_match("gomoku")
    page = start(visit, daemon, "gomoku", "Ada", "Find an opponent")
    match = client.wait_for(notices.Started).room.match.id
    client.do("resign")
    client.ask(requests.Rematch(match=match), notices.SceneShown)
    expect(page.locator("#asked")).to_have_text("Client offers a rematch of Gomoku.")
    client.do("step_away")
    let_pass(daemon, 150)
    press(page, "Accept")
    expect(page.locator("#toast")).to_have_text("That offer no longer stands.")
    expect(page.locator("#asked")).to_be_hidden()
