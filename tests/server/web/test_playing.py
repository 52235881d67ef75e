"""Playing in Chromium."""

import re
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver
from gameserver.games.maze_maps import MazeMap
from tests.support.matches import HOSTILE, config_with, greeted
from tests.support.needs import ROOT


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def start(visit, daemon, game, name, way):
    page = visit(f"{daemon.url}/play")
    page.locator(f"[name=game][value={game}]").check()
    page.locator("#entrance [name=name]").fill(name)
    press(page, way)
    page.wait_for_url(re.compile(r"/rooms/\d+"))
    return page


def sit(page, name, password=""):
    page.locator("#sit [name=name]").fill(name)
    page.locator("#sit [name=password]").fill(password)
    press(page, "Take a seat")
    press(page, "Ready")
    return page


def against_client(visit, daemon, stack, game):
    """The client has the first seat, and the page the second."""
    client = greeted(stack, daemon, "Client")
    scene = client.create_room(game, listed=False)
    page = sit(visit(f"{daemon.url}/rooms/{scene.room.id}#{scene.key}"), "Browser")
    client.do("ready")
    client.wait_for(notices.Started)
    return page, client


def click_on_turn(page, label, moves_so_far):
    expect(page.locator("#moves .acted")).to_have_count(moves_so_far)
    page.locator(".playable").get_by_role("button", name=label, exact=True).click()


def test_two_people_play_connect_four_to_the_end_by_clicking(daemon, visit):
    red = start(visit, daemon, "connect4", HOSTILE, "Create a room")
    yellow = sit(visit(red.url), "Bo")
    expect(yellow.locator("#members")).to_contain_text(HOSTILE)
    press(red, "Ready")
    red.get_by_label("Chat message").fill(HOSTILE)
    press(red, "Send")
    expect(yellow.locator("#chat")).to_have_text(f"{HOSTILE}: {HOSTILE}")
    for n in range(7):
        click_on_turn((red, yellow)[n % 2], f"column {n % 2}, row 0", n)
        if n == 2:
            yellow.reload()  # and the seat is kept
    for page in red, yellow:
        expect(page.locator("#verdict")).to_have_text(f"{HOSTILE} won")
        expect(page.locator("#board circle")).to_have_count(7)
        expect(page.locator("main img")).to_have_count(0)
    for page in red, yellow:
        press(page, "Ready")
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
        assert winner.result() == "Ada"
    expect(page.locator("#verdict")).to_have_text("Ada won")
    expect(page.locator("#seats li").last).to_contain_text("xmlbot")
    expect(page).to_have_url(f"{daemon.url}/matches/{daemon.match_of('Echo')['id']}")


def test_the_built_in_bot_is_played_by_keyboard_and_agrees_to_an_undo(daemon, visit):
    page = start(visit, daemon, "gomoku", "Ada", "Play a bot")
    page.locator(".playable").focus()
    for key in "ArrowRight", "ArrowUp", "ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#moves .acted")).to_have_count(2)
    expect(page.locator("#moves .acted").first).to_contain_text("place 8, 5")
    press(page, "Take back")
    expect(page.locator("#moves .acted")).to_have_count(0)
    press(page, "Resign")
    expect(page.locator("#verdict")).to_have_text(re.compile(r"Bot \d+ won \(by resignation\)"))
    press(page, "Leave")
    expect(page).to_have_url(f"{daemon.url}/")


def test_a_game_without_a_drawing_shows_its_view_and_a_form(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "adding")
    client.act("add", number=8)
    expect(page.locator("#view")).to_have_text("added: 8")
    page.get_by_label("number").fill("7")
    press(page, "Add")
    expect(page.locator("#toast")).to_have_text("Seven is unlucky.")
    page.get_by_label("number").fill("5")
    press(page, "Add")
    expect(page.locator("#view")).to_have_text("added: 8, 5")
    client.do("undo")
    press(page, "Agree")
    expect(page.locator("#view")).to_have_text("added: none")


def test_a_racer_steers_by_the_drawings_keys(daemon, visit, stack):
    page, client = against_client(visit, daemon, stack, "maze")
    course = MazeMap(**client.look().view["course"])
    (x, y), goal = course.start, next(course.exits(course.start))
    expect(page.locator(".playable")).to_be_visible()
    page.keyboard.press("ArrowRight" if goal == (x + 1, y) else "ArrowDown")
    entry = client.wait_for(notices.Recorded).entry
    assert (entry.seat, tuple(entry.actions[0].args.values())) == (1, goal)


def test_a_drawing_with_only_keys_gets_buttons(visit, stack, start_daemon, tmp_path):
    slow = tmp_path / "slow.py"
    slow.write_text((ROOT / "examples/light_cycles.py").read_text().replace("0.15", "60"))
    page, client = against_client(visit, start_daemon(config_with(slow)), stack, "light_cycles")
    press(page, "ArrowUp")
    assert client.wait_for(notices.Recorded).entry.actions[0].args == {"heading": "up"}


def test_an_account_plays_and_a_wrong_password_is_told(daemon, visit, stack):
    client = greeted(stack, daemon, "Client")
    url = f"{daemon.url}/rooms/{client.create_room('whist').room.id}"
    page = sit(visit(url), "Member", "correct horse")
    page.reload()
    expect(page.get_by_role("button", name="Leave")).to_be_visible()
    assert [member.guest for member in client.look().room.members] == [True, False]
    other = visit(url)
    other.locator("#sit [name=name]").fill("Member")
    other.locator("#sit [name=password]").fill("wrong")
    press(other, "Take a seat")
    expect(other.locator("#toast")).to_contain_text("password")
    client.ask(requests.Kick(player=client.look().room.members[1].id), notices.Ok)
    expect(page.locator("#curtain")).to_have_text("You were put out of the room")


def test_a_room_that_is_gone_offers_a_new_game(daemon, visit):
    page = visit(f"{daemon.url}/rooms/99999")
    expect(page.locator("#trouble")).to_have_text("There is no such room.")
    expect(page.get_by_role("button", name="Create a room")).to_be_visible()
