"""Nodes that die, stop or freeze, and Redis and PostgreSQL going away, in the middle of matches."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from benchmarks.backends import Postgres
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.native import notices as native
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, Hello, Log, Move
from gameserver.framework.storage.postgres import PostgresStore
from tests.server.cluster.conftest import Cluster
from tests.server.cluster.test_two_nodes import listed
from tests.support.crashing import MOVES
from tests.support.daemon import all_listeners, eventually
from tests.support.tables import PATIENCE, gomoku_user, native_guest, xml_pair

pytestmark = pytest.mark.long


def bot_on(stack, node, name, **extras):
    bot = stack.enter_context(XmlBotClient(node["xmlbot"], PATIENCE))
    bot.hello(name, **extras)
    return bot


def split_pair(stack, owner, other):
    """Black's node owns the room, and white's forwards to it."""
    black = bot_on(stack, owner, "black")
    white = bot_on(stack, other, "white", room=str(listed(other, "black")))
    for bot in black, white:
        bot.secret = bot.params().resume
    return [black, white]


def play(bots, steps):
    for step in steps:
        bots[step % 2].move(MOVES[step])
        heard = bots[1 - step % 2].opponent()
        assert heard == (Move("1", MOVES[step]) if step < 224 else GameOver("1", None, "draw"))


def come_back(stack, node, bot):
    """Gives the new connection, and how many moves its log holds."""
    again = bot_on(stack, node, "whoever", resume=bot.secret)
    again.params()
    return again, len(again.expect(Log).entries)


def assert_whole_game(node, name="black"):
    match = node.match_of(name)
    assert (match["reason"], [tuple(a["args"].values()) for a in match["actions"]]) == (
        "draw",
        MOVES,
    )


@contextmanager
def answers_lost(cluster):
    """Holds up the next commit until Redis has gone, so that only local players hear of it."""
    with closing(PostgresStore(cluster.database).connect()) as db:
        db.execute("BEGIN")
        db.execute("LOCK TABLE entries, seats")
        yield
        eventually(lambda: db.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall())
        cluster.redis.stop()


def status(node):
    return json.loads(node.fetch("/healthz")[1])["status"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
def test_owner_goes_under_load_and_the_other_nodes_players_miss_nothing(cluster, stack, how):
    """Each room's owner has only a watcher, so both players just play on, with no error."""
    owner, other = cluster.pair()
    tables, progress = [], threading.Semaphore(0)
    for number in range(6):
        opener = native_guest(stack, owner, f"opener{number}")
        room = opener.create_room("gomoku").room.id
        listed(other, f"opener{number}")
        black = bot_on(stack, other, f"black{number}", room=str(room))
        opener.do("leave")
        white = bot_on(stack, other, f"white{number}", room=str(room))
        watcher = native_guest(stack, other, "watcher")
        watcher.watch(room)
        black.params(), white.params()
        tables.append(([black, white], watcher))

    def play_out(bots, watcher):
        for step in range(225):
            play(bots, [step])
            progress.release()
        seen = [watcher.wait_for(native.Recorded).entry.actions[0].args for _ in MOVES]
        assert [tuple(args.values()) for args in seen] == MOVES
        assert watcher.wait_for(native.Ended).outcome.reason == "draw"

    with ThreadPoolExecutor(6) as pool:
        playing = [pool.submit(play_out, *table) for table in tables]
        for _ in range(200):
            assert progress.acquire(timeout=PATIENCE)
        owner.stop(how)
        for each in playing:
            each.result()
    for number in range(6):
        assert_whole_game(other, f"black{number}")
    assert other.log.count("waits for its players") == 6


def test_killed_owners_own_player_reconnects_to_the_other_node(cluster, stack):
    owner, other = cluster.pair()
    bots = split_pair(stack, owner, other)
    play(bots, range(21))
    owner.stop(signal.SIGKILL)
    bots[0], played = come_back(stack, other, bots[0])
    assert played == 21
    play(bots, range(21, 225))
    assert_whole_game(other)


@pytest.mark.parametrize("step", [21, 223], ids=["midway", "at the end"])
def test_what_the_owner_stored_but_never_told_is_told_once(cluster, stack, step):
    owner, other = cluster.pair()
    black, white = bots = split_pair(stack, owner, other)
    play(bots, range(step))
    with answers_lost(cluster):
        white.send(Move("1", MOVES[step]))
    black.opponent()  # so white's move is stored, and its answer is lost
    black.move(MOVES[step + 1])
    owner.stop(signal.SIGKILL)
    cluster.redis.start()
    assert white.receive() == Confirmation("1")
    if step == 223:
        assert white.opponent() == GameOver("1", None, "draw")
    else:
        assert white.opponent() == Move("1", MOVES[step + 1])
        play([come_back(stack, other, black)[0], white], range(step + 2, 225))
    assert_whole_game(other)


def test_player_whose_node_dies_is_not_on_the_clock(stack, tmp_path, postgres):
    listeners = all_listeners(xmlbot={"game": "gomoku", "move_time": 3})
    owner, other = Cluster(stack, tmp_path, postgres, listeners).pair()
    bots = split_pair(stack, owner, other)
    play(bots, range(21))
    other.stop(signal.SIGKILL)
    eventually(lambda: "has gone" in owner.log)
    time.sleep(3.5)
    bots[1], _ = come_back(stack, owner, bots[1])
    play(bots, range(21, 225))
    assert_whole_game(owner)


def test_thawed_owner_neither_appends_nor_tells_anything_stale(cluster, stack):
    owner, other = cluster.pair()
    stale = gomoku_user(stack, owner, "black")
    stale.ask(requests.CreateRoom(), notices.JoinedRoom)
    stale.send(requests.Prepare())
    white = bot_on(stack, other, "white", room=str(listed(other, "black")))
    white.params()
    stale.wait_for(notices.PlayUser)

    owner.process.send_signal(signal.SIGSTOP)
    stack.callback(owner.process.send_signal, signal.SIGCONT)
    stale.send(requests.GetChessboardData(), requests.Drop(x=9, y=9))
    eventually(lambda: "waits for its players" in other.log, 30)
    black = stack.enter_context(GomokuJsonClient(other["gomokujson"], PATIENCE))
    black.resume("black", stale.uuid)
    black.ask(requests.Drop(x=1, y=1), notices.Dropped)
    assert white.opponent().values == (1, 1)

    owner.process.send_signal(signal.SIGCONT)
    with pytest.raises(EOFError):
        stale.wait_for(notices.Chessboard | notices.Dropped)
    eventually(lambda: status(owner) == "ok")
    white.move([2, 2])
    assert black.wait_for(notices.Dropped).step == 2
    match = owner.match_of("black", over=False)
    assert [tuple(each["args"].values()) for each in match["actions"]] == [(1, 1), (2, 2)]
    assert "lost its lease" in owner.log
    play(xml_pair(stack, owner), range(2))


def test_redis_restarts_empty_and_the_match_finishes(stack, tmp_path, postgres):
    cluster = Cluster(
        stack, tmp_path, postgres, all_listeners(xmlbot={"game": "gomoku", "move_time": 2})
    )
    owner, other = cluster.pair()
    bots = split_pair(stack, owner, other)
    play(bots, range(21))
    cluster.redis.stop()
    bots[1].send(Move("1", MOVES[21]))
    eventually(lambda: status(owner) == status(other) == "cannot reach redis")
    play(xml_pair(stack, other, ["here", "too"]), range(2))
    time.sleep(2.5)
    cluster.redis.start()
    assert (bots[1].receive(), bots[0].opponent()) == (Confirmation("1"), Move("1", MOVES[21]))
    play(bots, range(22, 225))
    assert_whole_game(other)
    eventually(lambda: status(owner) == status(other) == "ok")
    waiting = native_guest(stack, other, "after")
    waiting.create_room("gomoku")
    listed(owner, "after")


def test_bots_that_came_to_different_nodes_while_redis_was_away_are_paired_after(cluster, stack):
    nodes = cluster.pair()
    cluster.redis.stop()
    eventually(lambda: {status(node) for node in nodes} == {"cannot reach redis"})
    bots = [bot_on(stack, node, name) for node, name in zip(nodes, "ab", strict=True)]
    cluster.redis.start()
    assert sorted(bot.params().begin for bot in bots) == [False, True]
    assert not [line for line in nodes[0].log.splitlines() if "ing factory" in line]


def test_join_that_was_stored_but_never_answered_is_answered_as_seated(cluster, stack):
    owner, other = cluster.pair()
    black = bot_on(stack, owner, "black")
    white = stack.enter_context(XmlBotClient(other["xmlbot"], PATIENCE))
    with answers_lost(cluster):
        white.send(Hello("1", "player", "white", room=str(listed(other, "black"))))
    black.secret = black.params().resume
    black.move(MOVES[0])
    owner.stop(signal.SIGKILL)
    cluster.redis.start()
    assert white.receive() == Confirmation("1")
    assert (white.params().begin, white.opponent()) == (False, Move("1", MOVES[0]))
    play([come_back(stack, other, black)[0], white], range(1, 5))


def test_postgres_crashes_for_longer_than_a_lease_and_the_match_finishes(stack, tmp_path, postgres):
    own = stack.enter_context(Postgres())
    cluster = Cluster(
        stack, tmp_path, own, all_listeners(xmlbot={"game": "gomoku", "move_time": 3})
    )
    owner, other = cluster.pair()
    bots = split_pair(stack, owner, other)
    play(bots, range(21))
    own.stop()
    bots[1].send(Move("1", MOVES[21]))
    eventually(lambda: status(owner) == status(other) == "cannot store")
    bots[1].socket.settimeout(6)
    with pytest.raises(TimeoutError):
        bots[1].receive()
    bots[1].socket.settimeout(PATIENCE)
    own.start()
    assert (bots[1].receive(), bots[0].opponent()) == (Confirmation("1"), Move("1", MOVES[21]))
    play(bots, range(22, 225))
    assert_whole_game(other)
    with closing(PostgresStore(cluster.database).connect()) as db:
        assert db.execute("SELECT fence FROM nodes ORDER BY 1").fetchall() == [(1,), (2,)]
