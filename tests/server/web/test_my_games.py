"""Whatever waits for a player is in My games, and its unlisted matches are on its own page."""

import json
import re

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient
from tests.server.web.test_playing import IDENTITY, PASSWORD, click_on_turn, start, submit
from tests.support.browser import expect_accessible_on_any_screen, press
from tests.support.daemon import eventually
from tests.support.matches import HOSTILE, greeted, request

pytestmark = pytest.mark.long

SLOW = requests.Times(per_move=86400)


def slow_room(daemon, stack, page, game, host, is_started=True):
    """The page takes the second seat in the host's unlisted room. Gives the host's client."""
    client = greeted(stack, daemon, host)
    scene = client.create_room(game, listed=False, time_control=SLOW)
    page.goto(f"{daemon.url}/rooms/{scene.room.id}#{scene.key}")
    expect(page.locator("#sit")).to_be_visible()
    if (name := page.locator("#sit [name=name]")).is_editable():
        name.fill("Me")
    press(page, "Take a seat")
    expect(page.locator("#ready")).to_be_visible()
    if is_started:
        press(page, "Ready")
        client.do("ready")
        client.wait_for(notices.Started)
    return client


def go_away(page, url, *clients):
    page.goto(url)
    for client in clients:
        eventually(lambda client=client: not client.look().room.members[1].present)


def tags(page):
    return page.locator("#rooms .bar .tag")


def test_all_that_waits_is_listed_with_the_most_pressing_first(daemon, visit, stack):
    page = visit("about:blank")
    chatty, lost, undoing, turn = (
        slow_room(daemon, stack, page, "gomoku", name) for name in ("Chatty", HOSTILE, "Una", "Tom")
    )
    ready = slow_room(daemon, stack, page, "connect4", "Rea", is_started=False)
    asking = slow_room(daemon, stack, page, "presses", "Quiz")
    page.get_by_text("Actions").click()
    press(page, "Quiz")
    expect(page.get_by_text("First?")).to_be_visible()
    go_away(page, f"{daemon.url}/play", chatty, lost, undoing, turn, ready, asking)
    chatty.ask(requests.Chat(text="Hello"), notices.Ok)
    lost.do("resign")
    turn.act("place", x=0, y=0)
    ready.do("ready")

    page.get_by_role("link", name="My games").click()
    wanted = ["your answer", "your turn", "are you ready?", "you won", "new chat", "their turn"]
    expect(tags(page)).to_have_text(wanted)
    expect(page.locator("#rooms li .tag")).to_have_text(["you"] * 5)
    expect(page.locator("#waiting")).to_have_text("5")
    expect(page).to_have_title("● Your turn · My games · gameserver")
    expect(page.locator("#rooms")).to_contain_text("Rea is ready to start.")
    expect(page.locator("article")).to_contain_text(f"Me won ({HOSTILE} resigned)")
    undoing.act("place", x=0, y=0)
    undoing.do("undo")
    expect(page.locator(".card", has_text="Una")).to_contain_text("let a move be taken back")
    expect_accessible_on_any_screen(page)

    press(page, "Dismiss")
    expect(page.locator("article")).to_have_count(0)
    page.reload()
    expect(page.locator("#waiting")).to_have_text("5")
    expect(page.locator("article")).to_have_count(0)


@pytest.mark.parametrize(("agree", "words"), [(True, "was taken back"), (False, "move stands")])
def test_the_answer_to_my_undo_waits_until_i_have_looked(daemon, visit, stack, agree, words):
    page = visit("about:blank")
    client = slow_room(daemon, stack, page, "gomoku", "Host")
    client.act("place", x=0, y=0)
    click_on_turn(page, "column 1, row 1", 1)
    expect(page.locator("#moves .acted")).to_have_count(2)
    press(page, "Take back")
    expect(page.locator("#news")).to_contain_text("You have asked")
    go_away(page, f"{daemon.url}/play", client)
    client.ask(requests.AnswerUndo(agree=agree), notices.Ok)
    page.get_by_role("link", name="My games").click()
    page.get_by_role("link", name=words).click()
    expect(page.locator("#status")).to_have_text("live")
    page.get_by_role("link", name="My games").click()
    expect(tags(page)).to_have_text(["your turn" if agree else "their turn"])
    expect(page.locator("#rooms")).not_to_contain_text(words)


def quick_slow_match(daemon, stack, visit, name):
    """Its room closes with the match. The page has left it, and the client has then resigned."""
    client = greeted(stack, daemon, f"Rival of {name}")
    client.quick_match("gomoku", time_control=SLOW)
    page = visit(f"{daemon.url}/play?game=gomoku")
    page.locator("#entrance [name=name]").fill(name)
    page.locator("#time").select_option(label="1 day a move")
    press(page, "Find an opponent")
    match = client.wait_for(notices.Started).room.match.id
    expect(page.locator("#status")).to_have_text("live")
    go_away(page, f"{daemon.url}/play", client)
    client.do("resign")
    return page, client, match


def test_a_guest_with_no_seat_left_gets_its_result_and_then_a_rematch(daemon, visit, stack):
    page, client, match = quick_slow_match(daemon, stack, visit, "Gus")
    page.reload()
    eventually(lambda: page.evaluate(f"!{IDENTITY}.secret"))
    page.reload()
    expect(page).to_have_title(re.compile("^● A game has ended"))
    page.get_by_role("link", name="My games").click()
    page.get_by_role("link", name="Replay").click()
    expect(page).to_have_url(f"{daemon.url}/matches/{match}")
    expect(page.locator("#verdict")).to_contain_text("Gus won")
    page.get_by_role("link", name="My games").click()
    expect(page.locator("#none")).to_be_visible()

    room = client.ask(requests.Rematch(match=match), notices.SceneShown).scene.room
    expect(page).to_have_title(re.compile("^● Rematch offered"))
    expect_accessible_on_any_screen(page)
    page.get_by_role("link", name="Rival of Gus offers you a rematch.").click()
    expect(page).to_have_url(f"{daemon.url}/rooms/{room.id}")
    assert page.evaluate(f"{IDENTITY}.secret")  # so it has not come as a nameless watcher


def test_my_offer_of_a_rematch_says_what_became_of_it(daemon, visit, stack):
    rival = stack.enter_context(NativeClient(daemon.url))
    rival.hello("Dee", password=PASSWORD, create=True)
    rival.quick_match("gomoku", time_control=SLOW)
    page = visit(f"{daemon.url}/play?game=gomoku")
    page.locator("#entrance [name=name]").fill("Olly")
    page.locator("#time").select_option(label="1 day a move")
    press(page, "Find an opponent")
    expect(page.locator("#status")).to_have_text("live")
    rival.do("resign")
    press(page, "Rematch")
    (offer,) = eventually(lambda: rival.inbox().rematches)
    page.wait_for_url(f"**/rooms/{offer.id}")
    page.get_by_role("link", name="My games").click()
    expect(page.locator("#rooms")).to_contain_text("Dee has not answered")
    rival.watch(offer.id, offer.key)
    rival.do("decline")
    expect(page.locator("#rooms")).to_contain_text("Dee declined the rematch.")
    expect(page.locator("#waiting")).to_have_text("1")


def test_a_match_that_i_gave_up_by_leaving_is_no_news(daemon, visit, stack):
    client = greeted(stack, daemon, "Stayer")
    client.quick_match("connect4")
    page = start(visit, daemon, "connect4", "Leaver", "Find an opponent")
    expect(page.locator("#status")).to_have_text("live")
    press(page, "Leave")
    press(page, "Leave the match")
    page.wait_for_url("**/matches")
    page.get_by_role("link", name="My games").click()
    expect(page.locator("#none")).to_be_visible()


def test_a_guest_who_signs_up_keeps_its_unseen_result(daemon, visit, stack):
    page, _, _ = quick_slow_match(daemon, stack, visit, "Sig")
    page.goto(f"{daemon.url}/login#games")
    eventually(lambda: page.evaluate(f"!{IDENTITY}.secret"))
    submit(page, "Sign up", name="Sigrid", password=PASSWORD, again=PASSWORD)
    expect(page.locator("article")).to_contain_text("Sigrid won")


def test_an_unlisted_match_is_on_its_players_own_page_alone(daemon, visit, stack):
    page = visit(f"{daemon.url}/login")
    submit(page, "Sign up", name="Private", password=PASSWORD, again=PASSWORD)
    page.wait_for_url("**/play")
    slow_room(daemon, stack, page, "gomoku", "Host").do("resign")
    page.get_by_role("navigation").get_by_role("link", name="Private").click()
    expect(page.locator("#matches .result")).to_have_text(["Private won (Host resigned)"])
    press(page, "Log out")
    expect(page.locator("#no-matches")).to_have_text("No listed match has finished yet.")

    login = json.dumps({"name": "Nosy", "password": PASSWORD, "create": True}).encode()
    token = json.loads(request(f"{daemon.url}/api/login", login)[2])["token"]
    url = f"{daemon.url}/api/my-matches?account=Private"
    assert json.loads(request(url, json.dumps({"token": token}).encode())[2]) == {"matches": []}
    assert request(url, b'{"token": "wrong"}')[0] == 403


def test_a_shared_screens_room_says_so(daemon, visit, stack):
    screen = stack.enter_context(NativeClient(daemon.url))
    screen.hello("Telly", password=PASSWORD, create=True)
    room = screen.create_room("whist", "Party", play=False).room
    page = visit(f"{daemon.url}/login#games")
    submit(page, "Log in", name="Telly", password=PASSWORD)
    expect(tags(page)).to_have_text(["your screen"])
    card = visit(daemon.url).locator("#rooms .card", has_text="Party")
    expect(card).to_contain_text("Nobody has joined yet.Played on a shared screen")
    greeted(stack, daemon, "Phone").join(room.id)
    expect(page.locator("#rooms li")).to_have_text(["Phone"])
    expect(tags(page)).to_have_text(["your screen"])
