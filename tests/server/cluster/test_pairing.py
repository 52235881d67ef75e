"""Pairing by rating, with the players on two nodes."""

import time

import psycopg

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient

RATINGS = {"Host": 40, "Leaver": 24, "Last": 10}
"""A leaver who still waited would be let in before the last one."""
RATE = (
    "INSERT INTO ratings (account, game, wins, draws, losses, rating, uncertainty, proven)"
    " SELECT id, 'gomoku', 1, 0, 1, %s, 1, 0 FROM accounts WHERE name = %s"
)


def test_a_rated_player_who_stops_waiting_gets_no_match(cluster, stack):
    first, second = cluster.pair()
    database = stack.enter_context(psycopg.connect(cluster.database, autocommit=True))

    def account(node, role, way):
        client = stack.enter_context(NativeClient(node.url, timeout=60))
        client.hello(f"{role} {way}", password="password", create=True)
        database.execute(RATE, [RATINGS[role], f"{role} {way}"])
        return client

    hosts = {}
    for way, seconds in ("leave", 100), ("close", 200):
        host = hosts[way] = account(first, "Host", way)
        leaver, last = account(second, "Leaver", way), account(second, "Last", way)
        seek = requests.QuickMatch(game="gomoku", time_control=requests.Times(per_move=seconds))
        host.ask(seek, notices.SceneShown)
        leaver.send(seek)
        time.sleep(0.3)
        if way == "leave":
            leaver.send(requests.Plain(type="leave"))
            assert [leaver.receive().type for _ in range(2)] == ["refused", "ok"]
        else:
            leaver.close()
        last.send(seek)
    for way, host in hosts.items():
        players = host.wait_for(notices.Started).room.match.players
        assert {each.name for each in players} == {f"Host {way}", f"Last {way}"}
