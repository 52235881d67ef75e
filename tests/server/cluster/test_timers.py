"""A match with timers and secrets moves to another node."""

import signal

from tests.server.cluster.conftest import Cluster
from tests.server.cluster.test_two_nodes import listed
from tests.support.daemon import listen
from tests.support.village import Villager, stacked, start


def test_a_votes_timer_and_a_patched_view_survive_a_change_of_node(stack, tmp_path, postgres):
    cluster = Cluster(stack, tmp_path, postgres, listen("web"))
    cluster.config = stacked(tmp_path, {1: "wolf", 2: "wolf", 3: "seer"}) + cluster.config
    owner, other = cluster.pair()
    opener = stack.enter_context(Villager(owner, "Opener"))
    opener.create_room("werewolf")
    room = listed(other, "Opener")
    village = [stack.enter_context(Villager(other, f"P{n}", patches=True)) for n in range(8)]
    for client in village:
        client.join(room)
    opener.do("leave")
    start(village)
    host, wolf, _, seer, villager, *_ = village
    wolf.act("attack", target=7)
    seer.act("look", target=1)
    host.hurry(0)
    for client in (seer, villager):
        client.next_entry("timer")
    seer.act("vote", target=1)
    host.hurry(2)  # or else the day would last ten minutes
    owner.stop(signal.SIGKILL)

    _, hurried = seer.next_entry("acted"), seer.next_entry("acted")
    for client, knows in ((seer, {"3": "seer"}), (villager, {"4": "villager"})):
        fired = client.next_entry("timer")
        assert fired.name == "day"
        assert fired.at >= hurried.at + 2000
        patched = client.view
        assert patched["roles"] == {"1": "wolf", "7": "villager", **knows}
        assert patched == client.look().view
