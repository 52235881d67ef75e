"""The demo's bots. Each function plays both sides of one match, as two ordinary clients."""

import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import cycle
from math import pi, sin
from random import Random

from gameserver import Grid
from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import GomokuJsonClient
from gameserver.codecs.native import notices as native
from gameserver.codecs.native.client import NativeClient
from gameserver.codecs.objectpackets import messages as packets
from gameserver.codecs.objectpackets.client import ObjectPacketsClient
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import GameOver
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.games.maze_maps import GOAL, STEPS, WALL, MazeMap, Point
from gameserver.games.paper_soccer import PaperSoccer, Pitch

_BUSY = "Someone else is using the room, and the demo will not play against them."
_MOVE_TIME, _STEP_TIME = 0.7, 0.1


@dataclass(frozen=True)
class Setting:
    web: str
    address: tuple[str, int]
    """Of the listener for the game's own protocol."""
    names: tuple[str, str]
    speed: float
    random: Random = field(default_factory=Random)

    def pause(self, seconds: float) -> None:
        time.sleep(seconds * self.random.uniform(0.6, 1.4) / self.speed)


def race_maze(it: Setting) -> None:
    with NativeClient(it.web) as first, NativeClient(it.web) as second:
        first.hello(it.names[0])
        second.hello(it.names[1])
        second.join(first.create_room("maze", "Demo").room.id)
        first.do("ready")
        second.do("ready")
        course = MazeMap(**first.wait_for(native.Started).view["course"])
        walks = [(racer, _explore(course, it.random)) for racer in (first, second)]
        for racer, walk in cycle(walks):
            direction, point = next(walk)
            racer.act("step", direction=direction)
            if course.at(point) == GOAL:
                break
            it.pause(_STEP_TIME)
        first.do("leave")
        second.do("leave")


def _explore(course: MazeMap, random: Random) -> Iterator[tuple[str, Point]]:
    """Try each passage, and turn back at a dead end. Gives each step and where it leads."""
    trail, seen = [course.start], {course.start}
    while True:
        x, y = trail[-1]
        around = {(x + dx, y + dy): way for way, (dx, dy) in STEPS.items()}
        if fresh := [each for each in around if each not in seen and course.at(each) != WALL]:
            trail.append(random.choice(fresh))
            seen.add(trail[-1])
        else:
            trail.pop()
        yield around[trail[-1]], trail[-1]


def play_paper_soccer(it: Setting) -> None:
    with XmlBotClient(it.address) as first, XmlBotClient(it.address) as second:
        first.hello(it.names[0])
        second.hello(it.names[1])
        params = first.params()
        if not params.begin:
            raise UnexpectedMessage(_BUSY)
        second.params()
        referee = Referee.start(Rules(PaperSoccer), Pitch(**params.map), "", 2)
        for seat, mover, waiter in cycle([(0, first, second), (1, second, first)]):
            tries = (_kick(referee.copy(), seat, it.random) for _ in range(12))
            _, directions, referee = max(tries, key=lambda tried: tried[0])
            it.pause(_MOVE_TIME)
            mover.move(directions)
            if isinstance(waiter.opponent(), GameOver):
                return


def _kick(referee: Referee, seat: int, random: Random) -> tuple[float, list[int], Referee]:
    """A random turn, with how good it looks and the position after it."""
    directions = []
    while referee.position.outcome is None and seat in referee.position.on_turn:
        step: Action = random.choice(referee.legal_actions(seat) or [])
        referee.play(seat, [step])
        directions.append(step.args["direction"])
    if outcome := referee.position.outcome:
        return 100 if outcome.winner == seat else -100, directions, referee
    assert isinstance(referee.game, PaperSoccer)
    x, y = referee.game.ball
    return (x if seat else -x) - abs(y) / 4, directions, referee


def play_gomoku(it: Setting) -> None:
    with GomokuJsonClient(it.address) as black, GomokuJsonClient(it.address) as white:
        black.log_in(it.names[0], secrets.token_hex())
        white.log_in(it.names[1], secrets.token_hex())
        room = black.ask(requests.CreateRoom(name="Demo"), notices.JoinedRoom)
        white.ask(requests.JoinRoom(roomId=room.roomId), notices.JoinedRoom)
        black.send(requests.Prepare())
        white.send(requests.Prepare())
        size = round(len(black.wait_for(notices.Chessboard).info) ** 0.5)
        board = Grid.empty(size, size)
        while not isinstance(notice := black.receive(), notices.ChessEnd):
            if isinstance(notice, notices.PlayUser):
                seat = int(notice.userId != black.user_id)
                x, y = _best_point(board, seat, it.random)
                board[x, y] = seat
                it.pause(_MOVE_TIME)
                (black, white)[seat].send(requests.Drop(x=x, y=y))


def _best_point(board: Grid, seat: int, random: Random) -> Point:
    """Lengthen its own lines and block the other's, near the middle."""

    def strength(point: Point, owner: int) -> int:
        board[point] = owner
        total: int = sum(6 ** min(len(line), 5) for line in board.lines(*point))
        board[point] = None
        return total

    def worth(point: Point) -> float:
        distance = sum(abs(each - board.width // 2) for each in point)
        lines = strength(point, seat) + 0.4 * strength(point, 1 - seat)
        return lines - distance + 5 * random.random()

    return max(list(board.free_points()), key=worth)


def race_for_coins(it: Setting) -> None:
    """One racer speaks the Java game's protocol, and the other speaks `native`."""
    with ObjectPacketsClient(it.address) as first, NativeClient(it.web) as second:
        first.join(it.names[0])
        second.hello(it.names[1])
        rooms = second.rooms("coin_race")
        own = [room for room in rooms if [each.name for each in room.members] == [it.names[0]]]
        if first.players or not own:
            raise UnexpectedMessage(_BUSY)
        second.join(own[0].id)
        first.send(packets.GameStart())
        second.wait_for(native.Started)
        coins = {n: (2.0 + 2.5 * n, it.random.uniform(3, 14)) for n in range(1, 12)}
        for coin, (x, y) in coins.items():
            first.send(packets.NewEntity(coin, "COIN", x, y, 0, 0, flip_x=False))
            first.send(packets.NewEntity(100 + coin, "PLATFORMXR", x, y - 1, 0, 0, flip_x=False))
        spots, scores = [(1.0, 1.0), (3.0, 1.0)], [0, 0]
        for coin, (x, y) in coins.items():
            taker = it.random.randrange(2)
            ends = [(x, y) if seat == taker else (x - 2.5, 1.0) for seat in (0, 1)]
            for one, other in zip(*map(_jump, spots, ends), strict=True):
                first.send(packets.EntityPosition(-1, one[0], one[1], 0, 0))
                second.act("move", x=other[0], y=other[1], fx=0, fy=0)
                it.pause(_STEP_TIME)
            spots, scores[taker] = ends, scores[taker] + 1
            second.act("remove", entity=coin)
            if taker:
                second.act("score", score=scores[1])
            else:
                first.send(packets.Score(-1, scores[0]))
                while second.look().view["scores"].get("0") != scores[0]:
                    it.pause(_STEP_TIME)
        second.act("end_race")
        second.do("leave")


def _jump(start: tuple[float, float], end: tuple[float, float]) -> Iterator[tuple[float, float]]:
    for part in (n / 15 for n in range(1, 16)):
        x, y = (a + (b - a) * part for a, b in zip(start, end, strict=True))
        yield x, y + 1.5 * sin(pi * part)


@dataclass(frozen=True)
class Demo:
    game: str
    protocols: tuple[str, ...]
    names: tuple[str, str]
    play: Callable[[Setting], None]


DEMOS = [
    Demo("maze", ("native",), ("Ada", "Bo"), race_maze),
    Demo("paper_soccer", ("xmlbot",), ("Cleo", "Dan"), play_paper_soccer),
    Demo("gomoku", ("gomokujson",), ("Emi", "Finn"), play_gomoku),
    Demo("coin_race", ("objectpackets", "native"), ("Gus", "Hana"), race_for_coins),
]
