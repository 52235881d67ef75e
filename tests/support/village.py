"""Werewolf on a daemon, with the roles that a test chooses, and clients that keep their bytes."""

import json

from gameserver.codecs.native import notices
from gameserver.codecs.native.client import NativeClient
from gameserver.protocol import apply_patch
from tests.support.plugins import EXAMPLES

_STACKED = """
import sys

sys.path.append({examples!r})

from gameserver import action
from werewolf import Werewolf, WerewolfOptions

class Stacked(Werewolf):
    options: WerewolfOptions = WerewolfOptions(night_seconds=600, day_seconds=600)

    def setup(self, table):
        super().setup(table)
        self.roles = {{seat: {roles}.get(seat, "villager") for seat in table.playing}}

    @action(off_turn=True, public=True)
    def hurry(self, turn, seconds: int):
        turn.set_timer(self.phase, seconds, public=True)

    def move_text(self, seat, action):
        return None if action.name == "hurry" else super().move_text(seat, action)
"""


def stacked(folder, roles):
    """A line for a configuration. The game has one more action, `hurry`, which moves the timer."""
    folder.mkdir(exist_ok=True)
    (folder / "stacked.py").write_text(_STACKED.format(examples=str(EXAMPLES), roles=roles))
    return f"games = [{json.dumps(str(folder / 'stacked.py'))}]\n"


class Villager(NativeClient):
    """`frames` has all that it was sent, and `view` what they add up to."""

    def __init__(self, daemon, name, **hello):
        super().__init__(daemon["web"], 60)
        self.frames, self.view = [], None
        decode = self._decode
        self._decode = lambda text: self._keep(text) or decode(text)
        self.hello(name, **hello)

    def _keep(self, text):
        self.frames.append(text)
        notice = json.loads(text)
        if "patch" in notice:
            self.view = apply_patch(self.view, notice["patch"])
        elif (view := (notice.get("scene") or notice).get("view")) is not None:
            self.view = view

    def hurry(self, seconds):
        self.act("hurry", seconds=seconds)

    def next_entry(self, kind):
        while (entry := self.wait_for(notices.Recorded).entry).kind != kind:
            pass
        return entry


def begin(players, watchers=()):
    """Gives the room, once its match runs."""
    host, *guests = players
    room = host.create_room("werewolf").room
    for guest in guests:
        guest.join(room.id)
    for watcher in watchers:
        watcher.watch(room.id)
    return start(players)


def start(players):
    host = players[0]
    if host.look().room.policy == "open":
        host.do("start")
    else:
        for player in players:
            player.do("ready")
    return host.wait_for(notices.Started).room
