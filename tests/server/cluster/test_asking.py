"""Questions and events cross nodes, and outlast the room's node."""

import signal

from gameserver.codecs.native import notices
from tests.server.cluster.conftest import Cluster
from tests.server.cluster.test_two_nodes import listed
from tests.support.daemon import listen
from tests.support.needs import ROOT
from tests.support.village import Villager, start


def test_all_that_a_waiting_rule_tells_reaches_another_node(stack, tmp_path, postgres):
    cluster = Cluster(stack, tmp_path, postgres, listen("web"))
    cluster.config = f'games = ["{ROOT}/tests/support/bazaar.py"]\n{cluster.config}'
    owner, other = cluster.pair()
    opener = stack.enter_context(Villager(owner, "Opener"))
    opener.create_room("bazaar")
    opener.act("sell", ware="salt")
    a, b = (stack.enter_context(Villager(other, name, patches=True)) for name in "AB")
    room = listed(other, "Opener")
    assert a.join(room).view["stalls"] == {"0": "salt"}
    opener.do("leave")
    b.join(room)
    start([a, b])

    a.act("chop")
    news = a.wait_for(notices.Recorded)
    assert ([it.name for it in news.events], news.undo_seat) == (["chop", "tired"], 0)
    a.do("undo")
    assert a.wait_for(notices.Recorded).standing_events == ()
    a.act("trade")
    assert a.wait_for(notices.Recorded).question.schema["required"] == ["wood"]
    a.act("answer", value={"wood": 2})
    while (question := b.wait_for(notices.Recorded).question) is None:
        pass

    owner.stop(signal.SIGKILL)
    scene = b.look()
    assert (scene.question, [it.name for it in scene.events]) == (question, ["offer"])
    b.act("answer", value=True)
    assert [it.text for it in b.wait_for(notices.Recorded).events] == ["You got 2 wood"]
