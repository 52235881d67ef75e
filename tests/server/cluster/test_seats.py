"""Slow matches through real daemons, one or two: random visits, absences and restarts."""

import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import pytest

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import Refused
from tests.server.cluster.conftest import Cluster
from tests.support.daemon import Daemon, eventually, listen
from tests.support.tables import native_guest

pytestmark = pytest.mark.long

LISTENER = listen("web", reconnect_grace=0.3)
NAMES = "Ada", "Bo", "Cy"
DAYS = {"per_move": 3 * 24 * 3600}


def rooms_in_memory(node):
    counts = re.findall(rb"^gameserver_rooms\S* (\S+)", node.fetch("/metrics")[1], re.MULTILINE)
    assert counts
    return sum(map(float, counts))


class Club:
    """Does one thing at a time, and knows what the server must then say."""

    def __init__(self, stack, nodes, random):
        self.nodes, self.random = nodes, random
        self.sockets = stack.enter_context(ExitStack())
        self.matches = {}  # by room: its players in seat order, and its number of moves
        self.tokens = {}
        for name in NAMES:
            guest = native_guest(self.sockets, nodes[0], name, password="password", create=True)
            self.tokens[name] = guest.welcome.token

    def tab(self, name):
        node = self.random.choice(self.nodes)
        return native_guest(self.sockets, node, name, token=self.tokens[name], tabs=True)

    def begin(self):
        names = self.random.sample(NAMES, 2)
        host, guest = map(self.tab, names)
        request = requests.CreateRoom(game="gomoku", listed=False, time_control=DAYS)
        scene = host.ask(request, notices.SceneShown).scene
        host.do("ready")
        host.do("step_away")
        if self.random.random() < 0.3:
            self.restart()
            guest = self.tab(names[1])
        eventually(lambda: self.joins(guest, scene))
        guest.do("ready")
        self.matches[scene.room.id] = names, 0

    def joins(self, guest, scene):
        try:
            return guest.join(scene.room.id, scene.key)
        except Refused:  # its node has died, and no other has taken it up yet
            return None

    def move(self):
        room = self.random.choice(list(self.matches))
        names, moves = self.matches[room]
        client = self.tab(names[moves % 2])
        scene = client.join(room)
        assert (len(scene.history), scene.on_turn) == (moves, (moves % 2,))
        assert DAYS["per_move"] - 100 < scene.time_left <= DAYS["per_move"]
        client.act("place", x=moves // 2 * 2 % 15, y=moves % 2 + moves // 16 * 2)
        self.matches[room] = names, moves + 1
        if self.random.random() < 0.5:
            client.do("step_away")

    def all_leave(self):
        self.sockets.close()
        eventually(lambda: not any(map(rooms_in_memory, self.nodes)))

    def restart(self):
        self.sockets.close()
        is_alone = len(self.nodes) == 1
        node = self.random.choice(self.nodes).restart(
            signal.SIGKILL if is_alone else signal.SIGTERM
        )
        eventually(lambda: node.fetch("/healthz")[0] == 200)

    def check_lists(self):
        name = self.random.choice(NAMES)
        held = {r: names[n % 2] == name for r, (names, n) in self.matches.items() if name in names}
        client = self.tab(name)
        eventually(lambda: {each.id: each.your_turn for each in client.my_rooms()} == held)


@pytest.mark.parametrize("count", [1, 2])
def test_every_seat_and_move_is_kept(count, stack, tmp_path, request):
    if count == 1:
        nodes = [stack.enter_context(Daemon(tmp_path, LISTENER))]
    else:
        nodes = Cluster(stack, tmp_path, request.getfixturevalue("postgres"), LISTENER).pair()
    random = Random(count)
    club = Club(stack, nodes, random)
    steps = [club.begin] * 3 + [club.move] * 20 + [club.all_leave] * 5 + [club.restart] * 2
    random.shuffle(steps)
    for step in club.begin, *steps:
        step()
        club.check_lists()


def test_a_guest_is_known_by_its_secret_while_its_match_leaves_another_nodes_memory(
    stack, tmp_path, postgres
):
    """A room is unloaded a second after its last player has gone. The hellos come around then."""
    owner, other = Cluster(stack, tmp_path, postgres, LISTENER).pair()
    guests = []
    for _ in range(8):
        host, guest = (native_guest(stack, owner, name) for name in "AB")
        request = requests.CreateRoom(game="gomoku", time_control=DAYS)
        guest.join(host.ask(request, notices.SceneShown).scene.room.id)
        for each in host, guest:
            each.do("ready")
        guest.do("step_away")
        guests.append(host)

    def come_back(number):
        guests[number].close()
        time.sleep(0.97 + 0.01 * number)
        return native_guest(stack, other, "?", secret=guests[number].welcome.secret).welcome.player

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(come_back, range(8))) == [each.welcome.player for each in guests]
