import csv
import json
import re

import pytest
from playwright.sync_api import expect

from gameserver.codecs.native.client import NativeClient
from gameserver.tools.contests.standings import Standings
from gameserver.tools.contests.terms import read_terms
from tests.support.browser import browser, expect_accessible_on_any_screen, visit  # noqa: F401
from tests.support.contests import Contest, piped
from tests.support.matches import request

pytestmark = pytest.mark.long

NAME = "<b>far & away"


def cells(page, table):
    rows = page.locator(f"#{table} tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_the_page_follows_the_games_and_has_the_tables_of_the_files(tmp_path, stack, visit):  # noqa: F811
    contest = Contest(tmp_path, {"home": piped(), NAME: {}}, game="gomoku", move_time=100)
    running = stack.enter_context(contest.start("--serve"))
    stack.callback(running.kill)
    url = re.search(r"http://\S+", running.stdout.readline())[0]
    page = visit(url, viewport={"width": 1920, "height": 1080})
    entrant = stack.enter_context(NativeClient(url))
    entrant.hello("far", token=next((contest.out / "tokens").iterdir()).read_text().strip())

    for number in 1, 2:
        entrant.quick_match("gomoku")
        expect(page.locator("#title")).to_contain_text(f"Round {number}")
        expect(page.locator("#live")).to_be_visible()
        expect(page.locator("#board")).to_be_visible()
        expect(page.locator("#status")).to_have_text(f"{number - 1} of 2 games")
        entrant.do("resign")
        expect(page.locator("#verdict")).to_contain_text("home won")
    expect(page.locator("#status")).to_have_text("Finished: 2 of 2 games")
    expect_accessible_on_any_screen(page)
    next(line for line in running.stdout if "Ctrl-C" in line)
    undrawn = {"frames": [{"view": {"best_bid": [3, 4]}}]}
    page.route("**/frames?*", lambda it: it.fulfill(json=undrawn))
    page.reload()
    expect(page.locator("#view")).to_have_text("Best bid: 3, 4")
    page.route("**/replay?*", lambda it: it.fulfill(status=403, json={"error": "It is closed."}))
    page.reload()
    expect(page.locator("#verdict")).to_have_text(re.compile(r"home won.*\. It is closed\."))
    page.unroute_all()
    expect(page.locator("#board")).to_be_visible()

    for table in "standings", "crosstable":
        with (contest.out / f"{table}.csv").open(newline="") as file:
            assert cells(page, table)[1:] == list(csv.reader(file))[1:]
    assert "Elo low" in cells(page, "standings")[0]
    players = json.loads(request(f"{url}/api/leaderboard/gomoku")[2])["players"]
    assert [each["name"] for each in players] == ["home", NAME]
    page.locator("#crosstable td a").first.click()
    expect(page.get_by_role("link", name="Watch")).to_have_count(2)
    expect_accessible_on_any_screen(page)
    page.get_by_role("link", name="Watch").first.click()
    expect(page).to_have_url(f"{url}/matches/{contest.table('games')[0]['match']}")


OUT_OF_VIEW = """(selector) => [...document.querySelectorAll(selector)].filter((cell) => {
    const box = cell.getBoundingClientRect(), card = cell.closest(".card").getBoundingClientRect();
    const isCut = box.right > card.right + 1 || cell.scrollWidth > cell.clientWidth;
    return !box.width || isCut || (innerWidth > innerHeight && box.bottom > innerHeight);
}).map((cell) => cell.textContent)"""
NAMES_AND_POINTS = "#standings tbody :is(th, .points, .percent)"


def test_names_and_points_are_in_view_on_a_phone_and_on_a_projector(tmp_path, stack, visit):  # noqa: F811
    contest = Contest(tmp_path, {"a": {}, "b": {}}, game="gomoku")
    running = stack.enter_context(contest.start())
    stack.callback(running.kill)
    url = re.search(r"http://\S+", running.stdout.readline())[0]
    state, page = json.loads(request(f"{url}/api/tournament")[2]), visit("about:blank")
    page.route("**/api/tournament?*", lambda it: it.fulfill(json=state))

    for bots, width, height, wanted in [
        (16, 390, 844, NAMES_AND_POINTS),
        (24, 1024, 768, NAMES_AND_POINTS),
        (4, 1280, 720, f"{NAMES_AND_POINTS}, #crosstable :is(th, td)"),
        (16, 1920, 1080, f"{NAMES_AND_POINTS}, #crosstable :is(th, td)"),
    ]:
        names = [f"Student number {number:05}" for number in range(bots)]
        standings = Standings(read_terms(Contest(tmp_path, dict.fromkeys(names, "python3")).file))
        (head, *rows), (top, *crossed) = standings.tables()
        figures = [120, 100, 10, 10, 105.5, 51.125, -338.5, -456.7, -123.4, 87.9, 10]
        state["standings"] = [head, *([*row[:2], *figures] for row in rows)]
        state["crosstable"] = [top, *([*row[:2], *[3.5] * bots] for row in crossed)]
        page.set_viewport_size({"width": width, "height": height})
        page.goto(url)
        expect(page.locator("#standings tbody tr")).to_have_count(bots)

        assert page.evaluate(OUT_OF_VIEW, wanted) == [], (bots, width)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
