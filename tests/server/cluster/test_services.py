"""A Redis that refuses, and accounts, ratings, JWTs and webhooks across nodes."""

import json
import signal

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from websockets.exceptions import ConnectionClosed

from benchmarks.backends import PASSWORD, Redis
from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.framework.settings import ConfigError
from gameserver.server.cluster import redis
from gameserver.tools.cli.admin import Admin, Server
from tests.server.cluster.test_failures import play, split_pair, status
from tests.server.cluster.test_two_nodes import listed
from tests.server.daemon.test_jwts import public, token
from tests.support.daemon import eventually, run_cli
from tests.support.hostile_store import player
from tests.support.matches import FIVE_IN_A_ROW, place, start_match
from tests.support.needs import program
from tests.support.receiver import Receiver

pytestmark = pytest.mark.long

REFUSALS = [
    ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0", "OOM"),
    ("ACL SETUSER default -@scripting", "ACL SETUSER default +@all", "permission"),
    ("REPLICAOF 127.0.0.1 {port}", "REPLICAOF NO ONE", "read only"),
]


def test_a_redis_that_refuses_is_refused_at_the_start(stack):
    program("redis-server")
    server, master = stack.enter_context(Redis()), stack.enter_context(Redis())
    redis.check(server.url)
    with pytest.raises(ConfigError, match="refuses the login"):
        redis.check(server.url.replace(PASSWORD, "wrong"))
    for harm, cure, cause in REFUSALS:
        server.tell(*harm.format(port=master.port).split())
        with pytest.raises(ConfigError, match=cause):
            redis.check(server.url)
        server.tell(*cure.split())


def test_a_redis_that_begins_to_refuse_shows_and_play_goes_on_after(cluster, stack):
    nodes, master = cluster.pair(), stack.enter_context(Redis())
    bots = split_pair(stack, *nodes)
    for step, (harm, cure, cause) in enumerate(REFUSALS):
        cluster.redis.tell(*harm.format(port=master.port).split())
        for node in nodes:
            eventually(
                lambda n=node, c=cause: c in json.loads(n.fetch("/healthz")[1]).get("cause", "")
            )
            assert cause in node.log
        cluster.redis.tell(*cure.split())
        eventually(lambda: {*map(status, nodes)} == {"ok"})
        play(bots, [2 * step, 2 * step + 1])


BULKY = """
from gameserver import Game, action

class Bulky(Game):
    name = "bulky"
    seats = ("a", "b")

    def view(self, seat):
        return "x" * 36_000_000 if seat is None else ""

    @action
    def wait(self, turn):
        pass
"""


def test_an_answer_too_large_for_redis_costs_only_whoever_asked(cluster, stack, tmp_path):
    (tmp_path / "bulky.py").write_text(BULKY)
    cluster.config = f'games = ["{tmp_path}/bulky.py"]\n{cluster.config}'
    owner, other = cluster.pair()
    bots = split_pair(stack, owner, other)
    start_match(stack, owner, "bulky", "padder", "too")
    with player(other["web"], "127.0.0.1") as request:
        request("hello")
        assert "too large" in request("watch", room=listed(other, "padder"))["reason"]
    play(bots, range(6))
    assert "Redis is away" not in other.log


def test_ratings_names_and_ended_sessions_reach_every_node(cluster, stack):
    first, second = cluster.pair()

    def hello(node, name="x", **credentials):
        client = stack.enter_context(NativeClient(node.url, timeout=60))
        client.hello(name, **credentials)
        return client

    def is_put_out(client):
        assert client.wait_for(notices.Farewell).type == "superseded"
        with pytest.raises((EOFError, ConnectionClosed)):
            client.wait_for(notices.Started)
        return True

    ada, bo = (
        hello(n, name, password="long enough", create=True)
        for n, name in ((second, "Ada"), (first, "Bo"))
    )
    ada.create_room("gomoku")
    bo.join(listed(first, "Ada"))
    for moves in FIVE_IN_A_ROW, []:
        for client in ada, bo:
            client.do("ready")
        place([ada, bo], moves)
    for node in first, second:
        eventually(lambda node=node: node.get("/api/leaderboard/gomoku")["total"] == 2)
        assert [it["played"] for it in node.get("/api/leaderboard/gomoku")["players"]] == [1, 1]
    assert hello(first, "ADA").welcome.player.name == "ADA (guest)"

    # At once, before the node that has the seat can have looked for changes.
    Admin(Server(first.url), first.data).ask("DELETE", "tokens", name="Ada")
    assert hello(first, secret=ada.welcome.secret).welcome.player.guest
    assert is_put_out(ada)
    assert hello(first, "Ada", password="long enough").welcome.scene.room.match
    run_cli("delete", "account", "Bo", "--config", second.config)
    assert is_put_out(bo)
    assert "Bo" not in first.fetch("/api/matches")[1].decode()


def test_jwts_hold_on_every_node_and_webhooks_go_on_when_their_node_dies(cluster, stack):
    key = ec.generate_private_key(ec.SECP256R1())
    issuer = stack.enter_context(Receiver(document={"keys": [public(key, "a")]}))
    receiver = stack.enter_context(Receiver())
    auth = f'[auth]\njwks_url = "{issuer.url}"\naudience = "game"\n'
    cluster.config = auth + receiver.table(name="site") + cluster.config
    sender, other = cluster.pair()
    admin = Admin(Server(other.url), other.data)

    def log_in(node, name):
        client = stack.enter_context(NativeClient(node.url, 30))
        client.hello("Guest", jwt=token(key, "ES256", "a", sub=f"id-{name}", name=name))
        return client

    def play_a_match():
        for client in ada, bo:
            client.do("ready")
        match = bo.wait_for(notices.Started).room.match.id
        bo.do("resign")
        return match

    ada, bo = log_in(other, "Ada"), log_in(sender, "Bo")
    ada.create_room("gomoku")
    bo.join(listed(sender, "Ada"))
    matches = [play_a_match()]
    eventually(lambda: receiver.taken)
    receiver.status = 410
    matches.append(play_a_match())
    eventually(lambda: admin.ask("GET", "webhooks")["webhooks"][0]["state"] == "gone")

    cy = log_in(other, "Cy").welcome.player
    assert log_in(sender, "Cy").welcome.player == cy
    admin.ask("DELETE", "tokens", name="Cy")
    with pytest.raises(Refused, match="has been ended"):
        log_in(sender, "Cy")

    sender.stop(signal.SIGKILL)
    receiver.status = 200
    assert admin.ask("POST", "webhooks/retry", name="site") == {"count": 1}
    eventually(lambda: len(receiver.taken) == 2, 60)
    told = [each["data"] for each in receiver.messages()]
    assert ([each["match"] for each in told], len(receiver.attempts)) == (matches, 3)
    assert {each["subject"] for each in told[1]["players"]} == {"id-Ada", "id-Bo"}
    assert admin.ask("GET", "webhooks")["webhooks"][0]["state"] == "active"
