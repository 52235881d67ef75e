"""Logs a line when a name has won several matches of a game in a row."""

from cachetools import LRUCache
from twisted.logger import Logger

from gameserver.protocol import Core, Envelope, events, printable

log = Logger(namespace="streaks")


class Streaks:
    def __init__(self, core: Core) -> None:
        self.wins: LRUCache[tuple[str, str], int] = LRUCache(10_000)

    def __call__(self, envelope: Envelope) -> None:
        event, room = envelope.event, envelope.room
        if room is None or not isinstance(event, events.Ended) or event.outcome.status == "aborted":
            return
        for seat, player in enumerate(event.match.players):
            key = room.game, player.name
            wins = self.wins[key] = self.wins.get(key, 0) + 1 if seat == event.outcome.winner else 0
            if wins >= 2:
                name = printable(player.name)
                log.info("{name} has won {n} in a row at {game}", name=name, n=wins, game=room.game)
