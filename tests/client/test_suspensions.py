"""The Python client, and what the operator sees, when a real daemon suspends a match."""

import asyncio

import pytest

from gameserver.client import Refused, connect
from tests.client.test_client import counting, in_asyncio
from tests.support.daemon import run_cli
from tests.support.suspensions import MENDED, RENAMED, deploy, tally_daemon


@pytest.fixture
def served(tmp_path, stack):
    return stack.enter_context(tally_daemon(tmp_path))


@in_asyncio
async def test_a_failing_rule_ends_the_act_and_the_turns_in_words(served):
    daemon, _ = served
    async with counting(daemon.url, daemon.url, "tally") as (mine, theirs):
        waiting = asyncio.ensure_future(anext(theirs.turns()))
        for attempt in mine.act("add", number=9), waiting, theirs.act("add", number=1):
            with pytest.raises(Refused, match="suspended: a rule has failed") as caught:
                await attempt
            assert caught.value.is_suspension
        await theirs.closed()
        assert theirs.outcome is None
    assert f"of tally, in room {mine.id}, is suspended: a rule has failed" in daemon.log
    listing = run_cli("room", "list", "--server", daemon.url, "--data", daemon.data).stdout
    assert "Ada, Bo  suspended: a rule has failed" in listing


@in_asyncio
async def test_a_guest_is_told_after_a_restart_and_plays_on_after_the_next(served):
    daemon, relay = served
    async with connect(relay.url, name="Ada") as ada, connect(relay.url, name="Bo") as bo:
        mine, theirs = await ada.quick_match("tally"), await bo.quick_match("tally")
        await mine.until(lambda: mine.match)
        secret, told = bo.secret, asyncio.Queue()
        bo.on("suspended", told.put_nowait)
        await asyncio.to_thread(deploy, daemon, relay, RENAMED)
        with pytest.raises(Refused, match="suspended: the server does not have its game"):
            await anext(theirs.turns())
        assert (await told.get()).room == theirs.id
        assert [each.suspended for each in await bo.my_rooms()] == [
            "the server does not have its game"
        ]
        assert b'gameserver_suspended_rooms{game="tally"} 1.0' in daemon.fetch("/metrics")[1]
        assert bo.secret == secret
    await asyncio.to_thread(deploy, daemon, relay, MENDED)
    async with connect(daemon.url, secret=secret) as bo:
        assert (bo.room.id, bo.room.view) == (theirs.id, {"total": 0})
    assert b'gameserver_suspended_rooms{game="tally"} 0.0' in daemon.fetch("/metrics")[1]
