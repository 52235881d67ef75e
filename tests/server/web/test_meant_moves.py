"""A double click, a scroll, a late change and a look back make no move and lose no match."""

import re
import time

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from tests.server.web.test_playing import against_client, sit
from tests.support.browser import PHONE, TOUCH_PHONE, expect_accessible, press
from tests.support.daemon import eventually
from tests.support.matches import greeted

pytestmark = pytest.mark.long

TOO_NEW = "That had only just appeared, so nothing was done."


@pytest.fixture
def with_clock(browser, stack, visit):
    """As `visit`, but the test can stop the page's time and move it."""

    def open_page(url, **options):
        context = stack.enter_context(browser.new_context(**options))
        context.clock.install()
        return visit(url, context)

    return open_page


class Hand:
    """Real input events. It says when each happened, so a busy machine cannot spread them out."""

    def __init__(self, page):
        self._cdp, self.now = page.context.new_cdp_session(page), time.time()

    def _send(self, device, seconds, **event):
        self.now += seconds
        self._cdp.send(f"Input.dispatch{device}Event", {**event, "timestamp": self.now})

    def touch(self, *points, after=0.1):
        for n, point in enumerate(points):
            kind, seconds = ("touchMove", 0.03) if n else ("touchStart", after)
            self._send("Touch", seconds, type=kind, touchPoints=[point])
        self._send("Touch", 0.05 if len(points) == 1 else 0.3, type="touchEnd", touchPoints=[])

    def click(self, point, count=1, after=0.1):
        for kind, seconds in ("mousePressed", after), ("mouseReleased", 0.05):
            self._send("Mouse", seconds, type=kind, button="left", clickCount=count, **point)


def shape(page, name):
    return page.locator("#board").get_by_role("button", name=name, exact=True)


def middle(control):
    box = control.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def ready(control):
    expect(control).to_be_enabled()
    return middle(control)


def expect_done(client, done):
    eventually(lambda: len(client.look().view["done"]) >= len(done))
    assert client.look().view["done"] == done


def stop_time(page):
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 1)


@pytest.mark.parametrize("is_finger", [False, True])
def test_a_double_click_or_tap_acts_once(daemon, visit, stack, is_finger):
    page, client = against_client(visit, daemon, stack, "presses", **TOUCH_PHONE)
    hand = Hand(page)

    def hit(point, count=1, after=0.1):
        return hand.touch(point, after=after) if is_finger else hand.click(point, count, after)

    check, pay = ready(shape(page, "check")), ready(shape(page, "pay 0"))
    hit(check, after=1)
    expect(page.locator("#moves .acted")).to_have_count(1)
    hit(check, 2)
    hit(pay)  # as quick, but at another place
    expect(page.locator("#moves .acted")).to_have_count(2)
    hit(pay, after=1)
    expect_done(client, ["check", "pay", "pay"])

    page.get_by_text("Actions").click()
    press(page, "Quiz")
    hand.now = max(hand.now, time.time())
    hit(yes := ready(page.locator("#answers button").first), after=1)
    expect(page.locator("#asking-text")).to_have_text("Second?")
    assert ready(page.locator("#answers button").first) == yes
    hit(yes, 2)
    hit(middle(page.locator("#answers button").last), after=1)
    expect_done(client, ["check", "pay", "pay", "yes", "no"])


@pytest.mark.parametrize("is_chosen", [False, True])
def test_a_scroll_that_starts_on_a_shape_is_no_move(daemon, visit, stack, is_chosen):
    page, client = against_client(visit, daemon, stack, "presses", **TOUCH_PHONE)
    page.evaluate("scrollTo(0, 0)")
    hand, check = Hand(page), ready(shape(page, "check"))
    if is_chosen:
        hand.touch(middle(shape(page, "card")), after=1)
        expect(shape(page, "discard")).to_be_enabled()
    # Each way ends where a drag would find a choice, or on the shape itself.
    for name, pixels in ("check", -120), ("card", 66):
        before, start = page.evaluate("scrollY"), middle(shape(page, name))
        hand.touch(*[{**start, "y": start["y"] + pixels * n / 6} for n in range(7)], after=1)
        page.wait_for_function("([y, way]) => (y - scrollY) * way > 0", arg=[before, pixels])
    page.evaluate("scrollTo(0, 0)")
    assert middle(shape(page, "check")) == check
    if not is_chosen:
        hand.touch(middle(shape(page, "card")), after=1)
    assert client.look().view["done"] == []
    hand.touch(ready(shape(page, "discard")))
    expect_done(client, ["discard"])


def test_only_what_has_changed_needs_time_to_be_seen(daemon, with_clock, stack):
    page, client = against_client(with_clock, daemon, stack, "presses")
    check, pay = ready(shape(page, "check")), ready(shape(page, "pay 0"))
    stop_time(page)
    client.act("charge")
    expect(shape(page, "pay 1")).to_be_disabled()
    page.mouse.click(**pay)
    expect(page.locator("#toast")).to_have_text(TOO_NEW)
    page.keyboard.press("p")
    page.mouse.click(**check)
    expect_done(client, ["check"])

    page.mouse.move(**pay)
    page.mouse.down()  # it began too soon, however late it ends
    page.clock.run_for(400)
    page.mouse.up()
    page.keyboard.down("p")
    expect_done(client, ["check", "p1"])
    page.keyboard.down("p")  # held
    page.mouse.click(**middle(shape(page, "card")))
    page.mouse.click(**middle(shape(page, "discard")))
    expect_done(client, ["check", "p1", "discard"])


def test_a_question_an_offer_and_a_form_need_time_to_be_seen(daemon, with_clock, stack):
    page, client = against_client(with_clock, daemon, stack, "presses")
    shape(page, "check").click()
    expect_done(client, ["check"])
    stop_time(page)

    def press_twice(name):
        """At once, which does nothing, and then after a look."""
        button = page.get_by_role("button", name=name, exact=True)
        expect(button).to_be_disabled()
        page.mouse.click(**middle(button))
        expect(page.locator("#toast")).to_have_text(TOO_NEW)
        page.clock.run_for(6000)
        expect(page.locator("#toast")).to_be_empty()
        page.mouse.click(**ready(button))

    page.mouse.click(**middle(page.get_by_text("Actions")))
    press_twice("Quiz")
    for text, answer in ("First?", "no"), ("Second?", "yes"):
        expect(page.locator("#asking-text")).to_have_text(text)
        press_twice(answer)
    expect_done(client, ["check", "no", "yes"])

    page, client = against_client(with_clock, daemon, stack, "connect4")
    client.act("drop", x=0)
    stop_time(page)
    client.do("undo")
    press_twice("Agree")
    eventually(lambda: client.look().on_turn == (0,))


def test_steering_in_real_time_is_never_held_back(daemon, with_clock, stack):
    page, client = against_client(with_clock, daemon, stack, "steering")
    hand, point = Hand(page), ready(shape(page, "do 0"))
    stop_time(page)
    for n in range(4):
        expect(shape(page, f"do {n}")).to_be_attached()
        hand.click(point, n + 1) if n < 2 else page.keyboard.down("p")
    expect_done(client, [0, 1, 2, 3])


def test_looking_back_keeps_the_clock_and_the_way_back_in_view(daemon, with_clock, stack):
    page, client = against_client(with_clock, daemon, stack, "presses", **PHONE)
    for n in 1, 2:
        shape(page, "check").click()
        expect(page.locator("#moves .acted")).to_have_count(n)
    expect(page.get_by_label("Pause")).to_be_disabled()
    page.locator("#moves li").first.click()
    expect(page.locator("#status")).to_have_text("looking back")
    expect(page.locator("#own-clock")).to_have_text(re.compile(r"Your turn · [45]:\d\d"))
    expect(page.locator(".clock.running")).to_have_attribute("title", "Time left")
    expect(page.locator("#looking-back")).to_be_in_viewport(ratio=1)
    expect_accessible(page)
    press(page, "Back to the match")
    expect(page.locator("#status")).to_have_text("live")

    page.get_by_text("Actions").click()
    press(page, "Pass on")
    expect(page.locator("#moves .acted")).to_have_count(3)
    page.locator("#moves li").nth(1).click()
    stop_time(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#own-clock")).to_contain_text("Your time")
    client.act("pass_on")
    expect(page.locator("#toast")).to_have_text("It is your turn.")
    expect(page.locator(".playable")).to_be_in_viewport()
    for _ in range(2):  # the player has not noticed yet, and the key is one of the game's
        page.clock.run_for(500)
        page.keyboard.press("ArrowLeft")
    page.mouse.click(**ready(shape(page, "pay 0")))
    expect_done(client, ["check", "check", "pay"])


def test_the_last_seconds_bring_a_player_back(daemon, with_clock, stack):
    client = greeted(stack, daemon, "Client")
    wish = requests.CreateRoom(game="presses", time_control=requests.Times(per_move=100))
    room = client.ask(wish, notices.SceneShown).scene.room
    page = sit(with_clock(f"{daemon.url}/rooms/{room.id}"), "Browser")
    client.do("ready")
    shape(page, "check").click()
    expect(page.locator("#counter")).to_have_text("1 / 1")
    page.get_by_label("Step back").click()
    expect(page.locator("#status")).to_have_text("looking back")
    page.clock.fast_forward(92_000)
    expect(page.locator("#toast")).to_have_text("Your time is nearly up.")
    expect(page.locator("#status")).to_have_text("live")
