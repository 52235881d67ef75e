"""Playing in a browser."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver
from gameserver.games.maze_maps import GOAL, STEPS, WALL, MazeMap
from gameserver.server.web.admin import read_secret
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import eventually, listen
from tests.support.firefox import Firefox
from tests.support.link import Link
from tests.support.matches import HOSTILE, greeted, request

pytestmark = pytest.mark.long

PASSWORD = "correct horse"
IDENTITY = 'JSON.parse(localStorage["identity /"])'


def choose(page, game, name=None):
    page.locator(f"[name=game][value={game}]").check()
    if name:
        page.locator("#entrance [name=name]").fill(name)
    return page


def begin(page, way):
    page.get_by_role("button", name=way).dblclick()
    page.wait_for_url(re.compile(r"/rooms/\d+"))
    return page


def start(visit, daemon, game, name, way, **options):
    return begin(choose(visit(f"{daemon.url}/play", **options), game, name), way)


def sit(page, name=None):
    if name:
        page.locator("#sit [name=name]").fill(name)
    page.get_by_role("button", name="Take a seat").dblclick()
    page.get_by_role("button", name="Ready").dblclick()
    return page


def against_client(visit, daemon, stack, game, **options):
    """The client has the first seat, and the page the second."""
    client = greeted(stack, daemon, "Client")
    scene = client.create_room(game, listed=False)
    page = sit(visit(f"{daemon.url}/rooms/{scene.room.id}#{scene.key}", **options), "Browser")
    client.do("ready")
    client.wait_for(notices.Started)
    return page, client


def click_on_turn(page, label, moves_so_far):
    expect(page.locator("#moves .acted")).to_have_count(moves_so_far)
    page.locator(".playable").get_by_role("button", name=label, exact=True).click()


def submit(page, form, **fields):
    for label, value in fields.items():
        page.get_by_role("form", name=form).locator(f"[name={label}]").fill(value)
    page.get_by_role("form", name=form).get_by_role("button").click()


def test_two_people_play_through_double_clicks_reloads_and_a_closed_tab(daemon, visit):
    red = start(visit, daemon, "connect4", HOSTILE, "Create a room")
    yellow = begin(choose(visit(f"{daemon.url}/play"), "connect4", "Bo"), "Find an opponent")
    expect(yellow.get_by_role("heading", level=1)).to_have_text("Connect four")
    expect(red.locator("#members bdi")).to_have_text([HOSTILE, "Bo"])
    press(red, "Ready")
    red.get_by_label("Chat message").fill(HOSTILE)
    press(red, "Send")
    expect(yellow.locator("#chat")).to_have_text(f"{HOSTILE}: {HOSTILE}")
    expect(red.get_by_role("button", name="Take back")).to_be_disabled()
    for n in range(7):
        page = (red, yellow)[n % 2]
        expect(page).to_have_title(re.compile("^● Your turn"))
        click_on_turn(page, f"column {n % 2}, row 0", n)
        if n == 2:
            cell = yellow.locator(".playable .target").first
            cell.hover()
            expect(cell).to_have_css("fill", re.compile(r"^color\(srgb [\d. ]+\)$"))  # a mixture
            yellow.close()
            yellow = visit(red.url, yellow.context)
            press(red, "Take back")
            expect(yellow.get_by_text("asks to take back")).to_be_visible()
            yellow.reload()
            press(yellow, "Decline")
            expect(red.locator("#news")).to_contain_text("Your move stands.")
    expect(yellow.locator("#verdict")).to_have_text(f"{HOSTILE} won")
    yellow.reload()
    for page in red, yellow:
        expect(page.locator("#verdict")).to_have_text(f"{HOSTILE} won")
        expect(page.locator("#board circle")).to_have_count(7)
        expect(page.locator("main img")).to_have_count(0)
        page.locator("#ready").click()
    expect(red.locator("#status")).to_have_text("live")
    expect(red.locator("#board circle")).to_have_count(0)


def test_gomoku_against_an_xmlbot_client(daemon, visit, stack):
    page = start(visit, daemon, "gomoku", "Ada", "Find an opponent")
    bot = stack.enter_context(XmlBotClient(daemon["xmlbot"], timeout=60))

    def follow_along():
        bot.hello("Echo", game="gomoku")
        bot.params()
        while not isinstance(move := bot.opponent(), GameOver):
            bot.move([move.values[0], 9])
        return move.winner

    with ThreadPoolExecutor() as pool:
        winner = pool.submit(follow_along)
        for x in range(5):
            click_on_turn(page, f"column {x}, row 2", 2 * x)
            expect(page.locator("#undo")).to_be_hidden()  # the bot could not agree
        assert winner.result() == "Ada"
    expect(page.locator("#verdict")).to_have_text("Ada won")
    expect(page.locator("#seats li").last).to_contain_text("XML bot")
    expect(page).to_have_url(f"{daemon.url}/matches/{daemon.match_of('Echo')['id']}")


def test_chosen_terms_clocks_and_a_rematch_on_a_phone(daemon, visit, stack):
    page = visit(f"{daemon.url}/play?game=gomoku", **PHONE)
    sent = []
    page.on("websocket", lambda it: it.on("framesent", sent.append))
    page.get_by_label("Your name").first.fill(" ")
    press(page, "Find an opponent")
    expect(page.locator("#entrance [name=name]:invalid")).to_be_focused()
    page.get_by_label("Your name").first.fill("Ada")
    page.get_by_label("Board size").fill("9")
    page.get_by_label("Keep the room off").check()
    expect(page.get_by_role("button", name="Find an opponent")).to_be_disabled()
    page.get_by_label("Keep the room off").uncheck()
    page.locator("#time").select_option("Other…")
    press(page, "Find an opponent")
    expect(page.get_by_text("Give the minutes for the match")).to_be_in_viewport()
    expect(page.get_by_text("needs its own client")).to_be_visible()
    expect_accessible(page)
    page.locator("#time").select_option("15 min + 10 s")
    begin(page, "Find an opponent")
    client = greeted(stack, daemon, "Bo")
    times = requests.Times(bank=900, increment=10)
    wish = requests.QuickMatch(game="gomoku", options={"size": 9}, time_control=times)
    client.ask(wish, notices.SceneShown)
    expect(page.locator("#room-terms")).to_have_text("15 min + 10 s · Board size: 9")
    expect(page.locator(".clock")).to_have_text([re.compile(r"1[45]:\d\d"), "15:00"])
    click_on_turn(page, "column 8, row 8", 0)
    eventually(lambda: client.look().on_turn == (1,))
    client.act("place", x=0, y=0)
    expect(page.locator('#board circle[r="0.45"]')).to_have_count(2)
    assert sum('"draw"' in frame for frame in sent) == 1
    page.set_viewport_size({"width": 360, "height": 560})
    page.evaluate("scrollTo(0, 0)")  # Playwright may have scrolled for its click
    expect(page.locator("#say")).not_to_be_in_viewport()
    client.ask(requests.Chat(text="Oops"), notices.Ok)
    expect(page.locator("#toast")).to_have_text("Bo: Oops")
    expect(page.locator("#unread")).to_have_text("1")
    client.do("undo")
    expect(page.get_by_role("button", name="Decline")).to_be_in_viewport(ratio=1)
    page.set_viewport_size(PHONE["viewport"])
    expect_accessible(page)
    press(page, "Decline")
    client.do("resign")
    expect(page.get_by_role("button", name="Rematch")).to_be_in_viewport(ratio=1)
    client.ask(requests.Rematch(match=client.wait_for(notices.Ended).match.id), notices.SceneShown)
    press(page, "Accept")
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#room-terms")).to_have_text("15 min + 10 s · Board size: 9")


def test_a_reload_keeps_the_chat_and_an_open_undo(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    slow = requests.CreateRoom(game="gomoku", time_control=requests.Times(per_move=86400))
    room = client.ask(slow, notices.SceneShown).scene.room
    page = sit(visit(f"{daemon.url}/rooms/{room.id}"), "Browser")
    client.do("ready")
    client.wait_for(notices.Started)
    client.act("place", x=0, y=0)
    client.ask(requests.Chat(text=HOSTILE), notices.Ok)
    client.do("undo")
    page.reload()
    expect(page.locator("#asked")).to_have_text("Client asks to take back a move.")
    client.ask(requests.Chat(text="Please"), notices.Ok)
    expect(page.locator("#chat p")).to_have_text([f"Client: {HOSTILE}", "Client: Please"])
    press(page, "Agree")
    eventually(lambda: client.look().on_turn == (0,))


def test_a_refused_start_shows_its_reason(daemon, stack, visit):
    client = greeted(stack, daemon, "Client")
    page = sit(visit(f"{daemon.url}/rooms/{client.create_room('cancelled').room.id}"), "Browser")
    expect(page.locator("#ready")).to_be_disabled()
    client.do("ready")
    reason = "The match could not start. There is <b>nothing</b> to sell."
    expect(page.locator("#notice")).to_have_text(reason)
    expect(page.locator("#ready")).to_be_enabled()


def test_an_invitation_a_reservation_and_a_bots_match_outlive_a_crash(start_daemon, visit):
    daemon = start_daemon(listen("web"))
    daemon.config.write_text(listen("web", f"tcp:{daemon['web'][1]}:interface=127.0.0.1"))
    host = choose(visit(f"{daemon.url}/play", **PHONE), "paper_soccer", "Host")
    host.get_by_label("Keep the room off").check()
    invitation = begin(host, "Create a room").url
    host.close()
    page = choose(visit(f"{daemon.url}/play"), "gomoku", "Ada")
    page.locator("#level").select_option("easy")
    expect(begin(page, "Play a bot").locator(".playable .target").first).to_be_enabled()
    page.locator(".playable").focus()
    for key in "ArrowRight", "ArrowUp", "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#moves .acted")).to_have_count(2)
    expect(page.locator("#moves .acted").first).to_contain_text("place 8, 5")
    press(page, "Take back")
    expect(page.locator("#moves .acted")).to_have_count(0)
    click_on_turn(page, "column 1, row 1", 0)
    expect(page.locator("#moves .acted")).to_have_count(2)
    booking = json.dumps({"game": "gomoku", "players": ["Ada", "Ben"]}).encode()
    operator = {"Authorization": f"Bearer {read_secret(daemon.data)}"}
    reserved = json.loads(request(f"{daemon.url}/admin/rooms", booking, **operator)[2])["id"]

    daemon.process.kill()
    expect(page.locator("#offline")).to_contain_text("The connection was lost")
    daemon.restart()
    expect(page.locator("#offline")).to_be_hidden()
    page.locator(".playable .target").last.click()
    expect(page.locator("#moves .acted")).to_have_count(4)
    press(page, "Leave")
    press(page, "Play on")
    press(page, "Resign")
    page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(page.locator("#verdict")).to_contain_text("won (Ada resigned)")
    press(page, "Leave")
    expect(page).to_have_url(f"{daemon.url}/matches")
    expect(page.locator("#rooms li")).to_have_text(["Adaexpected", "Benexpected"])
    page.goto(f"{daemon.url}/play?game=gomoku")
    assert begin(page, "Find an opponent").url == f"{daemon.url}/rooms/{reserved}"

    page.goto(invitation)
    sit(page)
    host = visit(invitation, host.context)
    press(host, "Ready")
    expect(host.locator("#board")).to_contain_text("← You attack")
    expect(host.locator(".playable .target").first).to_be_enabled()
    assert host.locator(".playable .target").first.bounding_box()["width"] >= 24  # WCAG 2.5.8
    host.keyboard.press("Shift+Q")
    expect(page.locator("#moves .acted")).to_contain_text("up left")


def test_a_login_lasts_and_its_games_are_listed_with_those_that_wait_first(daemon, visit, stack):
    client, other = greeted(stack, daemon, "Client"), greeted(stack, daemon, "Other")
    waiting, playing = other.create_room("whist").room.id, client.create_room("adding").room.id
    page = visit(f"{daemon.url}/rooms/{waiting}")
    page.get_by_role("link", name="Log in or sign up").click()
    submit(page, "Log in", name="Member", password=PASSWORD)
    expect(page.get_by_text("There is no account of that name.")).to_be_visible()
    expect_accessible(page)
    submit(page, "Sign up", name="Member", password=PASSWORD, again=PASSWORD)
    expect(page.locator("#sit")).to_contain_text("You play as Member.")
    sit(page)
    second = sit(visit(f"{daemon.url}/rooms/{playing}", page.context))
    client.do("ready")
    client.wait_for(notices.Started)
    client.act("add", number=8)
    expect(second.locator("#view")).to_have_text("Added: 8")
    expect(page.locator("#members bdi")).to_have_text(["Other", "Member"])
    assert [member.guest for member in other.look().room.members] == [True, False]
    page.get_by_role("link", name="My games").click()
    expect(page.locator("#rooms .bar")).to_have_text(["Addingyour turn", "Whistnot started"])
    expect(page).to_have_title("● Your turn · My games · gameserver")
    expect_accessible(page)

    elsewhere = visit(f"{daemon.url}/login#rooms%2F{playing}")
    submit(elsewhere, "Sign up", name="member", password="x" * 8, again="x" * 8)
    expect(elsewhere.get_by_text("That name is taken.")).to_be_visible()
    submit(elsewhere, "Log in", name="member", password="wrong")
    expect(elsewhere.get_by_text("The password is wrong.")).to_be_visible()
    submit(elsewhere, "Log in", name="member", password=PASSWORD)
    expect(second.locator("#notice")).to_contain_text("in another tab")
    elsewhere.get_by_label("Number").fill("7")
    press(elsewhere, "Add")
    expect(elsewhere.locator("#forms .error")).to_have_text("Seven is unlucky.")
    elsewhere.get_by_label("Number").fill("5")
    press(elsewhere, "Add")
    expect(elsewhere.locator("#view")).to_have_text("Added: 8, 5")

    page.get_by_role("navigation").get_by_role("link", name="Member").click()
    change = partial(submit, page, "Change your password", password="a new one", again="a new one")
    change(old="wrong")
    expect(page.get_by_text("The password is wrong.")).to_be_visible()
    expect_accessible(page)
    change(old=PASSWORD)
    expect(page.get_by_text("Your password has been changed.")).to_be_visible()
    page.get_by_role("link", name="My games").click()
    expect(page.locator("#rooms .bar").first).to_be_visible()
    page.get_by_role("navigation").get_by_role("link", name="Member").click()
    kept = page.evaluate("Object.entries(localStorage).find(([key]) => key.startsWith('identity'))")
    press(page, "Log out")
    expect(page.get_by_role("link", name="Log in")).to_be_visible()
    page.evaluate("(kept) => localStorage.setItem(...kept)", kept)  # the token is void now
    page.goto(f"{daemon.url}/play")
    expect(page.locator("#entrance").get_by_text("Your login has ended.")).to_be_visible()


def test_a_guest_is_one_player_whatever_its_tabs_do_and_its_account_gets_the_seats(
    daemon, visit, stack
):
    client = greeted(stack, daemon, "Client")
    client.quick_match("connect4")
    old = start(visit, daemon, "connect4", "Nora", "Find an opponent")
    match = client.wait_for(notices.Started).room.match.id
    client.do("resign")
    eventually(lambda: old.evaluate(f"!{IDENTITY}.secret"), 30)
    slow = choose(visit(f"{daemon.url}/play", old.context), "gomoku")
    slow.locator("#time").select_option(value="4")
    begin(slow, "Create a room").close()
    client.ask(requests.Rematch(match=match), notices.SceneShown)
    press(old, "Accept")
    client.wait_for(notices.Started)
    games = visit(f"{daemon.url}/play", old.context)
    games.get_by_role("link", name="My games").click()
    expect(games.locator("#rooms .bar")).to_have_count(2)

    login = visit(f"{daemon.url}/login", old.context)
    submit(login, "Sign up", name="Eleonora", password=PASSWORD, again=PASSWORD)
    expect(old.locator("li bdi:visible", has_text="Eleonora").first).to_be_visible()
    eventually(lambda: all(each.present for each in client.look().room.members))
    games.reload()
    expect(games.locator("#rooms .bar")).to_have_count(2)

    games.goto(f"{daemon.url}/login")
    press(games, "Log out")
    expect(old.locator("#notice")).to_contain_text("were logged out")


def way_through(course, trail):
    if course.at(trail[-1]) == GOAL:
        return []
    for direction, (dx, dy) in STEPS.items():
        point = trail[-1][0] + dx, trail[-1][1] + dy
        is_new = course.at(point) != WALL and point not in trail
        if is_new and (rest := way_through(course, [*trail, point])) is not None:
            return [direction, *rest]
    return None


def test_a_chosen_maze_is_run_with_no_key_lost_over_a_round_trip_of_80_ms(daemon, visit, stack):
    link = stack.enter_context(Link(daemon["web"], delay=0.04))
    page = choose(visit(f"{link.url}/play"), "maze", "Runner")
    page.locator(".pictures").scroll_into_view_if_needed()
    expect(page.locator(".pictures svg:has(rect)")).to_have_count(3)
    page.get_by_label("Map 1").check()
    room = begin(page, "Create a room").url.rpartition("/")[2]
    expect(page.get_by_role("button", name="Start alone")).to_be_visible()
    client = greeted(stack, daemon, "Client")
    client.join(int(room))
    client.do("ready")
    press(page, "Ready")
    expect(page.locator("#countdown")).to_have_text(re.compile("[123]"))
    view = client.wait_for(notices.Started).view
    course = MazeMap(**view["course"])
    expect(page.locator("#keypad button")).to_have_text(["←", "↑", "↓", "→"])
    page.get_by_label("Chat message").press_sequentially("wasd")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Chat message")).not_to_be_focused()
    expect(page.locator("#chat")).to_have_text("Runner: wasd")
    first, *rest = way_through(course, [course.start])
    press(page, f"Arrow{first.title()}")
    for direction in rest:
        page.keyboard.press(f"Arrow{direction.title()}")
    expect(page.locator("#verdict")).to_have_text("Runner won")
    expect(page.locator("#unrefereed")).to_be_hidden()
    expect(page.locator("#keypad :disabled")).to_have_count(4)
    assert view["map"] == 1


@pytest.fixture
def teams(daemon, visit, stack):
    """The first player's client, and the third's page."""
    first, second = greeted(stack, daemon, "A"), greeted(stack, daemon, "B")
    second.join(room := first.create_room("teams").room.id)
    page = sit(visit(f"{daemon.url}/rooms/{room}"), "C")
    for client in first, second:
        client.do("ready")
    return first, page


def test_timers_teams_refused_chat_and_an_action_out_of_turn(teams):
    _, page = teams
    expect(page.locator("#timers")).to_have_text(re.compile(r"Last call (9|10):\d\d"))
    page.get_by_label("Chat message").fill("Hello?")
    press(page, "Send")
    expect(page.locator("#say .error")).not_to_be_empty()
    expect(page.get_by_label("Chat message")).to_have_value("Hello?")
    expect(page.get_by_role("button", name="Wait", exact=True)).to_be_disabled()
    press(page, "Interrupt")
    expect(page.locator("#verdict")).to_have_text("A and C won 6 to 3")
    expect(page.locator("#seats .won bdi")).to_have_text(["A", "C"])


def test_a_player_who_has_left_has_no_clock(teams):
    first, page = teams
    running = re.compile(r"\d:\d\d")
    expect(page.locator("#seats .clock")).to_have_text([running] * 3)
    first.do("leave")
    expect(page.locator("#seats .clock")).to_have_text(["", running, running])
    expect(page.locator("#seats small").first).to_contain_text("left")


def test_a_player_is_told_of_a_bot_that_cannot_come_a_kick_and_a_room_that_is_gone(
    daemon, visit, stack
):
    page = choose(visit(f"{daemon.url}/play", **PHONE), "whist", "Lonely")
    page.route("**/api/bots*", lambda it: it.fulfill(status=503, json={"error": "All are busy."}))
    press(page, "Play a bot")
    expect(page.get_by_text("All are busy.")).to_be_in_viewport()
    expect(page.locator("#match-view")).to_be_hidden()
    assert "Lonely" not in str(daemon.get("/api/rooms"))
    client = greeted(stack, daemon, "Client")
    page.goto(f"{daemon.url}/rooms/{client.create_room('whist').room.id}")
    sit(page, "Unwanted")
    client.ask(requests.Kick(player=client.look().room.members[1].id), notices.Ok)
    expect(page.locator("#curtain")).to_have_text("You were put out of the room.")
    page.goto(f"{daemon.url}/rooms/99999")
    expect(page.get_by_role("heading", name="There is no such room")).to_be_visible()


def test_bots_do_not_play_on_once_the_person_has_left(daemon, visit):
    page = start(visit, daemon, "whist", "Restless", "Play a bot")
    expect(page.locator("#status")).to_have_text("live")
    room = page.url
    press(page, "Leave")
    press(page, "Leave the match")
    expect(page.locator("#matches")).to_contain_text("Restless")
    eventually(lambda: "'Bot " not in str(daemon.get("/api/rooms")))
    page.goto(room)
    expect(page).to_have_url(f"{daemon.url}/matches/{daemon.match_of('Restless')['id']}")


def test_light_cycles_count_down_until_a_rider_leaves(daemon, visit, stack):
    client = greeted(stack, daemon, "Client")
    page = sit(visit(f"{daemon.url}/rooms/{client.create_room('light_cycles').room.id}"), "Rider")
    client.do("ready")
    expect(page.locator("#countdown")).to_have_text(re.compile("[123]"))
    client.do("leave")
    expect(page.locator("#countdown")).to_be_empty()


def test_a_whole_match_in_firefox(daemon, stack, tmp_path):
    firefox, client = Firefox(stack, tmp_path), greeted(stack, daemon, "Client")
    firefox.goto(f"{daemon.url}/rooms/{client.create_room('connect4').room.id}")
    firefox.click("#sit [name=name]")
    firefox.type("Fox")
    firefox.click("#sit button")
    firefox.click("#ready")
    client.do("ready")
    for column in 1, 2, 1, 2:
        eventually(lambda: client.look().on_turn == (0,))
        client.act("drop", x=column)
        eventually(lambda: firefox.text(".on-turn bdi") == "Fox")
        firefox.click('.playable [aria-label="column 0, row 0"]')
    eventually(lambda: firefox.text("#verdict") == "Fox won")
