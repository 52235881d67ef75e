"""Random sessions: two games at once, with observers who come and go, and refused moves.

Rule books differ. Where the server's answer is not the model's, that game is given up.
"""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from random import Random

from gameserver.codecs.xmlbot.conformance.bots import (
    EAST,
    RESULT,
    WEST,
    Bot,
    Run,
    another_game,
    compass,
    hear_of_the_end,
    meet,
    news_of,
)
from gameserver.codecs.xmlbot.conformance.pitch import Pitch
from gameserver.codecs.xmlbot.conformance.rules import case
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver, LoggedError, Move
from gameserver.framework.conformance import Mismatch, Model, check, in_any_order, like, show

NAMES = ("Ada", "A & B", "<Bo>", 'say "it\'s"', "a]]>b", "</message>", "&amp;", "Żółw 玩家")
MAX_TURNS = 40


@dataclass
class Table:
    """One game, as it should stand."""

    mover: Bot
    waiter: Bot
    pitch: Pitch
    moves: list[Move] = field(default_factory=list)
    entries: list[object] = field(default_factory=list)
    """Patterns for the log."""
    eyes: list[Bot] = field(default_factory=list)
    strikes: int = 0


@case.sessions("XB-25.1", "Random games, with awkward names, observers and refused moves")
class Games(Model):
    weights = {"open": 2, "move": 8, "slip": 7, "watch": 4, "unwatch": 1, "quit": 1, "attack": 2}
    t: Run

    def __init__(self, trial: Run) -> None:
        super().__init__(trial)
        self.compass = compass(trial)
        trial.claim_lobby(to_the_end=True)
        self.tables: list[Table] = []
        self.serials = count(1)

    def open(self, random: Random) -> None:
        if len(self.tables) == 2:
            return
        starter, follower = meet(self.t, self._seated(random), self._seated(random))
        sizes = [starter.params.map[name] for name in ("width", "height")]
        length, breadth = sizes if self.t.options.goals == "x" else sizes[::-1]
        pitch = Pitch(self.compass, length, breadth, starter.params.map.get("goal", 2))
        self.tables.append(Table(starter, follower, pitch))

    def move(self, random: Random) -> None:
        table = self._table(random)
        for _ in range(random.randint(1, 4)):
            if table in self.tables:
                self._play(table, deepcopy(table.pitch).play_at_random(random))

    def attack(self, random: Random) -> None:
        """Both play toward one goal."""
        table, toward = self._table(random), self.compass[random.choice((EAST, WEST))]
        for _ in range(MAX_TURNS):
            if table in self.tables:
                self._play(table, deepcopy(table.pitch).play_at_random(random, toward))

    def slip(self, random: Random) -> None:
        """An illegal move that begins as a legal one does, and often that legal one next."""
        table = self._table(random)
        legal, more = deepcopy(table.pitch).play_at_random(random), random.choice(self.compass)
        part, ahead = legal[: random.randrange(len(legal))], deepcopy(table.pitch)
        ahead.why_illegal(part)
        twice = [(*part, step, more) for step in ahead.drawn()]
        turn = random.choice([(*legal, more), (*legal, 99), part or (99,), *twice[:2]])
        if table.strikes == 2:
            return
        answer = table.mover.tries(table.waiter, Move("1", turn))
        if not isinstance(answer, Confirmation):
            if turn in twice:
                with self.t.judging("XB-7"):
                    raise Mismatch(f"{show(turn)} is refused: it draws a line twice", "acceptance")
            self._give_up(table)
            return
        table.strikes += 1
        self._log(table, like(LoggedError, name=table.mover.name))
        if random.random() < 0.5:
            self._play(table, legal)

    def watch(self, random: Random) -> None:
        table = self._table(random)
        eye = Bot(self.t, f"Eye{next(self.serials)}")
        log = eye.watches(table.mover, table.waiter)
        table.eyes.append(eye)
        with self.t.judging("XB-10"):
            check("the log's names", log.names, in_any_order(table.mover.name, table.waiter.name))
            check("the log's entries", log.entries, table.entries)

    def unwatch(self, random: Random) -> None:
        if eyes := self._table(random).eyes:
            eyes.pop(random.randrange(len(eyes))).hang_up()

    def quit(self, random: Random) -> None:
        """The original does not say who then wins. The invariants see that all hear the same."""
        table = self._table(random)
        self.tables.remove(table)
        random.choice((table.mover, table.waiter)).hang_up()

    def _seated(self, random: Random) -> Bot:
        """A server may refuse any name, and then gets a plain one."""
        names = [it for it in NAMES if it.isascii() or self.t.options.encoding == "utf-8"]
        label = f"P{next(self.serials)}"
        bot = Bot(self.t, label, self.t.unique(f"{random.choice(names)} {label}"))
        bot.send(bot.hello())
        with self.t.judging("XB-1"):
            is_refused = bot.expect(like(Confirmation)).refusal
        if is_refused:
            bot.name = self.t.unique(label)
            bot.sit()
        return bot

    def _table(self, random: Random) -> Table:
        if not self.tables:
            self.open(random)
        return random.choice(self.tables)

    def _play(self, table: Table, turn: tuple[int, ...]) -> None:
        table.moves.append(move := Move("1", turn))
        answer = table.mover.tries(table.waiter, move)
        table.pitch.why_illegal(turn)
        if isinstance(answer, GameOver):
            self.tables.remove(table)
            hear_of_the_end(table.mover, table.waiter)
            with self.t.judging("XB-10"):
                for eye in table.eyes:
                    eye.find(RESULT)
        elif isinstance(answer, Confirmation):
            self._replay(table)
            self._give_up(table)
        elif table.pitch.is_over:
            self._give_up(table)
        else:
            self._log(table, like(Move, values=turn))
            table.mover, table.waiter, table.strikes = table.waiter, table.mover, 0

    def _log(self, table: Table, entry: object) -> None:
        table.entries.append(entry)
        with self.t.judging("XB-7"):
            for eye in table.eyes:
                eye.find(news_of(entry))

    def _replay(self, table: Table) -> None:
        """With no refusal in between. The invariants compare the server's answers."""
        mover, waiter = another_game(self.t, next(self.serials))
        for move in table.moves:
            if not isinstance(mover.tries(waiter, move), Move):
                break
            mover, waiter = waiter, mover

    def _give_up(self, table: Table) -> None:
        self.tables.remove(table)
        table.mover.hang_up()
