"""No-limit hold'em: side pots, a pause between hands, and an idle player who folds and stays."""

from itertools import pairwise
from typing import Self

from holdem_drawing import draw
from pokerkit import StandardHighHand  # It ranks the hands. To get it: pip install pokerkit
from pydantic import BaseModel

from gameserver import Action, Game, IllegalMove, Table, TimeControl, Turn, action, player_name

DECK = [rank + suit for suit in "cdhs" for rank in "23456789TJQKA"]
BIG_BLIND = 20


class Player(BaseModel):
    stack: int = 1000  # At the start of this hand.
    paid: int = 0  # In this hand.
    won: int = 0
    cards: list[str] = []  # None are held after a fold.
    said: str = ""


class Holdem(Game):
    """No-limit Texas hold'em, with blinds of 10 and 20. The last player with chips wins."""

    name = "holdem"
    seats = range(2, 10)
    time_control = TimeControl(per_move=30)
    how_to_play = "Fold, call or raise. After 30 seconds you fold, or check if that is free."

    players: list[Player] = []
    deck: list[str] = []
    board: list[str] = []
    button: int = -1
    price: int = 0  # What a player must have paid in all, to stay in the hand.
    least_raise: int = 0
    answered: dict[int, int] = {}  # The price when a seat last acted in this round of betting.

    def setup(self, table: Table) -> None:
        self.players = [Player() for _ in table.playing]
        self.on_timer(table, "next hand")

    def on_timer(self, table: Table, name: str) -> None:
        self.players = [Player(stack=each.stack - each.paid + each.won) for each in self.players]
        self.deck, self.board = table.random.sample(DECK, len(DECK)), []
        self.price, self.least_raise, self.answered = BIG_BLIND, BIG_BLIND, {}
        for seat in table.playing:
            self.players[seat].cards = [self.deck.pop(), self.deck.pop()]
        self.button, *others = self.holders(after=self.button)
        small, big = others[:2] if len(others) > 1 else (self.button, *others)
        for seat, blind in (small, BIG_BLIND // 2), (big, BIG_BLIND):
            self.players[seat].paid = min(self.players[seat].stack, blind)
        self.go_on(table, big)

    @action(public=True)
    def fold(self, turn: Turn) -> None:
        self.players[turn.seat].cards, self.players[turn.seat].said = [], "folds"
        self.go_on(turn, turn.seat)

    @action(public=True)
    def call(self, turn: Turn) -> None:
        """Match the highest bet, or check if there is nothing to match."""
        me, owed = self.players[turn.seat], self.owed(turn.seat)
        me.paid, me.said = me.paid + owed, f"calls {owed}" if owed else "checks"
        self.answered[turn.seat] = self.price
        self.go_on(turn, turn.seat)

    @action(public=True)
    def raise_by(self, turn: Turn, chips: int) -> None:
        if chips not in self.raises(turn.seat):
            raise IllegalMove(f"You cannot raise by {chips} now.")
        self.price, self.least_raise = self.price + chips, max(self.least_raise, chips)
        self.call(turn)
        self.players[turn.seat].said = f"raises by {chips}"

    def owed(self, seat: int) -> int:
        return min(self.players[seat].stack, self.price) - self.players[seat].paid

    def raises(self, seat: int) -> range:
        if seat in self.answered and self.price - self.answered[seat] < self.least_raise:
            return range(0)  # An all-in for less than a full raise does not reopen the betting.
        most = self.players[seat].stack - self.price
        return range(max(1, min(most, self.least_raise)), most + 1)

    def on_timeout(self, turn: Turn) -> None:
        (self.fold if self.owed(turn.seat) else self.call)(turn)

    def on_leave(self, turn: Turn) -> None:
        self.players[turn.seat].cards = []
        if turn.seat in turn.on_turn or (turn.on_turn and len(self.holders()) == 1):
            self.go_on(turn, turn.seat)

    def holders(self, after: int = -1) -> dict[int, Player]:
        """Those who are in the hand, clockwise from the one after this seat."""
        seats = sorted(range(len(self.players)), key=lambda seat: seat <= after)
        return {seat: self.players[seat] for seat in seats if self.players[seat].cards}

    def go_on(self, table: Table, last: int) -> None:
        holders = self.holders(after=last)
        most = max(each.paid for each in holders.values())
        able = {seat: each for seat, each in holders.items() if each.paid < each.stack}
        for seat, each in able.items():
            if each.paid < most or (self.answered.get(seat) != self.price and len(able) > 1):
                return table.pass_to(seat, public=True)
        if len(holders) == 1 or len(self.board) == 5:
            return self.end_hand(table)
        self.board += [self.deck.pop() for _ in range(1 if self.board else 3)]
        table.emit("board", self.board, text=f"The board is {' '.join(self.board)}")
        self.least_raise, self.answered = BIG_BLIND, {}
        return self.go_on(table, self.button)

    def end_hand(self, table: Table) -> None:
        holders = self.holders(after=self.button)
        levels = sorted({each.paid for each in holders.values()})
        for below, level in pairwise([0, *levels]):  # The main pot, and then each side pot.
            top = level if level < levels[-1] else max(each.paid for each in self.players)
            pot = sum(min(each.paid, top) - min(each.paid, below) for each in self.players)
            winners = self.best([each for each in holders.values() if each.paid >= level])
            for place, each in enumerate(winners):  # The first after the button get the odd chips.
                each.won += pot // len(winners) + (place < pot % len(winners))
        for seat, each in holders.items():
            if each.won:
                table.emit("won", [seat, each.won], text=f"{player_name(seat)} takes {each.won}")
            elif each.paid == each.stack:
                table.eliminate(seat)
        table.pass_to()
        table.set_timer("next hand", 4, public=True)

    def best(self, among: list[Player]) -> list[Player]:
        hands = [StandardHighHand.from_game_or_none("".join(it.cards + self.board)) for it in among]
        return [each for each, hand in zip(among, hands, strict=True) if hand == max(hands)]

    def view(self, seat: int | None) -> Self:
        seen = self.model_copy(update={"deck": []}, deep=True)
        is_showdown = any(each.won for each in self.players) and len(self.holders()) > 1
        for other, each in seen.holders().items():
            each.cards = each.cards if is_showdown or other == seat else ["?", "?"]
        return seen

    def legal_actions(self, seat: int) -> list[Action]:
        allowed = self.raises(seat)  # Of these, only the least and the most are listed.
        raises = [Action("raise_by", {"chips": n}) for n in sorted({*allowed[:1], *allowed[-1:]})]
        return [Action("fold", {}), Action("call", {}), *raises]

    def move_text(self, seat: int, action: Action | None = None) -> str:
        return self.players[seat].said

    drawing = draw  # It takes the table too, to show who is on turn.
