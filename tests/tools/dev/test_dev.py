import re
import runpy
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from benchmarks.backends import free_port
from gameserver.codecs.native.client import NativeClient
from gameserver.tools.dev.steps import Act, Join, Leave, Setup, Tick, Wait
from gameserver.tools.dev.workbench import Workbench
from tests.support.browser import browser, expect_accessible_on_any_screen, visit  # noqa: F401
from tests.support.daemon import BIN, eventually
from tests.support.plugins import EXAMPLES

RULES = """\
from gameserver import Game, Grid, IllegalMove, Table, Turn, action
from prices import BONUS

class Claim(Game):
    name = "claim"
    seats = ("red", "blue")
    board: Grid = Grid.empty(width=3, height=1)
    points: int = 0

    def setup(self, table: Table) -> None:
        table.set_timer("bonus", 20)

    def on_timer(self, table: Table, name: str) -> None:
        self.points += BONUS

    @action
    def mark(self, turn: Turn, x: int, y: int) -> None:
        if self.board[x, y] is not None:
            raise IllegalMove("That cell is taken.")
        self.board[x, y] = turn.seat
        self.points += 1
"""


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "prices.py").write_text("BONUS = 100\n")
    (file := tmp_path / "claim.py").write_text(RULES)
    return file


def mark(seat, x):
    return Act(seat=seat, name="mark", args={"x": x, "y": 0})


def run_as_test(source, folder):
    (folder / "copied.py").write_text(source)
    sys.path.insert(0, str(folder))
    before = set(sys.modules)
    try:
        runpy.run_path(str(folder / "copied.py"))["test_this_match"]()
    finally:
        for name in set(sys.modules) - before:
            if str(folder) in (getattr(sys.modules[name], "__file__", None) or ""):
                del sys.modules[name]


def test_the_page_follows_each_save(rules, stack, visit, tmp_path):  # noqa: F811
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("My own page")
    command = [BIN / "gameserver", "dev", rules, f"--port={free_port()}", "--page-port=0"]
    dev = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(dev.terminate)
    url, daemon = re.findall(r"http://\S+", "".join(dev.stdout.readline() for _ in range(3)))
    page = visit(url, permissions=["clipboard-read", "clipboard-write"])
    red, blue = (page.get_by_role("region", name=name) for name in ("red", "blue"))
    state, problem = page.locator("#state"), page.locator("#problem")

    red.locator(".target").first.click()
    expect(blue.locator(".tag")).to_contain_text("on turn")
    blue.get_by_text("Actions").click()
    for key in "XY":
        blue.get_by_label(key, exact=True).fill("0")
    blue.get_by_role("button", name="Mark", exact=True).click()
    expect(page.locator("#refusal")).to_have_text("That cell is taken.")
    expect_accessible_on_any_screen(page)
    blue.locator(".target").last.click()
    page.get_by_role("button", name="Skip to timer bonus (20 s)").click()
    expect(state).to_contain_text('"points": 102')

    rules.write_text(RULES.replace("points += 1", "points += 2"))
    expect(state).to_contain_text('"points": 104')
    rules.write_text(RULES + '        if x: turn.win("{player 0} was slow")\n')
    expect(page.locator("#outcome")).to_have_text("The match is over: win. red was slow")
    rules.write_text(RULES.replace("points += 1", "points += <b>"))
    expect(problem.locator("mark")).to_have_text("21 self.points += <b>")
    rules.write_text(RULES)
    expect(problem).to_be_hidden()
    page.get_by_role("button", name="Copy as a test").click()
    expect(page.get_by_role("status")).to_have_text("The test is copied.")
    run_as_test(copied := page.evaluate("navigator.clipboard.readText()"), tmp_path)
    assert "    blue.mark(x=2, y=0)\n    match.wait(20)\n    assert " in copied

    page.get_by_label("Players").fill("5")
    page.get_by_role("button", name="New match").click()
    expect(page.locator("#setup-refusal")).to_have_text("claim is for 2 players, not 5.")

    page.get_by_role("button", name="Step back").click()
    expect(state).to_contain_text('"points": 2')
    page.get_by_role("button", name="Let time run").click()
    expect(page.locator("#steps li").last).to_have_text(re.compile(r"match.wait\((0.[3-9]|\d\.)"))
    assert page.locator("#steps li").count() == 3

    fetch = build_opener(ProxyHandler({})).open
    for foreign in {"Origin": "https://elsewhere.example"}, {"Host": "elsewhere.example"}:
        with pytest.raises(HTTPError, match="403"):
            fetch(Request(f"{url}/go", b"0", foreign))

    def own_page():
        try:
            return fetch(daemon).read()
        except OSError:
            return None

    assert eventually(own_page, 60) == b"My own page"
    with NativeClient(daemon, 30) as client:
        client.hello("Ada")
        assert client.quick_match("claim").room.game == "claim"
    dev.terminate()
    assert (dev.wait(30), own_page()) == (0, None)
    assert not (tmp_path / "gameserver-data").exists()


def test_steps_outlast_rules_that_refuse_or_fail(rules):
    def saved(text, file=rules):
        file.write_text(text)
        assert bench.is_stale()
        bench.reload()
        return bench.problem, bench.state["position"]["reached"]

    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        assert [bench.add(it) for it in (mark(0, 0), mark(1, 1), Wait(seconds=20))] == [None] * 3
        assert bench.add(mark(1, 2)) == "It is not your turn."
        refusing = RULES.replace("is not None:", "is not None or x == 1:")
        assert saved(refusing) == ("Step 2 is now refused: That cell is taken.", 1)
        problem, reached = saved(RULES.replace("+= BONUS", "+= BONUS // 0"))
        assert (problem.startswith(f"{rules}:14: ZeroDivisionError"), reached) == (True, 2)
        assert bench.state["position"]["test"].endswith("match.wait(20)\n")
        problem, _ = saved(RULES.replace("self.points += 1", "while True: pass"))
        assert problem.startswith(f"{rules}:21: Overrun")
        assert "ended their process" in saved("import os; os._exit(1)")[0]
        assert saved(RULES) == (None, 3)
        assert "prices.py:1: NameError" in saved("BONUS = tw", rules.with_name("prices.py"))[0]
        assert saved("BONUS = 500", rules.with_name("prices.py")) == (None, 3)
        assert bench.state["position"]["state"]["points"] == 502
        assert not bench.is_stale()


def test_a_new_match_that_is_refused_leaves_the_old_one_with_its_steps(rules):
    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        bench.add(mark(0, 0))
        assert bench.begin(Setup(players=5)) == "claim is for 2 players, not 5."
        bench.reload()
        assert (bench.problem, bench.state["setup"]) == (None, Setup())
        assert bench.state["position"]["steps"] == ["red.mark(x=0, y=0)"]


def test_a_new_match_whose_setup_fails_shows_no_old_steps(rules):
    rules.write_text(RULES.replace('"bonus", 20', '"bonus", 20 / (3 - table.seat_count)'))
    rules.write_text(rules.read_text().replace('("red", "blue")', "range(2, 4)"))
    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        bench.add(mark(0, 0))
        bench.begin(Setup(players=3))
        assert "ZeroDivisionError" in bench.problem
        assert (bench.state["position"], bench.state["games"]) == (None, ["claim"])


def test_the_match_follows_its_game_to_a_new_name(rules):
    rules.write_text(RULES + '\nclass Other(Claim):\n    name = "other"\n')
    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        bench.begin(Setup(game="other"))
        bench.add(mark(0, 0))
        rules.write_text(rules.read_text().replace('"other"', '"renamed"'))
        bench.reload()
        position = bench.state["position"]
        assert (bench.problem, position["game"]["name"], position["reached"]) == (
            None,
            "renamed",
            1,
        )


def test_a_save_of_a_file_that_the_rules_read_counts_but_not_of_one_that_they_write(rules):
    bonus, step, log = (rules.with_name(name) for name in ("bonus.txt", "step.txt", "log.txt"))
    rules.with_name("prices.py").write_text(f"BONUS = int(open({str(bonus)!r}).read())")
    reading = f"+= int(open({str(step)!r}).read())"
    writing = f"        open({str(log)!r}, 'a').write('.'); open({str(log)!r}).read()\n"
    rules.write_text(RULES.replace("+= 1", reading) + writing)
    step.write_text("1")
    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        assert "FileNotFoundError" in bench.problem
        for file, text, points in (bonus, "100", 101), (step, "22", 122), (bonus, "5", 27):
            file.write_text(text)
            assert bench.is_stale()
            bench.reload()
            if not bench.state["position"]["steps"]:
                bench.add(mark(0, 0))
                bench.add(Wait(seconds=20))
            assert bench.state["position"]["state"]["points"] == points
            assert not bench.is_stale()


def test_each_seat_has_its_own_view_and_the_state_has_all():
    with closing(bench := Workbench(EXAMPLES / "whist.py", Setup(players=4, seed=3))):
        bench.reload()
        position = bench.state["position"]
    views = [str(each["view"]) for each in (*position["seats"], position["watcher"])]
    assert len({*views, str(position["state"])}) == 6


def test_a_match_in_real_time_is_copied_as_a_test_that_passes(tmp_path):
    (file := tmp_path / "my-arena.py").write_text(Path(EXAMPLES / "arena.py").read_text())
    with closing(bench := Workbench(file, Setup(players=2, seed=5))):
        bench.reload()
        running = [Wait(seconds=0.1, merges=True)] * 7
        steps = Tick(), *running, Join(), *running, Leave(seat=0)
        assert {bench.add(step) for step in steps} == {None}
        position = bench.state["position"]
    assert position["steps"][1:3] == ["match.wait(0.7)", "seat2 = match.join()"]
    run_as_test(position["test"], tmp_path)


def test_a_setup_that_refuses_shows_its_reason_and_another_can_be_tried(rules):
    timer = 'table.set_timer("bonus", 20)'
    refusal = 'if table.seat_count == 2:\n            raise IllegalMove("Two are too few.")'
    rules.write_text(RULES.replace(timer, refusal).replace('("red", "blue")', "range(2, 4)"))
    with closing(bench := Workbench(rules, Setup())):
        bench.reload()
        assert bench.problem == "Two are too few."
        bench.begin(Setup(players=3))
        assert bench.problem is None
