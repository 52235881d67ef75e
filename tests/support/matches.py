"""Matches for the viewer to show: played in memory, or on a daemon."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from gameserver import Action
from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.server.replays.record import Contestant, Record
from tests.support.daemon import all_listeners
from tests.support.needs import ROOT

HOSTILE = "<img src=x onerror=alert(1)>"
SEED = "the-secret-seed"
FIVE_IN_A_ROW = [(x, y) for x in range(5) for y in (0, 1)][:9]


def record_of(game, moves, names=("Ada", "Bo"), **options):
    """Each move is `(action, args)`, by whoever is on turn. The nth takes n tenths of a second."""
    rules = Rules(game)
    referee = Referee.start(rules, type(rules.default_options)(**options), SEED, len(names))
    opening, entries = referee.opening(), []
    for n, (action, args) in enumerate(moves, 1):
        seat = min(referee.position.on_turn)
        entries.append(referee.play(seat, [Action(action, args)], at=1000 * n, ms=100 * n))
    players, outcome = tuple(map(Contestant, names)), referee.position.outcome
    head = "m", rules.name, game.version, referee.game.is_refereed(), players, 1.5
    return Record(*head, opening.options, opening, tuple(entries), outcome)


def stones(points):
    return [("place", {"x": x, "y": y}) for x, y in points]


def config_with(*modules, **keys):
    """Every listener, the example maps, and these rule modules from the project's root."""
    games = json.dumps([str(ROOT / module) for module in modules])
    maps = json.dumps(str(ROOT / "examples" / "maps"))
    return f"games = {games}\n[options.maze]\nmaps = {maps}\n{all_listeners(**keys)}"


def greeted(stack, daemon, name):
    client = stack.enter_context(NativeClient(daemon.url, timeout=60))
    client.hello(name)
    return client


def start_match(stack, daemon, game, *names, listed=True):
    """The match's id, and a client for each seat."""
    host, *guests = clients = [greeted(stack, daemon, name) for name in names]
    scene = host.create_room(game, listed=listed)
    for guest in guests:
        guest.join(scene.room.id, scene.key)
    if scene.room.policy == "open":
        host.do("start")
    else:
        for client in clients:
            client.do("ready")
    return host.wait_for(notices.Started).room.match.id, clients


def place(clients, points, first=0):
    for n, (x, y) in enumerate(points, first):
        clients[n % 2].act("place", x=x, y=y)


def finished_gomoku(stack, daemon, *names, **room):
    """The id of a match that the first player has won."""
    match, clients = start_match(stack, daemon, "gomoku", *names, **room)
    place(clients, FIVE_IN_A_ROW)
    for client in clients:
        client.do("leave")
    return match


def request(url, body=None, **headers):
    """The status, the headers and the body. With a body to send, it is a POST."""
    try:
        response = build_opener(ProxyHandler({})).open(Request(url, body, headers), timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read()
