import csv
import json
import re

from playwright.sync_api import expect

from gameserver.codecs.native.client import NativeClient
from tests.support.browser import browser, expect_accessible, visit  # noqa: F401
from tests.support.contests import Contest, piped
from tests.support.matches import request

NAME = "<b>far & away"


def cells(page, table):
    rows = page.locator(f"#{table} tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_the_page_follows_the_games_and_has_the_tables_of_the_files(tmp_path, stack, visit):  # noqa: F811
    contest = Contest(tmp_path, {"home": piped(), NAME: {}}, game="gomoku", move_time=100)
    running = stack.enter_context(contest.start("--serve"))
    stack.callback(running.kill)
    url = re.search(r"http://\S+", running.stdout.readline())[0]
    page = visit(f"{url}/tournament", viewport={"width": 1920, "height": 1080})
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
    expect_accessible(page)
    next(line for line in running.stdout if "Ctrl-C" in line)
    undrawn = {"frames": [{"view": {"best_bid": [3, 4]}}]}
    page.route("**/frames?*", lambda it: it.fulfill(json=undrawn))
    page.reload()
    expect(page.locator("#view")).to_have_text("Best bid: 3, 4")
    page.unroute_all()

    for table in "standings", "crosstable":
        with (contest.out / f"{table}.csv").open(newline="") as file:
            assert cells(page, table)[1:] == list(csv.reader(file))[1:]
    assert "Elo low" in cells(page, "standings")[0]
    players = json.loads(request(f"{url}/api/leaderboard/gomoku")[2])["players"]
    assert [each["name"] for each in players] == ["home", NAME]
    page.locator("#crosstable td a").first.click()
    expect(page.get_by_role("link", name="Watch")).to_have_count(2)
    expect_accessible(page)
    page.get_by_role("link", name="Watch").first.click()
    expect(page).to_have_url(f"{url}/matches/{contest.table('games')[0]['match']}")
