"""Chosen seats, room codes and a shared screen, in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from tests.server.web.test_playing import begin, choose
from tests.server.web.test_time_passing import asleep
from tests.support.browser import PHONE, TOUCH_PHONE, expect_accessible, press
from tests.support.daemon import Daemon
from tests.support.link import Link
from tests.support.matches import HOSTILE, config_with, greeted
from tests.support.moved_clocks import let_pass, with_movable_clocks
from tests.support.qr import read_screenshot

pytestmark = pytest.mark.long

TELEVISION = {"viewport": {"width": 1920, "height": 1080}}
WAITING = "Waiting for the screen to start the match."


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    games = "examples/werewolf.py", "examples/connect4.py", "tests/server/web/partners.py"
    daemon = with_movable_clocks(Daemon(tmp_path_factory.mktemp("party"), config_with(*games)))
    with daemon:
        yield daemon
    assert "Traceback" not in daemon.log


def join(page, name):
    page.locator("#join [name=name]").fill(name)
    press(page, "Join")
    page.wait_for_url(re.compile(r"/rooms/\d+"))
    return page


def by_code(stack, daemon, name, code, seat=None):
    client = greeted(stack, daemon, name)
    client.ask(requests.Join(code=code, seat=seat), notices.SceneShown)
    return client


def code_on(page):
    expect(page.locator("#qr")).to_be_visible()
    return page.locator("#code").inner_text()


def confirm(page, button, yes):
    press(page, button)
    page.get_by_role("dialog").get_by_role("button", name=yes).click()


def test_a_quick_match_gives_the_colour_that_was_asked_for(daemon, stack, visit):
    page = choose(visit(f"{daemon.url}/play"), "gomoku", "Ada")
    page.get_by_label("Your seat").first.select_option("White")
    begin(page, "Find an opponent")
    expect(page.locator("#places li")).to_have_text(["BlackfreeChoose", "WhiteAdaRelease"])
    expect(page.locator("#joining")).to_be_hidden()
    greeted(stack, daemon, "Bo").quick_match("gomoku")
    expect(page.locator("#seats bdi")).to_have_text(["Bo", "Ada"])
    expect(page.locator("#choosing")).to_be_hidden()


def test_two_friends_meet_by_a_code_and_sit_as_partners(daemon, stack, visit):
    host = choose(visit(f"{daemon.url}/play"), "partners", "Ada")
    host.locator("#seat").select_option("East")
    host.get_by_label("Keep the room off").check()
    expect_accessible(host)
    code = code_on(begin(host, "Create a room"))
    friend, asked = visit("about:blank", **PHONE), []
    friend.on("request", lambda it: asked.append((it.url.partition("#")[0], it.headers)))
    friend.goto(daemon.url)
    expect_accessible(friend)
    friend.get_by_label("Room code").fill("aeio")
    press(friend, "Join")
    friend.locator("#join [name=name]").fill(HOSTILE)
    press(friend, "Join")
    expect(friend.locator("#join .error")).to_contain_text("No room has that code")
    expect_accessible(friend)
    friend.get_by_label("Room code").fill(code.lower())
    join(friend, HOSTILE)
    expect(friend.locator("#places small")).to_have_text(
        ["with South", "with West", "with North", "with Ada"]
    )
    expect(friend.get_by_role("button", name="Choose East")).to_have_count(0)
    press(friend, "Choose North")
    expect(host.locator("#places bdi")).to_have_text([HOSTILE, "Ada"])
    press(friend, "Release North")
    expect(host.locator("#places bdi")).to_have_text(["Ada"])
    press(friend, "Choose West")
    expect(host.locator("#places li").nth(1)).to_contain_text(f"with {HOSTILE}")
    expect(host.locator("#seating text")).to_have_text(["North", "Ada", "South", HOSTILE])
    for page in host, friend:
        expect_accessible(page)
    friend.evaluate("scrollTo(0, 0)")
    assert read_screenshot(friend) == [f"{daemon.url}/join#{code}"]  # in the dark theme
    assert all(url.startswith(daemon.url) for url, _ in asked)
    assert code not in json.dumps(asked).upper() + daemon.log

    by_code(stack, daemon, "Pest", code)
    expect(friend.locator("#members bdi")).to_have_count(3)
    expect(friend.locator("#members button")).to_have_count(0)
    confirm(host, "Put out Pest", "Put out")
    expect(friend.locator("#members bdi")).to_have_count(2)
    for name in "Cy", "Di":
        by_code(stack, daemon, name, code).do("ready")
    for page in host, friend:
        press(page, "Ready")
    expect(host.locator("#seats bdi")).to_have_text(["Cy", "Ada", "Di", HOSTILE])


def test_a_screen_runs_its_room_and_a_phone_that_slept_gets_back_in(daemon, stack, visit):
    screen = choose(visit(f"{daemon.url}/play", **TELEVISION), "connect4")
    screen.get_by_label("Keep the room off").check()
    code = code_on(begin(screen, "Open a shared screen"))
    expect(screen.locator("#unreachable")).to_contain_text("--host")
    expect(screen.locator("#start")).to_be_disabled()
    own = visit(f"{daemon.url}/join#{code}", screen.context)
    press(own, "Join")
    expect(own.locator("#join .error")).to_contain_text("You host a shared screen.")
    own.close()

    link = stack.enter_context(Link(daemon["web"]))
    phone = join(visit(f"{link.url}/join#{code}", **PHONE), "Ada")
    expect(phone.locator("#news")).to_have_text(WAITING)
    expect(phone.locator("#controls button:visible")).to_have_text(["Leave", "Chat"])
    by_code(stack, daemon, "Pest", code)
    confirm(screen, "Put out Pest", "Put out")
    press(screen, "Add a bot")
    expect(screen.locator("#members li")).to_have_count(2)

    for is_reloaded in False, True:
        screen.locator("#start").click()
        expect(phone.locator("#status")).to_have_text("live")
        expect(screen.locator("#seats li").first).to_be_visible()  # this drawing names nobody
        expect_accessible(screen)
        with asleep(phone, 30):
            link.hold()
            link.cut()
            expect(screen.locator("#seats")).to_contain_text("away")
            confirm(screen, "Stop", "Stop the match")
            expect(screen.locator("#members li")).to_have_count(1)
            link.is_open.set()
        expect(phone.locator("#notice")).to_have_text("Your place in this room was not kept.")
        if is_reloaded:
            phone.reload()
        expect(phone.get_by_role("button", name="Join again")).to_be_in_viewport(ratio=1)
        expect_accessible(phone)
        press(phone, "Join again")
        expect(phone.locator("#news")).to_have_text(WAITING)
        expect(screen.locator("#members")).to_contain_text("Ada")

    screen.reload()
    expect(screen.get_by_role("button", name="Next match")).to_be_enabled()
    assert code_on(screen) == code
    screen.set_viewport_size(PHONE["viewport"])
    expect_accessible(screen)
    confirm(screen, "Close the room", "Close the room")
    expect(phone.locator("#notice")).to_have_text("This room has closed.")


def test_werewolf_is_played_by_a_screen_and_five_phones_and_the_screen_shows_no_secret(
    daemon, visit
):
    screen, frames, answers = visit("about:blank", **TELEVISION), [], []
    screen.on("websocket", lambda it: it.on("framereceived", frames.append))
    screen.on("requestfinished", lambda it: "/api/matches/" in it.url and answers.append(it))
    screen.goto(f"{daemon.url}/play?game=werewolf")
    screen.get_by_label("Night seconds").fill("200")
    screen.get_by_label("Day seconds").fill("600")
    code_on(begin(screen, "Open a shared screen"))
    (address,) = read_screenshot(screen)
    names = ["Ada", "Bo", "Cy", "Di", "Ed"]
    phones = [join(visit(address, **TOUCH_PHONE), name) for name in names]
    expect(screen.locator("#members bdi")).to_have_text(names)
    expect(phones[0].locator("#news")).to_have_text(WAITING)
    for page in screen, phones[0]:
        expect_accessible(page)
    press(screen, "Start")

    def role_on(phone):
        return phone.locator("#board text", has_text="You are a").text_content().split()[3][:-1]

    def tap(seat, verb, target):
        phones[seat].get_by_role("button", name=f"{verb} {names[target]}").tap()

    roles = [role_on(phone) for phone in phones]
    wolf, seer, victim = map(roles.index, ("wolf", "seer", "villager"))
    tap(wolf, "Attack", victim)
    tap(seer, "Look at", wolf)
    phones[wolf].get_by_label("Chat message").fill("A howl")
    phones[wolf].keyboard.press("Enter")
    expect(phones[wolf].locator("#chat")).to_contain_text("A howl")
    expect(phones[seer].locator("#moves")).to_contain_text("You see a wolf")
    cards = screen.locator("#board text", has_text=re.compile(r"^(\?|wolf|seer|villager)$"))
    expect(cards).to_have_text(["?"] * 5)
    expect(screen.locator("#board circle")).to_have_count(0)  # the wolf's choice
    for part in "#seats", "#talk", "#actions", "#playback", "nav":
        expect(screen.locator(part)).to_be_hidden()
    assert screen.locator("#board").bounding_box()["height"] > 0.85 * 1080

    assert not any(each for frame in frames for each in values_of("votes", json.loads(frame)))

    let_pass(daemon, 200)
    expect(screen.locator("#board")).to_contain_text("It is day")
    heard = [each.response().text() for each in answers]
    screen.reload()
    expect(cards).to_have_text(["villager" if seat == victim else "?" for seat in range(5)])
    expect_accessible(screen)
    phones[seer].get_by_label("To the start").tap()
    expect(phones[seer].locator("#board")).to_contain_text("You are a seer. Look at a player.")
    press(phones[seer], "Back to the match")
    tap(wolf, "Vote against", seer)
    *voters, last = [seat for seat in range(5) if seat not in (wolf, victim)]
    for seat in voters:
        tap(seat, "Vote against", wolf)
    expect(screen.locator("#board")).to_contain_text("3 of 4 have voted")

    views = [each for frame in frames for each in values_of("roles", json.loads(frame))]
    assert {} in views
    assert {str(victim): "villager"} in views
    assert all(each in ({}, {str(victim): "villager"}) for each in views), views
    shown = screen.locator("#match-view :is(#screen, #moves, #chat)").all_text_contents()
    secret = re.compile(r"\b(wolf|seer|howl|You see|attacks?|looks?)\b")
    assert heard
    assert not [each for each in (*frames, *heard, *shown) if secret.search(each)]

    tap(last, "Vote against", wolf)
    expect(screen.locator("#board")).to_contain_text("The village wins")
    expect(cards).to_have_text(roles)
    expect_accessible(screen)
    press(screen, "Next match")
    for page in screen, *phones:
        expect(page.locator("#board")).to_contain_text("It is night")


def values_of(key, value):
    """At any depth, so in patches too."""
    if isinstance(value, dict) and key in value:
        yield value[key]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from values_of(key, each)
