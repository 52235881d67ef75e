"""No-limit hold'em: side pots, a pause between hands, and an idle player who folds and stays."""

from typing import Self

from holdem_drawing import draw, spell
from holdem_pots import share_pots
from pydantic import BaseModel

from gameserver import Action, Game, IllegalMove, Table, TimeControl, Turn, action, player_name

DECK = [rank + suit for suit in "cdhs" for rank in "23456789TJQKA"]
BIG_BLIND = 20
STREETS = {3: "flop", 4: "turn", 5: "river"}


class Player(BaseModel):
    stack: int = 1000  # At the start of this hand.
    paid: int = 0  # In this hand.
    won: int = 0
    cards: list[str] = []  # None are held after a fold.
    said: str = ""  # In this round of betting.
    hand: str = ""  # Its name, once the cards are shown.


class Holdem(Game):
    """No-limit Texas hold'em, with blinds of 10 and 20. The last player with chips wins."""

    name = "holdem"
    seats = range(2, 10)
    time_control = TimeControl(per_move=30)
    how_to_play = """
        Fold, call, raise or go all in. After 30 seconds you fold, or check if that is free.
        The longer you stay in, the better your place.
    """

    players: list[Player] = []
    deck: list[str] = []
    board: list[str] = []
    button: int = -1
    small: int = 0  # The seats of the blinds.
    big: int = 0
    price: int = 0  # What a player must have paid in all, to stay in the hand.
    least_raise: int = 0
    answered: dict[int, int] = {}  # The price when a seat last acted in this round of betting.
    last_said: str = ""
    outlasted: dict[int, int] = {}  # For each seat that is out, how many went before it.

    def setup(self, table: Table) -> None:
        self.players = [Player() for _ in table.playing]
        self.big = 1 if table.seat_count > 2 else 0  # So that seat 0 gets the button.
        self.on_timer(table, "next hand")

    def on_timer(self, table: Table, name: str) -> None:
        self.players = [Player(stack=each.stack - each.paid + each.won) for each in self.players]
        self.deck, self.board = table.random.sample(DECK, len(DECK)), []
        self.price, self.least_raise, self.answered = BIG_BLIND, BIG_BLIND, {}
        for seat in table.playing:
            self.players[seat].cards = [self.deck.pop(), self.deck.pop()]
        self.post_blinds(table)
        self.go_on(table, self.big)

    def post_blinds(self, table: Table) -> None:
        # The "dead button" rule: nobody misses the big blind, and nobody has it twice in a row.
        # The small blind and the button follow it, also onto a seat that is out.
        big, *others = self.holders(after=self.big)
        self.button, self.small = (self.small, self.big) if others[1:] else others * 2
        self.big = big
        for seat, name, blind in (self.small, "small", BIG_BLIND // 2), (big, "big", BIG_BLIND):
            if (it := self.players[seat]).cards:
                it.paid = min(it.stack, blind)
                self.say(seat, f"{name} blind {it.paid}")
                table.emit("blind", [seat, it.paid], text=f"{player_name(seat)} posts {it.said}")

    @action(public=True)
    def fold(self, turn: Turn) -> None:
        self.players[turn.seat].cards = []
        self.say(turn.seat, "folds")
        self.go_on(turn, turn.seat)

    @action(public=True)
    def call(self, turn: Turn) -> None:
        """Match the highest bet, or check if there is nothing to match."""
        owed = self.owed(turn.seat)
        self.pay(turn, owed, f"calls {owed}" if owed else "checks")

    @action(public=True)
    def raise_by(self, turn: Turn, chips: int) -> None:
        if chips not in self.raises(turn.seat):
            raise IllegalMove(f"You cannot raise by {chips} now.")
        owed = self.owed(turn.seat)
        self.price, self.least_raise = self.price + chips, max(self.least_raise, chips)
        self.pay(turn, owed + chips, f"{'raises by' if owed or not self.board else 'bets'} {chips}")

    def pay(self, turn: Turn, chips: int, words: str) -> None:
        self.players[turn.seat].paid += chips
        self.answered[turn.seat] = self.price
        self.say(turn.seat, words)
        self.go_on(turn, turn.seat)

    def say(self, seat: int, words: str) -> None:
        it = self.players[seat]
        it.said = self.last_said = f"{words}, all in" if it.paid == it.stack else words

    def stake(self, seat: int) -> int:
        """The most that any rival can pay in this hand."""
        return max(each.stack for other, each in self.holders().items() if other != seat)

    def owed(self, seat: int) -> int:
        me = self.players[seat]
        return max(0, min(me.stack, self.price, self.stake(seat)) - me.paid)

    def raises(self, seat: int) -> range:
        if self.stake(seat) <= self.price:
            return range(0)  # Nobody could answer.
        if seat in self.answered and self.price - self.answered[seat] < self.least_raise:
            return range(0)  # An all-in for less than a full raise does not reopen the betting.
        most = self.players[seat].stack - self.price
        return range(max(1, min(most, self.least_raise)), most + 1)

    def on_timeout(self, turn: Turn) -> None:
        (self.fold if self.owed(turn.seat) else self.call)(turn)

    def on_leave(self, turn: Turn) -> None:
        self.players[turn.seat].cards = []
        self.outlasted[turn.seat] = len(self.outlasted)
        if turn.on_turn and not self.must_act(turn.on_turn[0]):
            self.go_on(turn, turn.on_turn[0])
        self.end_if_one_is_left(turn)

    def holders(self, after: int = -1) -> dict[int, Player]:
        """Those who are in the hand, clockwise from the one after this seat."""
        seats = sorted(range(len(self.players)), key=lambda seat: seat <= after)
        return {seat: self.players[seat] for seat in seats if self.players[seat].cards}

    def must_act(self, seat: int) -> bool:
        holders = self.holders()
        able = [other for other, each in holders.items() if each.paid < each.stack]
        if seat not in able or len(holders) == 1:
            return False
        return self.owed(seat) > 0 or (seat not in self.answered and len(able) > 1)

    def go_on(self, table: Table, last: int) -> None:
        holders = self.holders(after=last)
        for seat in filter(self.must_act, holders):
            return table.pass_to(seat, public=True)
        self.end_betting(table)
        if len(holders) == 1 or len(self.board) == 5:
            return self.end_hand(table)
        self.board += [self.deck.pop() for _ in range(1 if self.board else 3)]
        table.emit("board", self.board, text=f"The {STREETS[len(self.board)]}: {spell(self.board)}")
        return self.go_on(table, self.button)

    def end_betting(self, table: Table) -> None:
        called = sorted(each.paid for each in self.players)[-2]
        for seat, each in self.holders().items():
            if (back := each.paid - called) > 0:
                each.paid = called
                text = f"{player_name(seat)} gets back {back}, which nobody called"
                table.emit("returned", [seat, back], text=text)
            each.said = "all in" if each.paid == each.stack else ""
        self.price = max(each.paid for each in self.holders().values())
        self.least_raise, self.answered = BIG_BLIND, {}

    def end_hand(self, table: Table) -> None:
        share_pots(self, table)
        holders = self.holders()
        broke = {seat: it.stack for seat, it in holders.items() if it.paid - it.won == it.stack}
        before = len(self.outlasted)
        for seat in sorted(broke, key=broke.get):  # Who began the hand with more ranks higher.
            self.outlasted[seat] = before + sum(stack < broke[seat] for stack in broke.values())
            table.emit("out", seat, text=f"{player_name(seat)} has no chips left, and is out")
            table.eliminate(seat)
        table.pass_to()
        table.set_timer("next hand", 8 if len(holders) > 1 else 4, public=True)
        self.end_if_one_is_left(table)

    def end_if_one_is_left(self, table: Table) -> None:
        if len(table.playing) == 1 and table.seat_count > 2:  # Two players need no ranking.
            scores = [self.outlasted.get(seat, 0) for seat in range(table.seat_count)]
            scores[table.playing[0]] = table.seat_count - 1
            table.finish(scores, count_leavers=True)

    def view(self, seat: int | None) -> Self:
        seen = self.model_copy(update={"deck": []}, deep=True)
        for other, each in seen.holders().items():
            each.cards = each.cards if each.hand or other == seat else ["?", "?"]
        return seen

    def legal_actions(self, seat: int) -> list[Action]:
        allowed = self.raises(seat)  # Of these, only the least and the most are listed.
        raises = [Action("raise_by", {"chips": n}) for n in sorted({*allowed[:1], *allowed[-1:]})]
        return [Action("fold", {}), Action("call", {}), *raises]

    def move_text(self, seat: int, action: Action | None = None) -> str:
        return self.last_said

    drawing = draw  # It takes the table too, to show who is on turn.
