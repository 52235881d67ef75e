"""Nodes with old and new rules side by side, while matches are played."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from gameserver.codecs.native import notices
from gameserver.framework.storage.postgres import PostgresStore
from tests.server.cluster.conftest import Cluster
from tests.server.cluster.test_failures import answers_lost
from tests.server.cluster.test_two_nodes import listed
from tests.support.daemon import eventually
from tests.support.deploys import Table, hosting, open_room, rule_files
from tests.support.tables import PATIENCE, native_guest


class Deploys(Cluster):
    def __init__(self, stack, folder, postgres):
        super().__init__(stack, folder, postgres, listeners="")
        self._table = self.config

    def add(self, grace=60, **games):
        files = rule_files(self._folder / "rules", **games)
        rules, listener = hosting(files, reconnect_grace=grace).split("\n", 1)
        self.config = f"{rules}\n{self._table}{listener}"
        return self.add_node()

    def query(self, statement):
        with closing(PostgresStore(self.database).connect()) as db:
            return db.execute(statement).fetchall()


@pytest.fixture
def cluster(stack, tmp_path, postgres):
    return Deploys(stack, tmp_path, postgres)


def owned_elsewhere(stack, owner, home, game, is_slow=False):
    """A match in a room of the owner's, whose players are both connected to another node."""
    opener = native_guest(stack, owner, name := f"opener of {game} {is_slow}")
    room = open_room(opener, game, is_slow)
    listed(home, name)
    players = [native_guest(stack, home, name) for name in "AB"]
    players[0].join(room)
    opener.do("leave")
    players[1].join(room)
    for each in players:
        each.do("ready")
    secrets = [each.welcome.secret for each in players]
    return Table(room, players[0].look().room.match.id, secrets), players


class Players:
    """Two who add 0, 1, 2 and so on without a pause, and go to another node if theirs stops."""

    def __init__(self, stack, table, clients, find_node):
        self.table, self.clients, self.moves = table, clients, 0
        self._stack, self._find_node = stack, find_node

    def play(self, until):
        while not until.wait(0.02):
            try:
                self.clients[self.moves % 2].act("add", number=self.moves)
                self.moves += 1
            except (EOFError, OSError):
                self.clients = self.table.players(self._stack, self._find_node())
                stored = len(self.clients[0].look().view["added"])
                assert stored - self.moves in (0, 1)  # the last may have had no answer
                self.moves = stored


def roll(cluster, how):
    """Replaces both nodes, one after the other."""

    def await_moves():
        before = [each.moves for each in tables.values()]
        for each, moves, task in zip(tables.values(), before, tasks, strict=True):
            eventually(lambda: task.done() or each.moves > moves + 2, PATIENCE)  # noqa: B023
            assert not task.done(), task.result()

    old = {"kept": "first", "upgraded": "first"}
    new = {"kept": "first second", "upgraded": "upgrading"}
    serving, done = [cluster.add(**old), cluster.add(**old)], threading.Event()
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        stack.callback(done.set)
        tables = {}
        for game in old:
            for is_slow, nodes in (False, serving), (True, serving[::-1]):
                seated = owned_elsewhere(stack, *nodes, game, is_slow)
                tables[game, is_slow] = Players(stack, *seated, lambda: serving[-1])
        tasks = [pool.submit(each.play, done) for each in tables.values()]
        try:
            for _ in range(2):
                await_moves()
                serving.pop(0).stop(how)
                await_moves()
                serving.append(cluster.add(**new))
            await_moves()
        finally:
            done.set()
        for task in tasks:
            task.result()
        for (game, _), players in tables.items():
            view, numbers = players.clients[0].look().view, range(players.moves)
            first_doubled = players.moves - (view["bonus"] - 100 if game == "upgraded" else 0)
            assert view["added"] == [it if it < first_doubled else 2 * it for it in numbers]
            assert (first_doubled < players.moves, "bonus" in view) == (game == "upgraded",) * 2
            summary = players.table.summary(serving[-1])
            assert (summary["status"], summary["suspended"]) == ("running", None)
            assert [each["args"]["number"] for each in summary["actions"]] == [*numbers]
    assert not any("suspended" in node.log for node in cluster.nodes)


def test_a_rolling_deploy_under_play_keeps_or_upgrades_every_match(cluster):
    roll(cluster, signal.SIGTERM)


@pytest.mark.long
def test_matches_go_to_the_node_that_can_run_them_and_wait_once_there_is_none(cluster, stack):
    owner, old = cluster.add(0, tally="first"), cluster.add(tally="first")
    idle, absent = Table.begin(stack, owner, "tally", True, [1, 2])
    for each in absent:
        each.do("step_away")
    eventually(lambda: cluster.query("SELECT 1 FROM rooms WHERE node = -1"))
    new = cluster.add(tally="second")
    first, second = idle.players(stack, new)
    first.act("add", number=3)
    assert second.look().view == {"added": [1, 2, 3]}
    second.do("resign")

    table, (first, second) = owned_elsewhere(stack, owner, new, "tally")
    first.act("add", number=1)
    with answers_lost(cluster):
        move = threading.Thread(target=second.act, args=["add"], kwargs={"number": 2})
        move.start()
    eventually(lambda: len(table.summary(owner)["actions"]) == 2)
    old.process.send_signal(signal.SIGSTOP)  # so that the new node is the one to adopt the room
    stack.callback(old.process.send_signal, signal.SIGCONT)
    owner.stop()
    eventually(lambda: cluster.query(f"SELECT 1 FROM suspensions WHERE room = {table.room}"))
    old.process.send_signal(signal.SIGCONT)
    cluster.redis.start()
    move.join()
    first.act("add", number=3)
    for player in first, second:
        heard = [player.wait_for(notices.Recorded).entry.actions[0].args for _ in range(3)]
        assert heard == [{"number": number} for number in (1, 2, 3)]
        assert player.look().view == {"added": [1, 2, 3]}

    old.stop()
    eventually(lambda: table.summary(new)["suspended"])
    for player in first, second:
        assert player.wait_for(notices.Farewell).type == "closed"
    assert table.summary(new)["status"] == "running"
