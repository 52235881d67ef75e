"""Two healthy nodes as one server."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import takewhile

import pytest

from benchmarks.backends import PASSWORD
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.native import notices as native
from gameserver.codecs.native.client import Refused
from gameserver.codecs.native.requests import CreateRoom, Times
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver, Games, Move
from tests.server.cluster.conftest import Cluster
from tests.support.daemon import all_listeners, eventually, run_cli
from tests.support.matches import request as http_request
from tests.support.tables import (
    PATIENCE,
    fresh_names,
    gomoku_pair,
    gomoku_user,
    native_guest,
    racers,
)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory, postgres):
    with ExitStack() as stack:
        cluster = Cluster(stack, tmp_path_factory.mktemp("cluster"), postgres)
        cluster.pair()
        yield cluster


@pytest.fixture
def nodes(healthy):
    return healthy.nodes


def listed(node, name):
    """The room of that player, once this node knows of it."""

    def find():
        rooms = node.get("/api/rooms")["rooms"]
        return next((r for r in rooms if name in [m["name"] for m in r["members"]]), None)

    return eventually(find)["id"]


def test_player_on_one_node_beats_a_bot_on_the_other_watched_from_both(nodes, stack):
    one, two = nodes
    black, white = fresh_names()
    person = gomoku_user(stack, one, black)
    person.ask(requests.CreateRoom(), notices.JoinedRoom)
    person.send(requests.Prepare())
    bot = stack.enter_context(XmlBotClient(two["xmlbot"], PATIENCE))
    bot.hello(white, room=str(listed(two, black)))
    bot.params()
    watchers = [stack.enter_context(XmlBotClient(node["xmlbot"], PATIENCE)) for node in nodes]
    for watcher in watchers:
        titles = watcher.observe("watcher")
        while f"{black} vs. {white}" not in titles:
            titles = watcher.expect(Games).titles
        watcher.watch(f"{black} vs. {white}")
    for x in range(5):
        person.ask(requests.Drop(x=x, y=0), notices.Dropped)
        if x < 4:
            assert bot.opponent().values == (x, 0)
            bot.move([x, 1])
            person.wait_for(notices.Dropped)
    assert person.wait_for(notices.ChessEnd).isWin
    assert bot.opponent() == GameOver("1", black, "win")
    for watcher in watchers:
        seen = [watcher.expect(Move).values for _ in range(9)]
        assert (seen, watcher.expect(GameOver).winner) == (
            [(n // 2, n % 2) for n in range(9)],
            black,
        )
    assert one.match_of(black) == two.match_of(black)


def test_bots_that_say_hello_to_different_nodes_at_once_are_all_paired(nodes):
    def play(node, name):
        with XmlBotClient(node["xmlbot"], PATIENCE) as bot:
            bot.hello(name)
            return bot.params().begin

    for crowd in (2, 2, 2, 2, 6, 20):
        with ThreadPoolExecutor(crowd) as pool:
            begins = list(pool.map(play, nodes * (crowd // 2), map("bot{}".format, range(crowd))))
        assert begins.count(True) == crowd // 2


def test_login_on_the_other_node_takes_the_seat(nodes, stack):
    old, white = gomoku_pair(stack, nodes[0])
    old.ask(requests.Drop(x=0, y=0), notices.Dropped)
    new = gomoku_user(stack, nodes[1], old.name)
    assert new.wait_for(notices.Chessboard).info.startswith("20")
    with pytest.raises(EOFError):
        old.wait_for(notices.ChessEnd)
    white.send(requests.Drop(x=1, y=0))
    assert new.wait_for(notices.Dropped).step == 2
    new.ask(requests.ConcedeDefeat(), notices.ChessEnd)


def test_login_on_the_other_node_closes_an_idle_socket(nodes, stack):
    name, _ = fresh_names()
    old, new = (gomoku_user(stack, node, name) for node in nodes)
    with pytest.raises(EOFError):
        old.wait_for(notices.ChessEnd)
    assert new.ask(requests.GetUserInfo(), notices.UserInfo).user == name


def test_invitations_counts_and_announcements_reach_the_other_node(nodes, stack):
    host, guest = (
        gomoku_user(stack, n, name) for n, name in zip(nodes, fresh_names(), strict=True)
    )
    while host.wait_for(notices.OnlineInfo).nums != 2:
        pass
    room = host.ask(requests.CreateRoom(), notices.JoinedRoom).roomId
    host.ask(requests.Invite(userId=guest.user_id), notices.Toast)
    assert guest.wait_for(notices.Invitation).roomId == room
    announce = run_cli("announce", "Finals", "--server", nodes[0].url, "--data", nodes[0].data)
    assert announce.returncode == 0, announce
    assert guest.wait_for(notices.Announcement).msg == "Finals"


def test_unlisted_room_opens_by_its_key_from_the_other_node(nodes, stack):
    host, guest = (native_guest(stack, node, "guest") for node in nodes)
    scene = host.create_room("gomoku", listed=False)
    with pytest.raises(Refused, match="no such room"):
        guest.join(scene.room.id, "wrong")
    assert len(guest.join(scene.room.id, scene.key).room.members) == 2
    assert scene.room.id not in [room.id for room in guest.rooms()]
    guest.do("leave")
    guest.create_room("gomoku")
    for each in host, guest:
        each.do("leave")


def test_race_stays_on_its_node_and_is_watched_from_the_other(nodes, stack):
    names = fresh_names()
    _, racer = racers(stack, nodes[0], names)
    watcher = native_guest(stack, nodes[1], "watcher")
    watcher.watch(listed(nodes[1], names[0]))
    racer.send(frames.Move(3, 4), frames.Win())
    assert watcher.wait_for(native.Recorded).entry.actions[0].args == {"x": 3, "y": 4}
    assert watcher.wait_for(native.Ended).outcome.winner == 1


@pytest.mark.parametrize(
    "protocol", ["superlab", "xmlbot", "gomokujson", "objectpackets", "native"]
)
@pytest.mark.long
def test_conformance_kit_passes_against_a_node(conforming, protocol):
    address = "{}:{}".format(*conforming["web" if protocol == "native" else protocol])
    run = run_cli("conform", protocol, address, "--strict")
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture(scope="module")
def conforming(tmp_path_factory, postgres):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("kit"), postgres, all_listeners()).pair()[0]


def test_operator_reserves_and_closes_rooms_through_either_node(nodes, stack):
    def operate(node, *args):
        run = run_cli("room", *args, "--server", node.url, "--data", node.data)
        assert run.returncode == 0, run
        return run.stdout

    names = fresh_names()
    operate(nodes[0], "open", "gomoku", *names)
    bots = [stack.enter_context(XmlBotClient(nodes[1]["xmlbot"], PATIENCE)) for _ in names]
    for bot, name in zip(bots, reversed(names), strict=True):
        bot.hello(name)
    assert [bot.params().begin for bot in bots] == [False, True]
    operate(nodes[1], "close", listed(nodes[1], names[0]))
    assert bots[0].opponent() == GameOver("1", None, "stopped")


def test_local_room_sends_nothing_through_redis_until_it_is_watched(healthy, stack):
    def redis_sees_move(x):
        with socket.create_connection(("127.0.0.1", healthy.redis.port), PATIENCE) as sock:
            sock.sendall(f"AUTH {PASSWORD}\r\nMONITOR\r\n".encode())
            with sock.makefile() as monitor:
                assert [monitor.readline(), monitor.readline()] == ["+OK\n"] * 2
                players[x % 2].ask(requests.Drop(x=x, y=0), notices.Dropped)
                players[1 - x % 2].wait_for(notices.Dropped)
                healthy.redis.tell("ECHO", "that was all")
                seen = takewhile(lambda line: "that was all" not in line, monitor)
                return any("place" in line or f"room:{room}" in line for line in seen)

    players = gomoku_pair(stack, healthy.nodes[0])
    watcher = native_guest(stack, healthy.nodes[1], "watcher")
    room = eventually(
        lambda: [r.id for r in watcher.rooms() if r.match and r.members[0].name == players[0].name]
    )[0]
    assert not any(map(redis_sees_move, range(4)))
    watcher.watch(room)
    assert redis_sees_move(4)


def test_a_guests_seats_on_one_node_go_to_its_login_on_the_other_until_that_logs_out(nodes, stack):
    first, second = nodes
    (name, other_name), (account, _) = fresh_names(), fresh_names()
    guest, other = (native_guest(stack, first, each) for each in (name, other_name))
    slow = CreateRoom(game="gomoku", time_control=Times(per_move=86_400))
    rooms = [guest.ask(slow, native.SceneShown).scene.room.id]
    guest.do("step_away")
    rooms.append(guest.create_room("gomoku").room.id)
    other.join(rooms[1])
    for each in guest, other:
        each.do("ready")

    sign_up = {"password": "long enough", "create": True, "secret": guest.welcome.secret}
    ada = native_guest(stack, second, account, **sign_up)
    assert ada.welcome.scene.room.match.players[0] == ada.welcome.player
    assert sorted(each.id for each in ada.my_rooms()) == rooms
    assert guest.wait_for(native.Farewell).type == "superseded"
    ada.act("place", x=7, y=7)

    back = native_guest(stack, second, "?", secret=ada.welcome.secret)
    assert [each.id for each in back.my_rooms()] == rooms[1:]
    back.join(rooms[1])
    back.do("step_away")
    for request in partial(back.join, rooms[0]), partial(back.quick_match, "gomoku"):
        with pytest.raises(Refused, match="Log in to do more"):
            request()
    kept = native_guest(stack, first, account, password="long enough", tabs=True)
    logout = json.dumps({"token": ada.welcome.token}).encode()
    assert http_request(f"{second.url}/api/logout", logout)[0] == 200
    assert back.wait_for(native.Farewell).type == "superseded"
    for node in nodes:
        assert native_guest(stack, node, "?", secret=ada.welcome.secret).welcome.player.guest
    assert kept.join(rooms[1]).room.match is not None
