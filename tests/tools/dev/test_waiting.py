"""Questions, calls, events and undo on the page of `gameserver dev`."""

from contextlib import closing
from threading import Thread

import pytest
from playwright.sync_api import expect

from gameserver.server.web import loopback
from gameserver.tools.dev.server import Page
from gameserver.tools.dev.steps import Act, FinishCall, Setup, Wait
from gameserver.tools.dev.workbench import Workbench
from tests.support.browser import browser, expect_accessible, press, visit  # noqa: F401
from tests.tools.dev.test_dev import run_as_test

RULES = """\
from pathlib import Path
from pydantic import BaseModel
from gameserver import CallFailed, Game, IllegalMove, action, player_name

class Offer(BaseModel):
    wood: int

def price(identity):
    with Path(__file__).with_name("calls.txt").open("a") as file:
        print(identity, file=file)
    return len(identity)

class Barter(Game):
    name = "barter"
    seats = ("red", "blue")
    gold: int = 0

    @action
    def chop(self, turn):
        turn.emit("chop", text="You chop", to=turn.seat)
        turn.keep()
        turn.allow_undo()

    @action
    async def trade(self, turn):
        offer = await turn.ask(0, "What do you offer?", Offer, Offer(wood=1))
        if await turn.ask(1, f"Trade with {player_name(0)}?", ["yes", "never"]) == "never":
            raise IllegalMove("Be kind.")
        try:
            self.gold += offer.wood * await turn.call(price, turn.identity(0))
        except CallFailed:
            self.gold = -1
        turn.emit("traded", text=f"{player_name(1)} trades")
"""


@pytest.fixture
def bench(tmp_path):
    (file := tmp_path / "barter.py").write_text(RULES)
    with closing(Workbench(file, Setup(identities=["ada"]))) as bench:
        bench.reload()
        yield bench


def test_the_page_asks_calls_once_and_gives_a_test(bench, stack, visit, tmp_path):  # noqa: F811
    server = stack.enter_context(loopback.server(Page(bench, "").respond, 0))
    Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    page = visit(f"http://127.0.0.1:{server.server_port}/")
    red, blue = (page.get_by_role("region", name=name) for name in ("red", "blue"))

    press(red, "chop")
    expect(page.locator(".events li")).to_have_text(["You chop"])
    press(red, "Undo")
    expect(page.locator(".events li")).to_have_count(0)
    press(red, "trade")
    red.get_by_label("Wood").fill("2")
    press(red, "Answer")
    expect(blue.locator(".question strong")).to_have_text("Trade with red?")
    press(blue, "never")
    expect(page.locator("#refusal")).to_have_text("Be kind.")
    press(blue, "yes")
    expect(page.locator("#call code")).to_have_text("price('ada')")
    expect_accessible(page)
    press(page, "Make the call")
    expect(red.locator(".events li")).to_have_text(["blue trades"])

    bench.reload()
    assert bench.state["position"]["state"] == {"gold": 6}
    run_as_test(bench.state["position"]["test"], tmp_path)
    assert (tmp_path / "calls.txt").read_text() == "ada\n"

    press(page, "Step back")
    page.get_by_label("Result").fill("50")
    press(page, "Give this result")
    expect(page.locator("#state")).to_contain_text('"gold": 100')


def test_a_call_after_timeouts_waits_and_a_real_one_that_fails_is_no_step(bench):
    bench.begin(Setup())
    bench.add(Act(seat=0, name="trade"))
    for _ in range(2):
        [skip] = bench.state["position"]["skips"]
        assert bench.add(Wait(**skip["step"])) is None
    assert bench.state["position"]["call"] == "price(None)"
    assert "stands still" in bench.add(Wait(seconds=1))
    assert "barter.py:11: TypeError" in bench.make_call()
    bench.add(FinishCall(fails=True))
    assert bench.state["position"]["state"] == {"gold": -1}
    assert bench.state["position"]["steps"][3:] == ["match.finish_call(Exception())"]
