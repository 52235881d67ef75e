"""The demo's bots. Each function plays both sides of one match, as two ordinary clients."""

import secrets
import time
from collections.abc import Callable
from itertools import cycle
from random import Random

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.superlab import messages as frames
from gameserver.codecs.superlab.client import SuperLabClient
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver
from gameserver.contests.board import Board
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.games.paper_soccer import PaperSoccer, Pitch

Address = tuple[str, int]
Names = tuple[str, str]
Point = tuple[int, int]

_BUSY = "Someone else is using the room, and the demo will not play against them."
_TRUSTED_WALK = 12
_PAUSE = 0.15  # seconds, so that the real-time matches are worth replaying


def race_maze(address: Address, names: Names, random: Random) -> None:
    with SuperLabClient(address) as admin, SuperLabClient(address) as other:
        if not admin.join(names[0]).admin:
            raise UnexpectedMessage(_BUSY)
        other.join(names[1])
        admin.send(frames.Start())
        other.wait_for(frames.Start)
        _explore(other, random)


def _explore(racer: SuperLabClient, random: Random) -> None:
    """Feel a way through without the map: a referee answers a bad step with the true position."""

    def go(point: Point) -> Point:
        racer.send(frames.Move(*point))
        answer = racer.wait_for(frames.Move)
        return answer.x, answer.y

    if (start := go((255, 255))) == (255, 255):  # there is no referee
        for step in range(_TRUSTED_WALK):
            go((step // 2, (step + 1) // 2))
            time.sleep(_PAUSE)
        racer.send(frames.Win())
        racer.wait_for(frames.Win)
        return
    trail, tried = [start], {start}
    while trail:
        x, y = trail[-1]
        around = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - tried
        fresh = sorted(point for point in around if min(point) >= 0 and max(point) < 256)
        if not fresh:
            trail.pop()
            go(trail[-1] if trail else start)
            continue
        tried.add(step_to := random.choice(fresh))
        if go(step_to) == step_to:
            trail.append(step_to)
            racer.send(frames.Win(), frames.Move(*step_to))
            if isinstance(racer.receive(), frames.Win):
                return


def play_paper_soccer(address: Address, names: Names, random: Random) -> None:
    with XmlBotClient(address) as first, XmlBotClient(address) as second:
        first.hello(names[0])
        second.hello(names[1])
        params = first.params()
        if not params.begin:
            raise UnexpectedMessage(_BUSY)
        second.params()
        referee = Referee.start(Rules(PaperSoccer), Pitch(**params.map), "", 2)
        for seat, mover, waiter in cycle([(0, first, second), (1, second, first)]):
            board = Board(referee, seat)
            while board.is_my_turn:
                board.take(random.choice(board.legal_steps()))
            mover.move(board.taken)
            if isinstance(waiter.opponent(), GameOver):
                return


def play_gomoku(address: Address, names: Names, random: Random) -> None:
    with GomokuJsonClient(address) as black, GomokuJsonClient(address) as white:
        black.log_in(names[0], secrets.token_hex())
        white.log_in(names[1], secrets.token_hex())
        room = black.ask(requests.CreateRoom(name="Demo"), notices.JoinedRoom)
        white.ask(requests.JoinRoom(roomId=room.roomId), notices.JoinedRoom)
        black.send(requests.Prepare())
        white.send(requests.Prepare())
        size = round(len(black.wait_for(notices.Chessboard).info) ** 0.5)
        free = {(x, y) for x in range(size) for y in range(size)}
        last = size // 2, size // 2
        while True:
            notice = black.receive()
            if isinstance(notice, notices.ChessEnd):
                return
            if isinstance(notice, notices.PlayUser):
                last = _near(last, free, random)
                free.remove(last)
                mover = black if notice.userId == black.user_id else white
                mover.send(requests.Drop(x=last[0], y=last[1]))


def _near(point: Point, free: set[Point], random: Random) -> Point:
    x, y = point
    return min(sorted(free), key=lambda p: abs(p[0] - x) + abs(p[1] - y) + 3 * random.random())


def race_for_coins(address: Address, names: Names, random: Random) -> None:
    with ObjectPacketsClient(address) as first, ObjectPacketsClient(address) as second:
        first.join(names[0])
        if first.players:
            raise UnexpectedMessage(_BUSY)
        second.join(names[1])
        second.send(packets.EntityColor(-1, 0.25, 0.625, 1, 1))
        first.send(packets.GameStart())
        second.wait_for(packets.GameStart)
        coins = {coin: (4.0 * coin, random.uniform(1, 12)) for coin in range(1, 10)}
        for coin, (x, y) in coins.items():
            first.send(packets.NewEntity(coin, "COIN", x, y, 0, 0, flip_x=False))
        scores = {first: 0, second: 0}
        for coin, (x, y) in coins.items():
            taker, other = random.sample([first, second], 2)
            other.send(packets.EntityPosition(-1, x - 2, y / 2, 0, 0))
            taker.send(packets.EntityPosition(-1, x, y, 0, 0))
            time.sleep(_PAUSE)
            scores[taker] += 1
            taker.send(packets.RemoveEntity(coin), packets.Score(-1, scores[taker]))
            other.wait_for(packets.Score)


DEMOS: list[tuple[str, str, Callable[[Address, Names, Random], None]]] = [
    ("superlab", "maze", race_maze),
    ("xmlbot", "paper_soccer", play_paper_soccer),
    ("gomokujson", "gomoku", play_gomoku),
    ("objectpackets", "coin_race", race_for_coins),
]
