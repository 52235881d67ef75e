"""The Python client in games that ask and emit."""

import asyncio

import pytest

from gameserver.client import connect
from tests.client.test_client import counting, in_asyncio
from tests.support.daemon import Daemon, listen
from tests.support.needs import ROOT
from tests.support.relay import Relay


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    games = [f"--game={ROOT}/tests/support/{name}.py" for name in ("bazaar", "raids")]
    with Daemon(tmp_path_factory.mktemp("daemon"), listen("web"), games) as daemon:
        yield daemon


def names(events):
    return [each.name for each in events]


@pytest.mark.parametrize("lost", ["request", "answer"])
@in_asyncio
async def test_turns_go_through_questions_and_each_answer_is_played_once(daemon, stack, lost):
    relay = stack.enter_context(Relay(lambda: daemon["web"]))

    async def play(room, cut):
        asked = 0
        async for _ in room.turns():
            if room.question is None:
                await room.act("raid")
            else:
                asked += 1
                cut()
                await room.answer(next(it for it in room.question.choices if it != 13))
        return asked

    async with counting(relay.url, daemon.url, "raids") as (mine, theirs):
        heard = []
        theirs.on("event", heard.append)
        asked = await asyncio.gather(
            play(mine, lambda: relay.cut_at_next(lost)), play(theirs, lambda: None)
        )
        assert (asked, mine.outcome.winner, theirs.question) == ([2, 3], 0, None)
        assert names(heard) == ["raid", "draw", "raid"] * 2 + ["raid", "draw"]
        assert list(theirs.events) == heard
        assert names(mine.events) == ["raid", "raid", "draw"] * 2 + ["raid"]


@in_asyncio
async def test_history_events_and_numbers_follow_an_undo_within_one_turn(daemon):
    async with counting(daemon.url, daemon.url, "bazaar") as (mine, theirs):
        async for _ in mine.turns():
            await mine.act("chop")
            await mine.act("chop")
            assert (mine.can_undo_alone, theirs.can_undo_alone) == (True, False)
            await mine.undo()
            assert (mine.view["wood"], len(mine.history)) == (1, 1)
            assert names(mine.events) == ["chop", "tired"]
            await mine.act("trade")
            await mine.answer({"wood": 1})
            break
        await theirs.until(lambda: theirs.question)
        assert (names(theirs.events), len(theirs.history)) == (["chop", "offer"], 3)


@in_asyncio
async def test_the_waiting_view_is_kept_apart_from_the_last_matchs(daemon):
    async with counting(daemon.url, daemon.url, "bazaar") as (mine, theirs):
        await mine.act("chop")
        await mine.resign()
        await theirs.until(lambda: theirs.outcome)
        await theirs.act("sell", ware="salt")
        await mine.until(lambda: mine.waiting_view)
        assert (mine.view["wood"], mine.waiting_view) == (1, {"stalls": {"1": "salt"}, "wood": 0})
        async with connect(daemon.url) as late:
            assert (await late.join(mine.id, mine.key)).waiting_view == mine.waiting_view
