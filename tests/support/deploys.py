"""Rule modules that change between the starts of a real daemon, and matches that outlast them."""

import json
from contextlib import ExitStack
from dataclasses import dataclass

from gameserver.codecs.native import notices, requests
from tests.support.daemon import listen
from tests.support.tables import native_guest

DAY = 24 * 3600

_TALLY = """\
from gameserver import Game, action


class Tally(Game):
    name = {name!r}
    version = {version}
    seats = ("first", "second")

    added: list[int] = []
"""
_FIRST = """
    @action
    def add(self, turn, number: int):
        self.added.append(number)
"""
_DOUBLING = """    bonus: int = 0

    @action
    def add(self, turn, number: int):
        self.added.append(2 * number)
        self.bonus += 1
"""
_UPGRADE = """
    @classmethod
    def upgrade_state(cls, version, state):
        return state | {"bonus": state.get("bonus", 0) + 100}
"""
EDITIONS = {
    "first": (1, _FIRST),
    "edited": (1, _DOUBLING),
    "second": (2, _DOUBLING),
    "upgrading": (2, _DOUBLING + _UPGRADE),
}


def rule_files(folder, **games):
    """Each game's name is given with its editions, as in `chess="first second"`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, editions in games.items():
        for edition in editions.split():
            version, body = EDITIONS[edition]
            paths.append(folder / f"{name}_{edition}.py")
            paths[-1].write_text(_TALLY.format(name=name, version=version) + body)
    return paths


def hosting(paths, **keys):
    return f"games = {json.dumps([*map(str, paths)])}\n" + listen("web", **keys)


def open_room(client, game, is_slow):
    time_control = {"time_control": {"per_move": DAY}} if is_slow else {}
    request = requests.CreateRoom.model_validate({"game": game, **time_control})
    return client.ask(request, notices.SceneShown).scene.room.id


@dataclass
class Table:
    """A running match, and what it takes to come back to it."""

    room: int
    match: str
    secrets: list[str]

    @classmethod
    def begin(cls, stack, daemon, game, is_slow, numbers=()):
        """Gives the table, and its players by seat."""
        players = [native_guest(stack, daemon, name) for name in "AB"]
        players[1].join(room := open_room(players[0], game, is_slow))
        for each in players:
            each.do("ready")
        for turn, number in enumerate(numbers):
            players[turn % 2].act("add", number=number)
        secrets = [each.welcome.secret for each in players]
        return cls(room, players[0].look().room.match.id, secrets), players

    def seat(self, stack: ExitStack, daemon, seat):
        client = native_guest(stack, daemon, "?", secret=self.secrets[seat])
        if client.welcome.scene is None:
            client.join(self.room)
        return client

    def players(self, stack, daemon):
        return [self.seat(stack, daemon, seat) for seat in (0, 1)]

    def summary(self, daemon):
        return daemon.get(f"/api/matches/{self.match}")

    def views(self, daemon, match=None):
        """Of each step of its replay, or of that of a file which was opened."""
        path, views = f"/api/matches/{match or self.match}", []
        steps = daemon.get(f"{path}/replay")["step_count"]
        while len(views) < steps:
            frames = daemon.get(f"{path}/frames?start={len(views)}")["frames"]
            views += [each["view"] for each in frames]
        return views

    def file(self, daemon):
        status, text = daemon.fetch(f"/api/matches/{self.match}/jsonl")
        assert status == 200, text
        return text
