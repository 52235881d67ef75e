"""The players and observers that cases are written with, and how they come to be in a game."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.conformance.invariants import Game, Seated, XmlBotInvariants
from gameserver.codecs.xmlbot.messages import (
    Bad,
    Confirmation,
    GameOver,
    Games,
    Hello,
    Log,
    Message,
    Move,
    Params,
    Pick,
)
from gameserver.framework.conformance import (
    ANYTHING,
    TEXT,
    Mismatch,
    Options,
    Such,
    Trial,
    Wire,
    check,
    either,
    like,
    matches,
    show,
)
from gameserver.protocol import Encoding, Limits, ProtocolError

NORTH, NORTHEAST, EAST, SOUTHEAST, SOUTH, SOUTHWEST, WEST, NORTHWEST = range(8)  # north is +y

ACCEPTED = like(Confirmation, refusal=None)
REFUSED = like(Confirmation, refusal=TEXT)
RESULT = either(like(GameOver), like(Log, winner=TEXT))

_COMMAS = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
_Names = Annotated[tuple[str, str] | None, _COMMAS]


class XmlBotOptions(Options):
    directions: Annotated[tuple[int, ...], _COMMAS] = Field(
        default=tuple(range(8)),
        min_length=8,
        max_length=8,
        description="The numbers of the eight directions, clockwise from +y.",
    )
    goals: Literal["x", "y"] = Field(
        default="x", description="The axis of the goals: x along the width, or y along the height."
    )
    move_time: float | None = Field(default=None, gt=0, description="The seconds for a move.")
    ack_grace: float | None = Field(
        default=None, ge=0, description="The seconds for a confirmation, if not as in XB-16."
    )
    greeting_time: float = Field(default=10, gt=0, description="Seconds allowed for the hello.")
    encoding: Encoding = Field(default="utf-8", description="That of an undeclared message.")
    reserved: _Names = Field(
        default=None, description="Two names, as A,B, for which a game is reserved."
    )
    opening: _Names = Field(
        default=None, description="Two names, as A,B, whose game has a set opening."
    )
    room: int | None = Field(default=None, description="A room in which a ready opponent waits.")
    account: str | None = Field(default=None, description="The name of the token's account.")
    token: SecretStr | None = Field(default=None, description="A token of an account.")
    challenger: str | None = Field(
        default=None, description="A guest whom a game reserved with the account awaits."
    )


Run = Trial[XmlBotOptions]


class StrictDecoder(MessageDecoder):
    """What a server may forgive in a client is a fault in the implementation under test."""

    def next_message(self) -> Message | None:
        if isinstance(message := super().next_message(), Bad):
            raise ProtocolError(message.reason)
        return message


WIRE: Wire[Message] = Wire(
    lambda _: StrictDecoder(Limits(message_bytes=8 * 1024 * 1024)), lambda _: encode
)


def compass(t: Run) -> tuple[int, ...]:
    """The server's numbers, on a pitch that is turned so that the goals lie east and west."""
    directions: tuple[int, ...] = t.choice("directions")
    return directions if t.options.goals == "x" else directions[-2:] + directions[:-2]


def news_of(entry: object) -> Such:
    """The original does not say whether live news comes bare, or in a log."""

    def tells(message: Message) -> bool:
        entries = message.entries if isinstance(message, Log) else [message]
        return any(matches(entry, each) for each in entries)

    return Such(f"{show(entry)}, alone or in a log", tells)


class Bot(Seated):
    invariants = XmlBotInvariants
    ignored: object = like(Games)  # other cases' games come and go

    def __init__(self, trial: Run, label: str, name: str | None = None) -> None:
        super().__init__(trial, label, WIRE)
        self.name = name or trial.unique(label)

    def is_accepted(self, message: Message | bytes) -> Confirmation:
        self.send(message)
        return self.expect(ACCEPTED)

    def is_refused(self, message: Message | bytes) -> Confirmation:
        self.send(message)
        return self.expect(REFUSED)

    def hello(self, **extras: Any) -> Hello:
        return Hello("1", "player", self.name, **extras)

    def hello_to_observe(self, ident: str = "1") -> Hello:
        return Hello(ident, "observer", self.name)

    def sit(self, **extras: Any) -> None:
        self.trial.claim_lobby()
        with self.trial.judging("XB-4"):
            self.is_accepted(self.hello(**extras))

    def gets_params(self, confirm: bool = True) -> None:
        with self.trial.judging("XB-6"):
            self.params = self.expect(like(Params))
        if confirm:
            self.confirm()

    def confirm(self) -> None:
        self.send(self.receipt())

    def receipt(self) -> Confirmation:
        """With the id of the message that it is for, since a server may ask for that."""
        return Confirmation(next(m.id for m in self.heard[::-1] if isinstance(m, Params | Move)))

    def turn(self, *steps: int) -> Move:
        """Steps are given by the compass, and sent by the server's numbers."""
        return Move("1", tuple(compass(self.trial)[step] for step in steps))

    def plays(self, opponent: "Bot", *steps: int) -> None:
        self.passes(opponent, self.turn(*steps))

    def passes(self, opponent: "Bot", move: Move) -> None:
        self.is_accepted(move)
        with self.trial.judging("XB-7"):
            opponent.expect(like(Move, values=move.values))
        opponent.confirm()

    def tries(self, opponent: "Bot", move: Move) -> Message:
        """Gives the refusal, or else what the opponent gets: the move or game-over."""
        was_refused = matches(REFUSED, self.heard[-1])
        self.send(move)
        try:
            answer = self.expect(either(like(Confirmation), like(GameOver)))
        except Mismatch as mismatch:
            mismatch.rule = "XB-2" if was_refused and self.ending else "XB-1"
            raise
        if isinstance(answer, GameOver):
            with self.trial.judging("XB-9"):
                raise Mismatch("the last move is accepted, and goes to no player", show(answer))
        if matches(REFUSED, answer):
            return answer
        try:
            news = opponent.expect(either(like(Move), like(GameOver)))
        except Mismatch as mismatch:
            mismatch.rule = "XB-9" if self.poll(0, like(GameOver)) or self.ending else "XB-7"
            raise
        if isinstance(news, Move):
            opponent.confirm()
        return news

    def hears_winner(self, winner: "Bot", due: float | None = None) -> GameOver:
        return self.expect(like(GameOver, winner=winner.name), due)

    def finds_title(self, *players: "Bot") -> str:
        def titles(games: Sequence[str]) -> list[str]:
            return [title for title in games if all(each.name in title for each in players)]

        wanted = Such(f"one with {' and '.join(each.name for each in players)}", titles)
        return titles(self.find(like(Games, titles=wanted)).titles)[0]

    def watches(self, *players: "Bot") -> Log:
        self.game = players[0].game
        with self.trial.judging("XB-10"):
            self.is_accepted(self.hello_to_observe())
            self.is_accepted(Pick("1", self.finds_title(*players)))
            return self.expect(like(Log))


def meet(t: Run, ada: Bot, bo: Bot, confirm: bool = True) -> tuple[Bot, Bot]:
    """Both have said hello. Gives the starter first."""
    ada.gets_params(confirm=False)
    bo.gets_params(confirm=False)
    t.release_lobby()
    ada.game = bo.game = Game((ada, bo))
    starter, follower = (bo, ada) if bo.params.begin else (ada, bo)
    with t.judging("XB-6"):
        check("who begins", [starter.params.begin, follower.params.begin], [True, False])
        check("the map", starter.params.map, {"width": ANYTHING, "height": ANYTHING})
    if confirm:  # in this order, or the first move might overtake the follower's confirmation
        follower.confirm()
        starter.confirm()
    return starter, follower


def opponent_for(t: Run, ada: Bot, confirm: bool = True, **extras: Any) -> tuple[Bot, Bot]:
    bo = Bot(t, "Bo")
    bo.sit(**extras)
    return meet(t, ada, bo, confirm)


def game(t: Run, confirm: bool = True, **extras: Any) -> tuple[Bot, Bot]:
    """The starter and the follower of a new game."""
    with t.setting_up("X" if extras else "O"):
        ada = player(t)
        ada.sit(**extras)
        return opponent_for(t, ada, confirm, **extras)


def another_game(t: Run, serial: object = "") -> tuple[Bot, Bot]:
    """Of two other players, since a server need not take one name twice."""
    t.claim_lobby()
    cy, di = Bot(t, f"Cy{serial}"), Bot(t, f"Di{serial}")
    cy.sit()
    di.sit()
    return meet(t, cy, di)


def rematch(t: Run) -> tuple[Bot, Bot]:
    """Another game, of players with the same names."""
    with t.setting_up("D"):
        ada = player(t)
        ada.sit()
        return opponent_for(t, ada)


def player(t: Run, name: str | None = None) -> Bot:
    """The lobby is claimed first, or the wait for it would count against the hello."""
    t.claim_lobby()
    return Bot(t, "Ada", name)


def waiting(t: Run) -> Bot:
    """A player who has a seat, and no opponent yet."""
    ada = player(t)
    with t.setting_up():
        ada.sit()
    return ada


def lister(t: Run) -> Bot:
    """An observer who has picked no game yet."""
    eye = Bot(t, "Eye")
    with t.setting_up():
        eye.is_accepted(eye.hello_to_observe())
    return eye


def observer(t: Run, *players: Bot) -> Bot:
    with t.setting_up():
        eye = Bot(t, "Eye")
        eye.watches(*players)
    return eye


def play(mover: Bot, waiter: Bot, turns: Sequence[Sequence[int]]) -> tuple[Bot, Bot]:
    """Gives who is then on turn first."""
    for steps in turns:
        mover.plays(waiter, *steps)
        mover, waiter = waiter, mover
    return mover, waiter


def run_straight(mover: Bot, waiter: Bot, number: int) -> tuple[int, bool]:
    """Gives how many turns went on in one direction, and whether the next ended the game.

    Rule books differ on the mouth of a goal, so a step that is refused is tried with a second one.
    """
    for turns in range(size := max(mover.params.map.values()) + 2):
        news = mover.tries(waiter, Move("1", (number,)))
        if isinstance(news, Confirmation):
            news = mover.tries(waiter, Move("1", (number, number)))
        if not isinstance(news, Move):
            return turns, isinstance(news, GameOver)
        mover, waiter = waiter, mover
    with mover.trial.judging("XB-7"):
        raise Mismatch("the ball stays on the map", f"{size} accepted steps in one direction")


def hear_of_the_end(*players: Bot) -> Bot:
    """Gives the winner. A player whose game-over has been read already need not read another."""
    with players[0].trial.judging("XB-9"):
        for bot in players:
            ends = [each for each in bot.heard if isinstance(each, GameOver)]
            winner = (ends[0] if ends else bot.expect(like(GameOver))).winner
            check("the winner", winner, either(*(each.name for each in players)))
    return next(each for each in players if each.name == winner)


def score(t: Run, starter: Bot, follower: Bot, toward: int = EAST) -> Bot:
    """Run straight into a goal. Gives the winner."""
    number = compass(t)[toward]
    t.choice("goals")
    with t.judging("XB-9"):
        if not run_straight(starter, follower, number)[1]:
            raise Mismatch("a run into the goal ends the game", "a refusal")
    return hear_of_the_end(starter, follower)


def after_one_move(t: Run) -> tuple[Bot, Bot, Move]:
    """Who is on turn, who waits, and a move that every rule book forbids: straight back."""
    starter, follower = game(t)
    with t.setting_up(), t.judging("XB-7"):
        starter.plays(follower, EAST)
    return follower, starter, follower.turn(WEST)
