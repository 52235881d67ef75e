"""One daemon with a listener for each set-up that a case can need, and who else must be on it."""

import json
import os
import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from fnmatch import fnmatch
from itertools import count
from urllib.request import ProxyHandler, Request, build_opener

from gameserver.codecs.native.client import NativeClient
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.server.web.admin import read_secret
from gameserver.tools.cli.errors import CONNECTION_FAULTS
from tests.support.daemon import Daemon, listen
from tests.support.needs import ROOT
from tests.support.superlab import SuperLabClient

MAPS = str(ROOT / "examples" / "maps")
ORIGIN = "https://friends.example"
COPIES = 6
OPENINGS = 4

# For each set-up: its listener, the keys that the kit is told of too, and the cases that it is for.
# The first that fits a case is taken.
SETUPS = [
    ("superlab", {"rooms": 2, "room_size": 4}, "SL-18.*"),
    ("superlab", {"maps": MAPS}, "SL-19.[2-7]"),
    *[("superlab", {}, "SL-*")] * COPIES,
    ("objectpackets", {"rooms": 2}, "OP-12.*"),
    ("objectpackets", {"match_time": 3}, "OP-9.4"),
    *[("objectpackets", {}, "OP-*")] * COPIES,
    ("xmlbot", {"move_time": 8, "ack_grace": 2}, "XB-8.[123] XB-15.5 XB-16.1"),
    ("xmlbot", {}, "XB-*"),
    ("gomokujson", {"countdown": 2}, "GJ-21.[236]"),
    ("gomokujson", {"countdown": 0, "move_time": 8}, "GJ-23.8"),
    ("gomokujson", {"countdown": 0, "reconnect_grace": 3}, "GJ-29.[35]"),
    ("gomokujson", {"countdown": 0, "registration": "closed"}, "GJ-5.2"),
    ("gomokujson", {"countdown": 0}, "GJ-*"),
    ("native", {"registration": "closed"}, "NP-4.5"),
    ("native", {"registration": "open", "reconnect_grace": 3}, "NP-15.6"),
    ("native", {"registration": "open"}, "NP-*"),
]

# Only a contest sets an opening, and it has a daemon of its own. This observer stands in for it.
OPENER = f"""
from gameserver.framework.rooms.reservation import Booking, Reservation
from gameserver.protocol import Action, Policy, commands

def opener(core):
    def reserve():
        venue = next(name for name, venue in core.lobby.venues.by_name.items()
                     if venue.policy is Policy.AUTOMATIC and venue.rules.name == "paper_soccer")
        for n in range({OPENINGS}):
            bookings = Booking(f"First{{n}}"), Booking(f"Second{{n}}")
            reservation = Reservation(bookings, (Action("step", {{"direction": 2}}),))
            core.router.submit(commands.OPERATOR, commands.Reserve(venue, reservation, ""), id)
    core.time.reactor.callLater(0, reserve)
    return lambda envelope: None
"""


class Testbed:
    __test__ = False

    def __init__(self, folder):
        plugin = folder / "plugin"
        (info := plugin / "opener-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: opener\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[gameserver.observers]\nopener = opener:opener\n")
        (plugin / "opener.py").write_text(OPENER)

        games = "examples/rock_paper_scissors.py", "examples/arena.py", "tests/support/tolls.py"
        config = f"games = {json.dumps([f'{ROOT}/{each}' for each in games])}\n"
        config += "[limits]\nconnections_per_address = 5000\n"
        config += listen("web", registration="open") + listen("superlab", rooms=100)
        self._setups, numbers = [], defaultdict(lambda: count(1), superlab=count(2))
        for protocol, keys, patterns in SETUPS:
            origins = {"origins": [ORIGIN]} if protocol == "native" else {}
            config += listen(protocol, **keys, **origins)
            name = f"{protocol}-{next(numbers[protocol])}".removesuffix("-1")
            self._setups.append((name, keys, patterns))
        self.daemon = Daemon(
            folder / "daemon", config, env={"PYTHONPATH": os.pathsep.join([str(plugin), str(ROOT)])}
        )
        self._lobbies = {name: threading.Lock() for name, _, _ in self._setups}
        # Pairing spans listeners, and protocols too.
        pairing = threading.Lock()
        self._lobbies |= {n: pairing for n in self._lobbies if n.startswith(("xmlbot", "native"))}
        self._serials, self._openings = count(), iter(range(OPENINGS))
        self._hosting = threading.Lock()

    @contextmanager
    def prepare(self, case):
        """Gives the address, the options and the lobby's lock."""
        fitting = [s for s in self._setups if any(fnmatch(case.id, p) for p in s[2].split())]
        copies = [setup for setup in fitting if setup[2] == fitting[0][2]]
        name, keys, _ = copies[next(self._serials) % len(copies)]
        with ExitStack() as stack:
            yield self.daemon[name], keys | self._extras(case.id, stack), self._lobbies[name]

    def _extras(self, case, stack):
        first, second = (f"{name}{next(self._serials)}" for name in ("Ann", "Ben"))
        match case:
            case _ if case.startswith(("SL", "OP")) and case != "OP-3.4":
                return {"reopens": True}
            case "XB-5.1":
                self._admin("rooms", game="paper_soccer", players=[first, second])
                return {"reserved": f"{first},{second}"}
            case "XB-22.4":
                return {"room": self._room_with_ready_host("paper_soccer", stack)}
            case "XB-22.5":
                return self._account(first)
            case "XB-22.6":
                account = self._account(first)
                self._admin("rooms", game="paper_soccer", players=[first, second])
                return {**account, "challenger": second}
            case "XB-23.3":
                number = next(self._openings)
                return {"opening": f"First{number},Second{number}"}
            case "GJ-28.8" | "NP-13.8":
                return {"bot_room": self._room_with_xml_bot(stack)}
            case _ if case.startswith("NP-20."):
                steer = {"name": "steer", "args": {"dx": 1, "dy": 0}}
                return {"tick_game": "arena", "tick_input": json.dumps(steer)}
            case "NP-27.1" | "NP-27.2" | "NP-28.1" | "NP-29.1" | "NP-30.1":
                return {"asking_game": "tolls"}
            case "NP-7.3" | "NP-16.4":
                return {"hosted_room": self._hosted_room(first, stack)}
        return {"secret_game": "rps", "origin": ORIGIN} if case.startswith("NP") else {}

    def _admin(self, path, **body):
        headers = {"Authorization": f"Bearer {read_secret(self.daemon.data)}"}
        request = Request(f"{self.daemon.url}/admin/{path}", json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.load(response)

    def _account(self, name):
        self._admin("accounts", name=name, password="a secret")
        return {"account": name, "token": self._admin("tokens", name=name)["token"]}

    def _native(self, stack):
        client = stack.enter_context(NativeClient(self.daemon["web"], timeout=60))
        client.hello("Host")
        return client

    def _room_with_ready_host(self, game, stack):
        host = self._native(stack)
        room = host.create_room(game).room.id
        host.do("ready")
        return room

    def _room_with_xml_bot(self, stack):
        def play():
            with suppress(*CONNECTION_FAULTS):
                if bot.params().begin:
                    bot.move([0, 0])

        host = self._native(stack)
        room = host.create_room("gomoku").room.id
        bot = stack.enter_context(XmlBotClient(self.daemon["xmlbot"], timeout=60))
        bot.hello("Bot", room=str(room))
        host.do("leave")
        threading.Thread(target=play, daemon=True).start()
        return room

    def _hosted_room(self, name, stack):
        stack.enter_context(self._hosting)
        stack.enter_context(SuperLabClient(self.daemon["superlab"], timeout=60)).join(name)
        rooms = self._native(stack).rooms("maze")
        return next(room.id for room in rooms if name in [each.name for each in room.members])
