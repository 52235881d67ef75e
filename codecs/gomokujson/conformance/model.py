"""Random sessions of three users and one room: joins, leaves, chat, games and refused drops."""

from dataclasses import dataclass, field
from itertools import product
from math import isqrt
from random import Random

from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    LABELS,
    Point,
    Run,
    User,
    catch_up,
    colours,
    next_game,
    user,
)
from gameserver.framework.conformance import Blocked, Model, check, either, matches

TEXTS = ("玩家1", 'a "b"', "a\\b", "A & B=1", "Żółw 🐢", "{x:1}", "50% +")
WAYS = (1, 0), (0, 1), (1, 1), (1, -1)
MAX_GAMES = 2
OF_A_GAME = {"action": either("startGame", "drop", "chessEnd")}
_TIME_TO_RELAY = 1


@dataclass
class Game:
    mover: User
    waiter: User
    size: int
    digits: dict[User, str]
    stones: dict[Point, User] = field(default_factory=dict)

    def makes_five(self, point: Point) -> bool:
        """If the mover drops there."""
        own = {it for it, owner in self.stones.items() if owner is self.mover} | {point}
        return any(set(_line(start, way)) <= own for start in own for way in WAYS)


def _line(start: Point, way: Point) -> list[Point]:
    return [(start[0] + n * way[0], start[1] + n * way[1]) for n in range(5)]


@case.sessions("GJ-3.9", "Random visits to a room, with awkward texts, games and refused drops")
class Visits(Model):
    """A step of the lobby is left out during a game, and a step of a game starts one."""

    weights = {"join": 3, "leave": 3, "kick": 2, "chat": 2, "slip": 3, "win": 3, "concede": 1}
    t: Run

    def __init__(self, trial: Run) -> None:
        super().__init__(trial)
        self.users: dict[str, User] = {}
        self.members: list[User] = []
        self.creator: User | None = None
        self.game: Game | None = None
        self.games = 0
        self.lowest: int | None = None
        """The first coordinate, once a drop has shown whether it is 0 or 1."""

    def join(self, random: Random) -> None:
        if len(self.members) == 2:
            return
        present = [each.label for each in self.members]
        newcomer = self._user(random.choice([it for it in LABELS if it not in present]), random)
        if self.members:
            newcomer.enters(self.members[0])
        else:
            with self.t.setting_up("D"):
                newcomer.creates_room(self.t.unique(random.choice(TEXTS)))
            self.creator = newcomer
        self.members.append(newcomer)
        self._count_members("GJ-13")

    def leave(self, random: Random) -> None:
        if self.game:
            return
        self._fill(random)
        leaver, stayer = random.sample(self.members, 2)
        if leaver is self.members[0] and not self.t.choice("room_stays"):
            self._empty_room()
            return
        leaver.do("exitRoom")
        with self.t.judging("GJ-14"):
            stayer.gets("exitRoom", **leaver.who)
        self.members.remove(leaver)
        self._count_members("GJ-14")

    def kick(self, random: Random) -> None:
        """Only the creator is sure to be allowed to."""
        self._fill(random)
        if self.game or self.members[0] is not self.creator:
            return
        owner, guest = self.members
        owner.do("kick", userId=guest.id)
        with self.t.judging("GJ-15"):
            guest.gets("moveOut", **owner.who, outUser=guest.name, OutUserId=guest.id)
        self.members.remove(guest)
        self._count_members("GJ-15")
        self._empty_room()  # since a server may keep the kicked player out of this one

    def chat(self, random: Random) -> None:
        self._fill(random)
        speaker, hearer = random.sample(self.members, 2)
        speaker.do("sendMsg", msg=random.choice(TEXTS))
        with self.t.judging("GJ-20"):
            hearer.gets("msg", **speaker.who)

    def slip(self, random: Random) -> None:
        """A drop, then one out of turn, one on a taken cell and one off the board, then a drop."""
        if not (game := self._game(random)) or not self._drop(game, self._free(game, random)):
            return
        beyond = game.size + (self.lowest != 0)
        slips = [
            (game.waiter, self._free(game, random)),
            (game.mover, random.choice(list(game.stones))),
            (game.mover, random.choice([(-1, 3), (3, -1), (beyond, 3), (3, beyond)])),
        ]
        with self.t.judging("GJ-22"):
            for player, point in random.sample(slips, len(slips)):
                catch_up(game.mover, game.waiter)
                player.drop(*point)
                player.record()
                for each in self.members:
                    each.record()
                    news = [it for it in each.forget() if matches(OF_A_GAME, it)]
                    check(f"{each.label}'s news of the illegal drop", news, [])
            self._check_board(game, random)
        self._drop(game, self._free(game, random))

    def win(self, random: Random) -> None:
        """Either player makes a line in any order, often at an edge of the board."""
        if not (game := self._game(random)):
            return
        ends = 0, 4, game.size - 5, game.size - 1, random.randrange(game.size)
        usable = set(product(range(self.lowest or 0, game.size), repeat=2)) - game.stones.keys()
        lines = [_line(start, way) for start in product(ends, ends) for way in WAYS]
        line = random.choice([each for each in lines if set(each) <= usable] or [[]])
        winner, rest = random.choice(self.members), random.sample(line, len(line))
        while rest:
            point = rest.pop() if game.mover is winner else self._free(game, random, line)
            if not self._drop(game, point):
                break

    def concede(self, random: Random) -> None:
        if self._game(random):
            loser, winner = random.sample(self.members, 2)
            loser.do("concedeDefeat")
            with self.t.judging("GJ-27"):
                winner.gets("userEnd", **loser.who)
                self._ends(winner, loser)

    def _user(self, label: str, random: Random) -> User:
        """A server may refuse any name, and then gets a plain one."""
        name = f"{random.choice(TEXTS)} {label}"
        if label not in self.users:
            try:
                self.users[label] = user(self.t, label, name)
            except Blocked:
                self.users[label] = user(self.t, label)
        return self.users[label]

    def _fill(self, random: Random) -> None:
        while len(self.members) < 2:
            self.join(random)

    def _count_members(self, rule: str) -> None:
        catch_up(*self.users.values())
        with self.t.judging(rule):
            check("roomSons", self.members[0].counts_room(), len(self.members))

    def _empty_room(self) -> None:
        for each in self.members:
            each.do("exitRoom")
            each.catch_up()
        self.members = []

    def _game(self, random: Random) -> Game | None:
        if not self.game and self.games < MAX_GAMES:
            self._fill(random)
            self.games += 1
            players = next_game(self.t, *self.members)
            with self.t.judging("GJ-24"):
                cells = players[0].board()
                check("the stones on a new board", cells.replace("0", ""), "")
            digits = dict(zip(players, colours(self.t, players), strict=True))
            self.game = Game(*players, isqrt(len(cells)), digits)
        return self.game

    def _free(self, game: Game, random: Random, spared: list[Point] | None = None) -> Point:
        taken = {*game.stones, *(spared or ())}
        inner = range(1, game.size)
        return random.choice([it for it in product(inner, inner) if it not in taken])

    def _drop(self, game: Game, point: Point) -> bool:
        """Says whether the game has gone on."""
        mover, waiter = game.mover, game.waiter
        news = {"action": "drop", **mover.who, "x": str(point[0]), "y": str(point[1])}
        mover.drop(*point)
        with self.t.judging("GJ-22"):
            if 0 in point and self.lowest is None:
                mover.record()
                waiter.record()
                self.lowest = 0 if waiter.poll(_TIME_TO_RELAY, news) else 1
                if self.lowest:
                    return False
            else:
                waiter.find(news)
        with self.t.judging("GJ-23"):
            if game.makes_five(point):
                self._ends(mover, waiter)
                return False
        turn = {"action": "playUser", **waiter.who}
        with self.t.judging("GJ-22"):
            after = waiter.find(either(turn, {"action": "chessEnd"}))
        with self.t.judging("GJ-23"):
            check("what follows a drop that makes no five", after, turn)
        game.stones[point], game.mover, game.waiter = mover, waiter, mover
        return True

    def _check_board(self, game: Game, random: Random) -> None:
        asker, (x, y) = random.choice(self.members), random.choice(list(game.stones))
        due = sorted(game.digits[owner] for owner in game.stones.values())
        cells = asker.board().replace("0", "")
        check("the number of stones", len(cells), len(due))
        with self.t.judging("GJ-24"):
            check("the stones", sorted(cells), due)
        asker.do("getChessboardXY", x=str(x), y=str(y))
        with self.t.judging("GJ-25"):
            check(
                "the cell",
                asker.gets("refreshLattice")["type"],
                int(game.digits[game.stones[x, y]]),
            )

    def _ends(self, winner: User, loser: User) -> None:
        """A room need not outlast its game."""
        self.game = None
        check(f"{winner.label}'s result", winner.gets("chessEnd"), {"isWin": "true"})
        check(f"{loser.label}'s result", loser.gets("chessEnd"), {"isWin": "false"})
        for each in self.users.values():
            each.record()
            news = [it for it in each.forget() if matches(OF_A_GAME, it)]
            if each not in self.members:
                with self.t.judging("GJ-22"):
                    check(f"what {each.label} heard of a game in another room", news, [])
        if self.members[0].counts_room() != 2:
            self._empty_room()
