"""A rolling deploy in which the old nodes are killed, and so hand nothing over."""

import signal

from tests.server.cluster.test_deploys import Deploys, roll


def test_killing_each_old_node_under_play_loses_no_match(stack, tmp_path, postgres):
    roll(Deploys(stack, tmp_path, postgres), signal.SIGKILL)
