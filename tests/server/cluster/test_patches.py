"""Patches stay exact when a match moves to another node."""

import json
import signal
from random import Random

import pytest

from benchmarks.servers import games
from gameserver.codecs.native import notices, requests
from gameserver.framework.rules.portable import portable
from tests.server.cluster.conftest import Cluster
from tests.server.cluster.test_two_nodes import listed
from tests.support import shifting
from tests.support.daemon import listen
from tests.support.village import Villager, start


class Walk:
    """Random play by two clients of one node, in a room that another node opened."""

    def __init__(self, stack, owner, node, game, seed):
        self.stack, self.node, self.game, self.random = stack, node, game, Random(seed)
        self.states, self.hands = [{}], ["hand-0-", "hand-1-"]
        opener = stack.enter_context(Villager(owner, name := f"Opener {seed}"))
        opener.create_room(game)
        room, self.players = listed(node, name), [self.client(), self.client()]
        self.players[0].join(room)
        opener.do("leave")
        self.players[1].join(room)
        start(self.players)

    def client(self, **hello):
        return self.stack.enter_context(Villager(self.node, "Player", patches=True, **hello))

    def step(self):
        what, moves = self.random.random(), len(self.states) - 1
        mover, other = self.players[moves % 2], self.players[1 - moves % 2]
        if what < 0.05:
            self.players[moves % 2] = self.client(secret=mover.welcome.secret)
        elif what < 0.25 and self.game == "shifting" and moves:
            other.do("undo")
            mover.do("undo")
            self.states.pop()
        else:
            self.move(mover, moves % 2)

    def move(self, mover, seat):
        mover.act("shift", seed=(seed := self.random.randrange(10**6)))
        self.states.append(shifting.mutated(self.states[-1], Random(seed)))
        self.hands[seat] = f"hand-{seat}-{seed}"

    def check(self):
        for seat, client in enumerate(self.players):
            client.ask(requests.Plain(type="draw"), notices.Drawn)  # it follows the news
            hand = {"hand": self.hands[seat]} if self.game == "hiding" else {}
            assert json.dumps(client.view, sort_keys=True) == json.dumps(
                {"shown": portable(self.states[-1]), **hand}, sort_keys=True
            )
            assert f"hand-{1 - seat}-" not in str(client.frames)


@pytest.mark.long
def test_patches_rebuild_each_view_through_undos_reconnects_and_a_change_of_node(
    stack, tmp_path, postgres
):
    cluster = Cluster(stack, tmp_path, postgres, listen("web"))
    cluster.config = games(shifting.__file__) + cluster.config
    owner, other = cluster.pair()
    walks = [Walk(stack, owner, other, it, n) for n, it in enumerate(["shifting", "hiding"] * 2)]
    for step in range(40):
        if step == 20:
            owner.stop(signal.SIGKILL)
        for walk in walks:
            walk.step()
            walk.check()
