"""Plays matches under load while the daemon is killed, and checks that nothing told is lost."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import Log
from tests.support.daemon import all_listeners
from tests.support.tables import PATIENCE, gomoku_pair, native_guest, native_pair, xml_pair

CONFIG = all_listeners(gomokujson={"countdown": 0}, xmlbot={"game": "gomoku"})


def drawn_game():
    """225 moves that fill the board without a five."""
    cells = [(x, y) for y in range(15) for x in range(15)]
    black = [(x, y) for x, y in cells if (x + 2 * y) % 4 < 2]
    white = [cell for cell in cells if cell not in black]
    return [(white if n % 2 else black)[n // 2] for n in range(225)]


MOVES = drawn_game()


class XmlTable:
    def sit(self, stack, daemon, names):
        self.bots = xml_pair(stack, daemon, names)
        self.secrets = [bot.secret for bot in self.bots]

    def return_to(self, stack, daemon):
        """Gives how many moves the server says have been played."""
        self.bots = [stack.enter_context(XmlBotClient(daemon["xmlbot"], PATIENCE)) for _ in "ab"]
        for bot, secret in zip(self.bots, self.secrets, strict=True):
            bot.hello("whoever", resume=secret)
            bot.params()
            played = len(bot.expect(Log).entries)
        return played

    def move(self, seat, x, y, acknowledged):
        self.bots[seat].move([x, y])
        acknowledged()
        self.bots[1 - seat].opponent()


class JsonTable:
    def sit(self, stack, daemon, names):
        self.users = gomoku_pair(stack, daemon, names)

    def return_to(self, stack, daemon):
        earlier = self.users
        self.users = [
            stack.enter_context(GomokuJsonClient(daemon["gomokujson"], PATIENCE)) for _ in "ab"
        ]
        for user, old in zip(self.users, earlier, strict=True):
            user.resume(old.name, old.uuid)
            board = user.wait_for(notices.Chessboard).info
        return len(board) - board.count("0")

    def move(self, seat, x, y, acknowledged):
        self.users[seat].ask(requests.Drop(x=x, y=y), notices.Dropped)
        acknowledged()
        self.users[1 - seat].wait_for(notices.Dropped)


class NativeTable:
    def sit(self, stack, daemon, names):
        self.guests = native_pair(stack, daemon, "gomoku", names)

    def return_to(self, stack, daemon):
        secrets = [guest.welcome.secret for guest in self.guests]
        self.guests = [native_guest(stack, daemon, "whoever", secret=each) for each in secrets]
        return len(self.guests[1].welcome.scene.history)

    def move(self, seat, x, y, acknowledged):
        self.guests[seat].act("place", x=x, y=y)
        acknowledged()


class Game:
    def __init__(self, table, number):
        self.table, self.names = table, [f"black{number}", f"white{number}"]
        self.played = 0

    def play(self, progress):
        def acknowledged():
            self.played += 1
            progress.release()

        with suppress(EOFError, ConnectionError):
            while self.played < len(MOVES):
                self.table.move(self.played % 2, *MOVES[self.played], acknowledged)

    def audit(self, daemon):
        """Every acknowledged move is stored once, in order. So may be the one in flight."""
        match = daemon.match_of(self.names[0], over=False)
        stored = [tuple(action["args"].values()) for action in match["actions"]]
        assert stored == MOVES[: len(stored)]
        assert self.played <= len(stored) <= self.played + 1
        self.played = len(stored)
        expected = ("finished", "draw") if stored == MOVES else ("running", None)
        assert (match["status"], match["reason"]) == expected


def crash_repeatedly(daemon, rounds, how=signal.SIGKILL, seed=1):
    random, games, number = Random(seed), [], 0
    for round_number in range(rounds + 1):
        with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
            for game in games:
                assert game.table.return_to(stack, daemon) == game.played
            while len(games) < 6:
                game = Game([XmlTable, JsonTable, NativeTable][number % 3](), number)
                game.table.sit(stack, daemon, game.names)
                games.append(game)
                number += 1
            to_go = sum(len(MOVES) - game.played for game in games)
            progress = threading.Semaphore(0)
            playing = [pool.submit(game.play, progress) for game in games]
            if round_number < rounds:
                for _ in range(random.randrange(min(to_go, 400))):
                    assert progress.acquire(timeout=PATIENCE)
                time.sleep(random.random() / 500)
                daemon.restart(how)
            for each in playing:
                each.result()
            for game in games:
                game.audit(daemon)
        games = [game for game in games if game.played < len(MOVES)]
    assert games == []
    assert "Traceback" not in daemon.log
