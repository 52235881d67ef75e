"""What the operator does to a player on one node holds on the other."""

import pytest

from gameserver.codecs.native.client import Refused
from tests.server.daemon.test_jwts import AUTH, token
from tests.server.web.test_admin import operate
from tests.server.web.test_people import enter, is_closed, rows, say
from tests.support.daemon import eventually


def refusal(attempt, *args, **options):
    try:
        attempt(*args, **options)
    except Refused as error:
        return str(error)
    return ""


def test_who_rename_mute_disconnect_and_ban_reach_every_node(cluster, stack):
    cluster.config += AUTH
    here, there = cluster.pair()
    jwt = token(sub="jo", name="Jo")
    jo, guest = enter(stack, there, "x", jwt=jwt), enter(stack, here, "Nora")
    eventually(lambda: [row[-1] for row in rows(operate(here, "who"))] == ["Jo", "Nora"])
    scene = jo.create_room("gomoku")
    eventually(lambda: guest.rooms())
    guest.join(scene.room.id)
    assert [row[2] for row in rows(operate(here, "who"))] == ["127.0.0.1"] * 2

    operate(here, "account", "rename", "Jo", "Joan")
    eventually(lambda: [each.name for each in guest.look().room.members] == ["Joan", "Nora"])
    operate(here, "account", "mute", "Joan")
    eventually(lambda: "muted" in refusal(say, jo, "spam"))

    for client in jo, guest:
        client.do("ready")
    assert operate(here, "disconnect", "Joan") == "Closed 1 connection."
    assert is_closed(jo)
    secret = jo.welcome.secret
    jo = enter(stack, here, "x", secret=secret)
    assert jo.welcome.scene.room.match is not None

    operate(here, "account", "ban", "Joan")
    assert is_closed(jo)
    for node in here, there:
        with pytest.raises(Refused, match="banned permanently"):
            enter(stack, node, "x", jwt=jwt)
    assert here.match_of("Joan")["winner"] is not None

    operate(there, "account", "ban", "--address", "127.0.0.1")
    assert is_closed(guest)
    eventually(lambda: "banned" in refusal(enter, stack, here, "Nora"))
    assert [row[1] for row in rows(operate(here, "account", "bans"))] == ["-", "Joan", "Joan"]
    operate(here, "account", "unban", "Joan")
    assert enter(stack, there, "x", jwt=jwt).welcome.player.name == "Joan"
