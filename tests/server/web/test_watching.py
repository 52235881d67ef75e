"""The front page, the match page and replays, in Chromium."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.games.gomoku import Gomoku
from gameserver.games.paper_soccer import PaperSoccer
from gameserver.server.replays import jsonl
from tests.support.browser import PHONE, expect_accessible, press
from tests.support.daemon import eventually, listen
from tests.support.link import Link
from tests.support.matches import (
    FIVE_IN_A_ROW,
    HOSTILE,
    finished_gomoku,
    greeted,
    place,
    record_of,
    start_match,
    stones,
)
from tests.support.needs import ROOT, program

pytestmark = pytest.mark.long

STONES = '#board circle[r="0.45"]'


def expect_stones(page, points):
    drawn = page.locator(STONES)
    expect(drawn).to_have_count(len(points))
    places = drawn.evaluate_all("all => all.map(s => [s.cx.baseVal.value, s.cy.baseVal.value])")
    assert sorted(map(tuple, places)) == sorted(points)


def expect_moves(page, texts):
    expect(page.locator("#moves li > :nth-child(3)")).to_have_text(texts)


def spelt(points):
    return [f"place {x}, {y}" for x, y in points]


@pytest.mark.parametrize("listed", [True, False])
def test_joining_midway_shows_the_position_and_then_each_move_once(daemon, stack, visit, listed):
    match, clients = start_match(stack, daemon, "gomoku", "Ada", "Bo", listed=listed)
    place(clients, FIVE_IN_A_ROW[:3])
    page = visit(f"{daemon.url}/matches/{match}")
    place(clients, FIVE_IN_A_ROW[3:5], first=3)  # while the page is still connecting
    expect_stones(page, FIVE_IN_A_ROW[:5])
    expect(page.locator(".on-turn bdi")).to_have_text("Bo")
    with pytest.raises(Refused):
        clients[1].act("place", x=0, y=0)
    place(clients, FIVE_IN_A_ROW[5:], first=5)
    expect(page.locator("#verdict")).to_have_text("Ada won")
    expect_stones(page, FIVE_IN_A_ROW)
    refusal = "Refused: place (x 0, y 0): There is a stone at (0, 0) already."
    expect_moves(page, [*spelt(FIVE_IN_A_ROW[:5]), refusal, *spelt(FIVE_IN_A_ROW[5:])])
    expect(page.locator("#chart rect")).to_have_count(9)
    expect(page.locator("#statistics tbody td:first-of-type")).to_have_text(["5", "4"])


def test_a_watcher_can_look_back_while_play_goes_on_and_sees_an_undo(daemon, stack, visit):
    match, clients = start_match(stack, daemon, "gomoku", "Ada", "Bo")
    place(clients, FIVE_IN_A_ROW[:2])
    page = visit(f"{daemon.url}/matches/{match}")
    expect(page.locator(".clock.running")).to_have_text(re.compile(r"[45]:\d\d"))
    page.keyboard.press("ArrowLeft")
    place(clients, FIVE_IN_A_ROW[2:4])
    expect(page.locator("#counter")).to_have_text("1 / 4")
    expect_stones(page, FIVE_IN_A_ROW[:1])
    page.keyboard.press("End")
    clients[1].do("undo")
    clients[0].do("undo")
    clients[1].act("place", x=9, y=9)
    expect_moves(page, spelt([*FIVE_IN_A_ROW[:3], (9, 9)]))
    expect(page.locator(f'{STONES}[cx="9"]')).to_be_visible()


def test_a_replay_goes_by_slider_keys_buttons_and_play(daemon, stack, visit):
    page = visit(f"{daemon.url}/matches/{finished_gomoku(stack, daemon, 'Ada', 'Bo')}")
    expect_stones(page, FIVE_IN_A_ROW)
    for go, step in [
        (lambda: page.get_by_label("Position", exact=True).fill("4"), 4),
        (lambda: page.keyboard.press("ArrowRight"), 5),
        (lambda: page.get_by_label("Step back").click(), 4),
        (lambda: page.locator("#moves").get_by_text("place 3, 0").click(), 7),
        (lambda: page.keyboard.press("Home"), 0),
    ]:
        go()
        expect(page.locator("#counter")).to_have_text(f"{step} / 9")
        expect_stones(page, FIVE_IN_A_ROW[:step])
    page.get_by_label("Speed").select_option("16")
    page.get_by_label("Play", exact=True).click()
    expect_stones(page, FIVE_IN_A_ROW)
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    expect(page.locator("#date")).to_contain_text(re.compile(r"20\d\d"))

    page.get_by_label("Full screen").click()
    expect(page.locator(":fullscreen #game")).to_have_text("Gomoku")
    expect(page.locator(":fullscreen #verdict")).to_have_text("Ada won")
    page.get_by_label("To the start").click()
    page.keyboard.press("Space")  # plays, and presses neither button again
    expect(page.locator(":fullscreen #counter")).to_have_text("9 / 9")


def test_a_real_time_match_is_shown_live_and_replayed(daemon, stack, visit):
    match, (racer,) = start_match(stack, daemon, "coin_race", "Solo")
    page = visit(f"{daemon.url}/matches/{match}")
    for score in 1, 2:
        racer.act("score", score=score)
        expect(page.locator("#board text")).to_have_text(str(score))
        page.wait_for_timeout(110)  # into the next step
    racer.do("leave")
    expect(page.locator("#verdict")).to_have_text("Solo won with a score of 2")
    page.locator("#moves").get_by_text("has a score of 1").click()
    expect(page.locator("#board text")).to_have_text("1")
    page.keyboard.press("Space")
    expect(page.locator("#board text")).to_have_text("2")


def test_after_the_end_a_secret_game_can_be_seen_as_each_seat(daemon, stack, visit):
    match, clients = start_match(stack, daemon, "dice", "A", "B", "C")
    mine = clients[2].look().view["mine"][0]
    page = visit(f"{daemon.url}/matches/{match}")
    expect(page.locator("#view")).to_have_text("Mine: none")
    expect(page.get_by_label("Whose view")).to_be_hidden()
    for client in clients[:2]:
        client.do("resign")
    page.get_by_label("Whose view").select_option("As C")
    expect(page.locator("#view")).to_have_text(f"Mine: {mine}")


def test_the_front_page_starts_empty_updates_itself_and_pages(start_daemon, stack, visit):
    daemon = start_daemon(listen("web") + listen("xmlbot"))
    page = visit(daemon.url)
    expect(page.get_by_text("gameserver demo")).to_be_visible()
    expect(page.get_by_text("tcp://{}:{}".format(*daemon["xmlbot"]))).to_be_visible()
    for n in range(13):
        finished_gomoku(stack, daemon, f"Winner {n}", "Loser")
    start_match(stack, daemon, "paper_soccer", "Ada", "Bo")
    expect(page.locator("#rooms li")).to_have_text(["Ada", "Bo"])
    expect(page.get_by_text("Nothing is on")).to_be_hidden()
    winners = page.locator("#matches .winner")
    expect(winners).to_have_text([f"Winner {n}" for n in range(12, 0, -1)])
    search = page.get_by_label("Search by player")
    search.fill("winner")
    press(page, "Older")
    expect(winners).to_have_text(["Winner 0"])
    page.locator("#matches a").click()
    expect(page.locator("#verdict")).to_have_text("Winner 0 won")
    for come_back in page.go_back, page.reload:
        come_back()
        expect(winners).to_have_text(["Winner 0"])
        expect(search).to_have_value("winner")
    page.go_back()
    expect(winners).to_have_count(12)
    search.fill('"winner 1"')
    expect(page.locator("#matches .result")).to_have_text(["Winner 1 won"])
    page.get_by_label("Game", exact=True).select_option("Paper soccer")
    expect(page.get_by_text("No finished match fits this search.")).to_be_visible()


@pytest.mark.parametrize("link", ["JSON Lines", "XML log"])
def test_a_downloaded_file_opens_again_and_a_cut_one_says_where(daemon, stack, visit, link):
    page = visit(f"{daemon.url}/matches/{finished_gomoku(stack, daemon, 'Ada', 'Bo')}")
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    saved = download.value.path().read_bytes()
    page.goto(daemon.url)
    open_file(page, saved[:-60])
    expect(page.locator("#file-trouble")).to_have_text(re.compile(r"saved: Line \d+ is cut short"))
    open_file(page, b"\n" * 300_000 + saved)  # more than fits in one request
    expect(page.locator("#verdict")).to_have_text("Ada won")
    expect(page.locator("#status")).to_have_text("opened file")
    expect(page.get_by_text("moves not checked")).to_be_hidden()
    expect_stones(page, FIVE_IN_A_ROW)


def open_file(page, content):
    page.locator("#file").set_input_files({"name": "saved", "mimeType": "", "buffer": content})


def test_a_match_whose_rules_are_gone_shows_its_history_and_result(daemon, visit):
    page = visit(daemon.url)
    open_file(page, jsonl.write(record_of(Gomoku, stones(FIVE_IN_A_ROW))).replace(b"gomoku", b"go"))
    expect(page.locator("#curtain")).to_have_text("The rules of go are not installed here.")
    expect(page.get_by_text("moves not checked")).to_be_visible()
    expect(page.locator("#verdict")).to_have_text("Ada won")
    expect_moves(page, spelt(FIVE_IN_A_ROW))


def test_a_damaged_file_and_half_a_turn_are_put_in_plain_words(daemon, visit):
    def download(link):
        with page.expect_download() as saved:
            page.get_by_role("link", name=link).click()
        return saved.value.path().read_bytes()

    def steps(*directions):
        return jsonl.write(record_of(PaperSoccer, [("step", {"direction": d}) for d in directions]))

    page = visit(daemon.url)
    open_file(page, half := steps(0, 2, 5))
    assert b"only whole turns. The last began with: 5" in download("XML log")
    picture = download("SVG")
    page.goto(daemon.url)
    for content, words in [
        (picture, "This is a picture, which has no moves. Open JSON Lines or an XML log."),
        (half.replace(b'"ms":200', b'"ms":-5000'), "Line 3: a time cannot be below 0."),
        (half.replace(b'"at":2000,', b""), 'Line 3: the field "at" is missing.'),
    ]:
        open_file(page, content)
        expect(page.locator("#file-trouble")).to_have_text(f"saved: {words}")
    open_file(page, steps(*[6] * 6))
    expect(page.locator("#verdict")).to_have_text("Ada won (own goal by Bo)")


def test_a_hostile_name_is_text_everywhere_and_fits_a_phone(daemon, stack, visit):
    match = finished_gomoku(stack, daemon, HOSTILE, "W" * 64)
    start_match(stack, daemon, "gomoku", HOSTILE, "W" * 64)
    page = visit(daemon.url, **PHONE)
    for path, places in {
        "/": ["#rooms", "#matches .result:visible >> nth=0"],
        f"/matches/{match}": ["#seats", "#verdict", "#statistics"],
    }.items():
        page.goto(daemon.url + path)
        for where in places:
            expect(page.locator(where)).to_contain_text(HOSTILE)
        expect(page.locator("main img")).to_have_count(0)
        expect_accessible(page)
    assert page.title().startswith(HOSTILE)


def test_names_lead_to_an_accounts_ratings_and_matches(daemon, stack, visit):
    names = "Émile/&?", "Émile 2"
    clients = [stack.enter_context(NativeClient(daemon.url, timeout=60)) for _ in names]
    for client, name in zip(clients, names, strict=True):
        client.hello(name, password="a long one", create=True)
        client.quick_match("gomoku")
    clients[0].wait_for(notices.Started)
    place(clients, FIVE_IN_A_ROW)
    page = visit(f"{daemon.url}/leaderboard/gomoku", **PHONE)
    expect(page.locator("tbody tr").first.locator("td:visible")).to_contain_text(["1", "0", "0"])
    expect(page.get_by_role("link", name="Paper soccer")).to_be_visible()
    expect_accessible(page)
    page.get_by_role("link", name=names[0]).click()
    expect(page.locator("#ratings tbody td")).to_have_text([re.compile("±"), "1", "0", "0"])
    expect(page.locator("#matches .result")).to_have_text([f"{names[0]} won"])
    expect_accessible(page)
    page.locator("#matches").get_by_role("link", name=names[1]).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(names[1])
    finished_gomoku(stack, daemon, "Later", "Others")
    page.goto(daemon.url)
    page.get_by_label("Search by player").fill("émile")
    expect(page.locator("#matches .result")).to_have_text([f"{names[0]} won"])
    page.goto(f"{daemon.url}/leaderboard?limit=0")
    expect(page.get_by_role("heading", level=1)).to_have_text("There is a mistake in this address.")
    expect_accessible(page)


def test_a_room_that_has_closed_leads_to_its_replay_with_the_time_that_was_lost(
    daemon, stack, visit
):
    clients = [greeted(stack, daemon, name) for name in ("Slow", "Patient")]
    wish = requests.QuickMatch(game="gomoku", time_control=requests.Times(per_move=1))
    room, _ = (client.ask(wish, notices.SceneShown).scene.room.id for client in clients)
    clients[1].wait_for(notices.Farewell)
    page = visit(f"{daemon.url}/rooms/{room}")
    expect(page.locator("#verdict")).to_have_text("Patient won (Slow ran out of time)")
    expect(page.locator(".clock").first).to_have_text("1.0 s")
    expect_moves(page, ["ran out of time"])


def test_two_java_clients_are_watched_as_they_race(daemon, stack, visit, tmp_path):
    sources = (ROOT / "examples/java").rglob("*.java")
    subprocess.run([program("javac"), "-d", tmp_path, *sources], check=True)
    page = visit(daemon.url)
    link = stack.enter_context(Link(daemon["objectpackets"], holds_after=100_000))
    command = [program("java"), "-cp", tmp_path, "CoinRacers", *map(str, link.address), "Ike", "Jo"]
    racers = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
    stack.callback(racers.kill)
    rooms = eventually(
        lambda: [it for it in daemon.get("/api/rooms")["rooms"] if "'Ike'" in str(it)]
    )
    page.goto(f"{daemon.url}/rooms/{rooms[0]['id']}")
    expect(page.locator("#board text")).to_contain_text(["Ike", "Jo"])
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#sit")).to_be_hidden()
    link.is_open.set()
    expect(page.locator("#verdict")).to_have_text("Ike won 7 to 3")
    assert racers.wait(60) == 0
