"""A co-operative game, in which you see every hand but your own."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, get_args

from hanabi_drawing import draw
from pydantic import Field

from gameserver import Action, Drawing, Game, IllegalMove, Table, Turn, action, player_name

Colour = Literal["red", "yellow", "green", "blue", "white"]
Place = Annotated[int, Field(ge=0, le=4)]
COLOURS = get_args(Colour)
NUMBERS = (1, 1, 1, 2, 2, 3, 3, 4, 4, 5)
HINTS = 8


@dataclass(frozen=True)
class Card:
    colour: Colour | None
    number: int | None
    told: tuple[Colour | int, ...] = ()  # What hints have said that it is.

    def as_its_holder_knows_it(self) -> "Card":
        colour, number = (it if it in self.told else None for it in (self.colour, self.number))
        return Card(colour, number, self.told)

    def __str__(self) -> str:
        return f"{self.colour} {self.number}"


class Hanabi(Game):
    """Build five fireworks together, from cards that only the others can see."""

    name = "hanabi"
    seats = range(2, 6)
    how_to_play = """
        Each colour is built from 1 to 5. Choose one of your cards to play or discard it, or
        another player's card to give a hint about its colour or number. A hint costs a token,
        and a discard or a 5 brings one back. When the deck is empty, everyone has one more turn.
        You all win with a perfect 25. With less, or after three wrong cards, you all lose.
    """

    deck: list[Card] = []
    hands: list[list[Card]] = []
    fireworks: dict[Colour, int] = dict.fromkeys(COLOURS, 0)
    discards: list[Card] = []
    hints: int = HINTS
    lives: int = 3
    turns_left: int | None = None
    last_move: tuple[int, str] | None = None  # The seat, and what it did.

    def setup(self, table: Table) -> None:
        self.deck = [Card(colour, number) for colour in COLOURS for number in NUMBERS]
        table.random.shuffle(self.deck)
        size = 5 if table.seat_count < 4 else 4
        self.hands = [[self.deck.pop() for _ in range(size)] for _ in table.playing]

    def team_of(self, seat: int) -> str:
        return "everyone"

    @action(public=True)
    def play(self, turn: Turn, place: Place) -> None:
        """Play the card at this place in your hand, counted from 0."""
        card = self.take(turn, place)
        if card.number == self.fireworks[card.colour] + 1:
            self.fireworks[card.colour] = card.number
            self.hints = min(HINTS, self.hints + (card.number == 5))
            self.end_turn(turn, f"plays {card}")
        else:
            self.discards.append(card)
            self.lives -= 1
            turn.emit("mistake", self.lives, text=f"It does not fit. Lives left: {self.lives}")
            self.end_turn(turn, f"plays a wrong card, {card}")

    @action(public=True)
    def discard(self, turn: Turn, place: Place) -> None:
        if not self.may_discard():
            raise IllegalMove("You cannot discard while you have all eight hints.")
        self.discards.append(card := self.take(turn, place))
        self.hints += 1
        self.end_turn(turn, f"discards {card}")

    @action(public=True)
    def hint(self, turn: Turn, to: Place, about: Colour | Literal[1, 2, 3, 4, 5]) -> None:
        """Tell another seat which of its cards have this colour or number."""
        if self.hints == 0:
            raise IllegalMove("There are no hints left.")
        if to == turn.seat or to not in turn.playing:
            raise IllegalMove("Give the hint to another player.")
        if not any(about in (card.colour, card.number) for card in self.hands[to]):
            raise IllegalMove("A hint must point at a card.")
        for place, card in enumerate(self.hands[to]):
            if about in (card.colour, card.number) and about not in card.told:
                self.hands[to][place] = replace(card, told=(*card.told, about))
        self.hints -= 1
        self.end_turn(turn, f"tells {player_name(to)} about {about}")

    def may_discard(self) -> bool:
        return self.hints < HINTS

    def take(self, turn: Turn, place: int) -> Card:
        hand = self.hands[turn.seat]
        if place >= len(hand):
            raise IllegalMove("You have no card there.")
        card = hand.pop(place)
        turn.emit("card", card)
        if self.deck:
            hand.append(self.deck.pop())
        return card

    def end_turn(self, turn: Turn, words: str) -> None:
        self.last_move = turn.seat, words
        begins_last_round = not self.deck and self.turns_left is None
        if not self.deck:
            self.turns_left = len(turn.playing) if begins_last_round else self.turns_left - 1
        score = sum(self.fireworks.values())
        if score == 25:
            turn.finish([score] * turn.seat_count, "A perfect 25.")
        elif self.lives == 0:
            turn.award([], "Three wrong cards.")
        elif self.turns_left == 0:
            turn.award([], f"The cards ran out at {score} of 25.")
        elif begins_last_round:
            turn.emit("last round", text="The deck is empty: everyone has one more turn")

    def on_leave(self, turn: Turn) -> None:
        self.discards += self.hands[turn.seat]
        self.hands[turn.seat] = []

    def view(self, seat: int | None) -> Self:
        # A watcher sees no hand, or a player could watch in order to see their own.
        hands = [
            [card.as_its_holder_knows_it() for card in hand] if seat in (holder, None) else hand
            for holder, hand in enumerate(self.hands)
        ]
        return self.model_copy(update={"hands": hands, "deck": [Card(None, None)] * len(self.deck)})

    def move_text(self, seat: int, action: Action) -> str | None:
        return self.last_move[1] if self.last_move else None

    def drawing(self, seat: int | None) -> Drawing:
        return draw(self, seat)
