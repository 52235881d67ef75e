import pytest

from benchmarks.backends import PASSWORD, Redis, cluster_table
from tests.support.daemon import Daemon, all_listeners, eventually, listen
from tests.support.needs import program

LISTENERS = all_listeners(gomokujson={"countdown": 0}, xmlbot={"game": "gomoku"}) + listen("xmlbot")


class Cluster:
    def __init__(self, stack, folder, postgres, listeners=LISTENERS):
        program("redis-server")
        self.redis = stack.enter_context(Redis())
        self.database = postgres.new_database()
        self.config = cluster_table(self.redis, self.database) + listeners
        self.nodes = []
        self._stack, self._folder = stack, folder
        stack.callback(self._check_logs)

    def add_node(self):
        node = self._stack.enter_context(
            Daemon(self._folder / f"node{len(self.nodes)}", self.config)
        )
        self.nodes.append(node)
        eventually(lambda: node.fetch("/healthz")[0] == 200)
        return node

    def pair(self):
        return self.add_node(), self.add_node()

    def _check_logs(self):
        for node in self.nodes:
            assert "Traceback" not in node.log, node.log
            assert PASSWORD not in node.log


@pytest.fixture
def cluster(stack, tmp_path, postgres):
    return Cluster(stack, tmp_path, postgres)
