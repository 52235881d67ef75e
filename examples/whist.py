"""A card game with secrets, chance and three to six seats."""

from typing import Literal, Self

from pydantic import Field

from gameserver import (
    Action,
    Drawing,
    Game,
    IllegalMove,
    Options,
    Rect,
    Table,
    Text,
    Turn,
    action,
    player_name,
)

RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
TRUMPS = "S"
FACE_DOWN = "?"
Card = Literal[tuple(rank + suit for suit in SUITS for rank in RANKS)]


class WhistOptions(Options):
    open_to_players = ("cards",)

    cards: int = Field(default=7, ge=1, le=8)


class Whist(Game):
    """Follow suit if you can. Spades are trumps, and whoever takes the most tricks wins."""

    name = "whist"
    seats = range(3, 7)

    options: WhistOptions = WhistOptions()
    hands: list[list[str]] = []
    trick: list[tuple[int, str]] = []
    last_trick: list[tuple[int, str]] = []
    tricks_won: list[int] = []

    def setup(self, table: Table) -> None:
        deck = [rank + suit for suit in SUITS for rank in RANKS]
        dealt = table.random.sample(deck, self.options.cards * table.seat_count)
        self.hands = [sorted(dealt[s :: table.seat_count], key=deck.index) for s in table.playing]
        self.tricks_won = [0] * table.seat_count

    @action(public=True)
    def play(self, turn: Turn, card: Card) -> None:
        """Play a card, written as its rank and the first letter of its suit: 10H, QS."""
        if card not in self.hands[turn.seat]:
            raise IllegalMove("You do not hold that card.")
        if card not in (playable := self.playable(turn.seat)):
            raise IllegalMove(f"You must follow suit, with {' or '.join(playable)}.")
        self.hands[turn.seat].remove(card)
        self.trick.append((turn.seat, card))
        self.settle_trick(turn)

    def on_leave(self, turn: Turn) -> None:
        self.hands[turn.seat] = []
        self.tricks_won[turn.seat] = -1
        self.trick = [(seat, card) for seat, card in self.trick if seat != turn.seat]
        if len(turn.playing) > 1:
            self.settle_trick(turn)

    def settle_trick(self, table: Table) -> None:
        if len(self.trick) < len(table.playing):
            return
        taker, _ = max(self.trick, key=lambda played: self.strength(played[1]))
        self.tricks_won[taker] += 1
        self.last_trick, self.trick = self.trick, []
        if self.hands[taker]:
            table.pass_to(taker, public=True)
        else:
            table.finish(self.tricks_won)

    def strength(self, card: str) -> tuple[bool, bool, int]:
        return card[-1] == TRUMPS, self.follows_suit(card), RANKS.index(card[:-1])

    def follows_suit(self, card: str) -> bool:
        return not self.trick or card[-1] == self.trick[0][1][-1]

    def playable(self, seat: int) -> list[str]:
        return list(filter(self.follows_suit, self.hands[seat])) or self.hands[seat]

    def legal_actions(self, seat: int) -> list[Action]:
        return [Action("play", {"card": card}) for card in self.playable(seat)]

    def view(self, seat: int | None) -> Self:
        hands = [h if s == seat else [FACE_DOWN] * len(h) for s, h in enumerate(self.hands)]
        return self.model_copy(update={"hands": hands})

    def drawing(self, seat: int | None) -> Drawing:
        shapes = [Rect(0, 0, 9, 6, fill="board")]
        for other, won in enumerate(self.tricks_won):
            score = "left" if won < 0 else f"{won} won"
            shapes.append(Text(0.75 + 1.5 * other, 0.35, player_name(other), 0.3, max_width=1.4))
            shapes.append(Text(0.75 + 1.5 * other, 0.8, score, size=0.35, fill=other))
        for other, card in self.trick or self.last_trick:
            shapes += draw_card(card, 0.25 + 1.5 * other, 1.2, "ink" if self.trick else "muted")
        if seat is not None:
            for place, card in enumerate(self.hands[seat]):
                click = Action("play", {"card": card}) if card in self.playable(seat) else None
                shapes += draw_card(card, 0.15 + 1.1 * place, 4.2, "ink", click)
        return Drawing(9, 6, shapes)


def draw_card(card: str, x: float, y: float, edge: str, click: Action | None = None) -> list:
    ink = "#c62828" if card[-1] in "DH" else "#212121"
    return [
        Rect(x, y, 1, 1.5, fill="#ffffff", stroke=edge, action=click, label=card),
        Text(x + 0.5, y + 0.75, card[:-1] + SUITS[card[-1]], size=0.4, fill=ink),
    ]
