"""The players and observers that cases are written with, and how they come to be in a game."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SecretStr

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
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
from gameserver.framework.conformance import TEXT, Options, Peer, Such, Trial, Wire, like
from gameserver.protocol import Encoding, Limits, ProtocolError

NORTH, NORTHEAST, EAST, SOUTHEAST, SOUTH, SOUTHWEST, WEST, NORTHWEST = range(8)  # north is +y

ACCEPTED = like(Confirmation, refusal=None)
REFUSED = like(Confirmation, refusal=TEXT)

_COMMAS = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
_Names = Annotated[tuple[str, str] | None, _COMMAS]


class XmlBotOptions(Options):
    directions: Annotated[tuple[int, ...], _COMMAS] = Field(
        default=tuple(range(8)),
        min_length=8,
        max_length=8,
        description="The numbers of the eight directions, clockwise from +y.",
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


class Bot(Peer[Message]):
    params: Params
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
        self.is_accepted(self.hello(**extras))

    def gets_params(self, confirm: bool = True) -> None:
        self.params = self.expect(like(Params))
        if confirm:
            self.confirm()

    def confirm(self) -> None:
        self.send(Confirmation("1"))

    def turn(self, *steps: int) -> Move:
        """Steps are given by the compass, and sent by the server's numbers."""
        return Move("1", tuple(self.trial.options.directions[step] for step in steps))

    def plays(self, opponent: "Bot", *steps: int) -> None:
        self.passes(opponent, self.turn(*steps))

    def passes(self, opponent: "Bot", move: Move) -> None:
        self.is_accepted(move)
        opponent.expect(like(Move, values=move.values))
        opponent.confirm()

    def hears_winner(self, winner: "Bot", due: float | None = None) -> GameOver:
        return self.expect(like(GameOver, winner=winner.name), due)

    def finds_title(self, *players: "Bot") -> str:
        def titles(games: Sequence[str]) -> list[str]:
            return [title for title in games if all(each.name in title for each in players)]

        wanted = Such(f"one with {' and '.join(each.name for each in players)}", titles)
        return titles(self.find(like(Games, titles=wanted)).titles)[0]

    def watches(self, *players: "Bot") -> Log:
        self.is_accepted(self.hello_to_observe())
        self.is_accepted(Pick("1", self.finds_title(*players)))
        return self.expect(like(Log))


def meet(t: Run, ada: Bot, bo: Bot, confirm: bool = True) -> tuple[Bot, Bot]:
    """Both have said hello. Gives the starter first."""
    ada.gets_params(confirm)
    bo.gets_params(confirm)
    t.release_lobby()
    return (bo, ada) if bo.params.begin else (ada, bo)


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


def another_game(t: Run) -> tuple[Bot, Bot]:
    """Of two other players, since a server need not take one name twice."""
    t.claim_lobby()
    cy, di = Bot(t, "Cy"), Bot(t, "Di")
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


def score(t: Run, starter: Bot, follower: Bot) -> Move:
    """End the game by way of a post, since rule books differ about the mouth of the goal."""
    with t.setting_up("D"):
        measures = starter.params.map
        along = [[EAST]] * (measures.get("width", 10) // 2 - 1)
        across = [[NORTH]] * (measures.get("goal", 2) // 2 - 1)
        mover, _ = play(starter, follower, along + across)
    mover.is_accepted(shot := mover.turn(NORTHEAST, SOUTHEAST))
    return shot


def after_one_move(t: Run) -> tuple[Bot, Bot, Move]:
    """Who is on turn, who waits, and a move that every rule book forbids: straight back."""
    starter, follower = game(t)
    with t.setting_up():
        starter.plays(follower, EAST)
    return follower, starter, follower.turn(WEST)
