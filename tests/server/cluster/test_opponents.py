"""A bot's process is on the node that was asked for it, which need not have its room."""

import json
import signal

import pytest

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from tests.support.daemon import eventually
from tests.support.matches import greeted, request


def against_a_bot(stack, room_node, bot_node):
    person = greeted(stack, room_node, "Ada")
    room = person.create_room("gomoku").room.id
    order = json.dumps({"room": room, "secret": person.welcome.secret, "opponent": "easy"})
    eventually(lambda: request(f"{bot_node.url}/api/bots", order.encode())[0] == 202)
    person.do("ready")
    return person


def play_a_turn(person):
    """Its match must still run once the bot has answered."""

    def my_turn():
        scene = person.look()
        assert scene.room.match is not None
        return scene if scene.on_turn == (scene.seat,) else None

    moves = len(eventually(my_turn).history)
    move = person.legal_actions()[0]
    person.act(move.name, **move.args)
    assert len(eventually(my_turn).history) == moves + 2


@pytest.mark.long
def test_matches_against_bots_of_another_node_go_on_when_their_own_stops(cluster, stack):
    a, b = cluster.pair()
    people = [against_a_bot(stack, a, b) for _ in range(4)]
    for person in people:
        person.wait_for(notices.Started)

    a.stop(signal.SIGTERM)

    for secret in [person.welcome.secret for person in people]:
        person = stack.enter_context(NativeClient(b.url, timeout=60))
        assert person.hello("Ada", secret=secret).scene is not None
        play_a_turn(person)
