"""One daemon on PostgreSQL, replaced by another as a container host does it."""

import asyncio
import os
import shutil
import signal
from contextlib import closing
from itertools import count

import pytest

from benchmarks.backends import PASSWORD, free_port
from gameserver.client import connect
from gameserver.framework.config import make_plan
from gameserver.framework.settings import ConfigError
from gameserver.framework.storage.database import transaction
from gameserver.framework.storage.postgres import PostgresStore
from gameserver.framework.storage.records import RoomsNumbered, TimeMarked
from gameserver.framework.storage.sql import ownership, rooms
from gameserver.tools.load.turns import scripted_game
from tests.support.daemon import Daemon, eventually, run_cli
from tests.support.relay import Relay
from tests.support.tables import native_guest, native_pair

CONFIG = """
database = "${DATABASE_URL}"

[[listen]]
protocol = "web"
endpoint = "tcp:${PORT}:interface=127.0.0.1"
"""
SECRET = "0123456789abcdef" * 2


@pytest.fixture
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def instance(database, stack, tmp_path):
    numbers = count()

    def start(config=CONFIG):
        variables = {"PORT": str(free_port()), "DATABASE_URL": database}
        daemon = Daemon(tmp_path / str(next(numbers)), config, env=os.environ | variables)
        daemon.variables = os.environ | variables
        return stack.enter_context(daemon)

    return start


def status(daemon):
    return daemon.get("/healthz")["status"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_new_instance_takes_over_under_play_and_nothing_is_lost(instance, stack, how):
    serving = old = instance()
    host = native_guest(stack, old, "Host")
    waiting_room = host.create_room("gomoku", "Ours", listed=False).room.id
    new = instance()
    assert (status(old), status(new), new.fetch("/api/rooms")[0]) == ("ok", "waiting", 503)
    balancer = stack.enter_context(Relay(lambda: serving["web"]))
    moves, all_seated = scripted_game(41), asyncio.Barrier(6)

    def replace():
        nonlocal serving
        serving = new
        old.process.send_signal(how)

    async def play(name):
        async with connect(balancer.url, name=name) as me:
            room = await me.quick_match("gomoku")
            await all_seated.wait()
            async for view in room.turns():
                step = sum(cell is not None for cell in view["board"]["cells"])
                if step == 20 and serving is old:
                    replace()
                await room.act("place", x=moves[step][0], y=moves[step][1])
            return room.outcome.results[room.seat]

    async def play_all():
        return await asyncio.gather(*(play(f"Player {n}") for n in range(6)))

    shutil.rmtree(old.data)
    assert sorted(asyncio.run(play_all())) == ["loss"] * 3 + ["win"] * 3
    matches = new.get("/api/matches")["matches"]
    assert len(matches) == 3
    for match in matches:
        actions = new.get(f"/api/matches/{match['id']}")["actions"]
        assert [(each["args"]["x"], each["args"]["y"]) for each in actions] == moves
    back = native_guest(stack, new, "?", secret=host.welcome.secret)
    assert [room.id for room in back.my_rooms()] == [waiting_room]
    for daemon in old, new:
        assert "Traceback" not in daemon.log
        assert PASSWORD not in daemon.log


def test_a_frozen_daemon_that_was_replaced_stores_nothing_and_stops(instance, stack):
    old = instance()
    black = min(native_pair(stack, old, "gomoku"), key=lambda client: client.look().seat)
    new = instance()
    old.process.send_signal(signal.SIGSTOP)
    stack.callback(old.process.send_signal, signal.SIGCONT)
    eventually(lambda: status(new) == "ok")
    old.process.send_signal(signal.SIGCONT)
    with pytest.raises(EOFError):
        black.act("place", x=0, y=0)
    old.process.wait(30)
    assert "Another daemon has taken over" in old.log
    (match,) = new.get("/api/matches")["matches"]
    assert (match["status"], new.get(f"/api/matches/{match['id']}")["actions"]) == ("running", [])


def test_play_goes_on_after_the_database_was_away(instance, postgres, stack):
    daemon = instance()
    black = min(native_pair(stack, daemon, "gomoku"), key=lambda client: client.look().seat)
    postgres.stop()
    try:
        eventually(lambda: daemon.fetch("/healthz")[0] == 503)
    finally:
        postgres.start()
    black.act("place", x=0, y=0)
    eventually(lambda: daemon.fetch("/healthz")[0] == 200)
    assert len(daemon.match_of(black.welcome.player.name, over=False)["actions"]) == 1


def test_the_operator_needs_only_the_configuration(instance):
    daemon = instance(f'operator_secret = "{SECRET}"' + CONFIG)
    assert not (daemon.data / "operator.secret").exists()
    added = run_cli("account", "add", "Ada", "--config", daemon.config, env=daemon.variables)
    assert "Added Ada" in added.stdout, added
    assert daemon.fetch("/admin/rooms", {"Authorization": f"Bearer {SECRET[::-1]}"})[0] == 401


def test_a_cluster_and_a_lone_daemon_exclude_each_other_and_share_no_room_number(database):
    PostgresStore(database).claim()
    with closing(PostgresStore(database).connect()) as db:
        alone = transaction(db, ownership.enlist_alone, 60)
        assert transaction(db, ownership.enlist_alone, 60) is None
        with pytest.raises(ConfigError, match=r"without \[cluster\]"):
            PostgresStore(database, is_for_cluster=True).claim()
        with pytest.raises(ownership.Fenced):
            transaction(db, ownership.enlist, 60)
        transaction(db, ownership.append_alone, [RoomsNumbered(70)], alone)
        transaction(db, ownership.resign, alone)

        node = transaction(db, ownership.enlist, 60)
        numbers = transaction(db, ownership.take_room_numbers)
        assert numbers[0] == 71
        with pytest.raises(ownership.Fenced):
            transaction(db, ownership.append_alone, [TimeMarked(1)], alone)
        assert transaction(db, ownership.enlist_alone, 60) is None
        transaction(db, ownership.resign, node)

        assert transaction(db, ownership.enlist_alone, 60) not in (None, alone)
        assert rooms.highest_room(db) == numbers[-1]


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        (f'database = "host=x password={PASSWORD}"', "database: .*write it as"),
        (f'operator_secret = "{PASSWORD}"', "operator_secret: .*32 random"),
        (f'operator_secret = "{"x" * 40}"', "operator_secret: .*32 random"),
        (
            'database = "postgres://a/b"\ncluster = {redis="redis://a", database="postgres://a"}',
            "leave out the one at the top",
        ),
    ],
)
def test_a_wrong_setting_is_refused_without_being_quoted(tmp_path, config, complaint):
    (tmp_path / "c.toml").write_text(config)
    with pytest.raises(ConfigError, match=complaint) as error:
        make_plan(tmp_path / "c.toml")
    assert PASSWORD not in str(error.value)
