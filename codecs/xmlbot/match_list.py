"""The running matches that observers choose from, each under a title that stays its own."""

from collections.abc import Callable
from itertools import count

from gameserver.codecs.xmlbot.reading import WHITESPACE
from gameserver.codecs.xmlbot.writing import legal
from gameserver.protocol import Listener, RoomInfo


class MatchList:
    def __init__(self, listener: Listener) -> None:
        self.rooms: dict[str, int] = {}
        self.readers: set[Callable[[], None]] = set()
        self._titles: dict[int, str] = {}
        self._game = listener.plan.game
        for room in listener.core.directory.rooms.values():
            self._consider(room)
        listener.core.directory.followers.append(self._follow)

    def _follow(self, room: RoomInfo) -> None:
        if self._consider(room):
            for reader in list(self.readers):
                reader()

    def _consider(self, room: RoomInfo) -> bool:
        """Bring a room's line up to date, and say whether that changed anything."""
        if room.match is None:
            if room.id not in self._titles:
                return False
            del self.rooms[self._titles.pop(room.id)]
            return True
        if room.id in self._titles or room.game != self._game or not room.listed:
            return False
        plain = legal(" vs. ".join(player.name for player in room.match.players)).strip(WHITESPACE)
        titles = (plain if n == 1 else f"{plain} ({n})" for n in count(1))  # XB-18
        title = self._titles[room.id] = next(each for each in titles if each not in self.rooms)
        self.rooms[title] = room.id
        return True
