"""No-limit hold'em: side pots, a pause between hands, and an idle player who folds and stays."""

from typing import Self

from holdem_drawing import draw
from holdem_showdown import DECK, share_pots
from pydantic import BaseModel

from gameserver import Action, Drawing, Game, IllegalMove, Table, TimeControl, Turn, action


class Player(BaseModel):
    chips: int = 1000
    cards: list[str] = []  # None are held after a fold.
    bet: int = 0  # In this round of betting.
    paid: int = 0  # In this hand.
    answered: int | None = None  # The highest bet when it last acted in this round.
    said: str = ""
    won: int = 0


class Holdem(Game):
    """No-limit Texas hold'em. The blinds double every ten hands, and the last with chips wins."""

    name = "holdem"
    seats = range(2, 10)
    time_control = TimeControl(per_move=30)
    how_to_play = "Fold, call or raise. After 30 seconds you fold, or check if that is free."

    players: list[Player] = []
    deck: list[str] = []
    board: list[str] = []
    hands_dealt: int = 0
    button: int = -1
    blind: int = 20
    highest: int = 0
    least_raise: int = 0
    to_act: int | None = None
    shown: list[int] = []

    def setup(self, table: Table) -> None:
        self.players = [Player() for _ in table.playing]
        self.on_timer(table, "next hand")

    def on_timer(self, table: Table, name: str) -> None:
        self.players = [Player(chips=each.chips) for each in self.players]
        self.deck, self.board, self.shown = table.random.sample(DECK, len(DECK)), [], []
        self.highest = self.least_raise = self.blind = 20 * 2 ** (self.hands_dealt // 10)
        self.hands_dealt += 1
        for seat in table.playing:
            self.players[seat].cards = [self.deck.pop(), self.deck.pop()]
        self.button, *others = self.after(self.button)
        small, big = others[:2] if len(others) > 1 else (self.button, *others)
        self.pay(small, self.blind // 2)
        self.pay(big, self.blind)
        self.go_on(table, big)

    @action(public=True)
    def fold(self, turn: Turn) -> None:
        self.players[turn.seat].cards = []
        self.announce(turn, "folds")

    @action(public=True)
    def call(self, turn: Turn) -> None:
        """Match the highest bet, or check if there is nothing to match."""
        chips = self.pay(turn.seat, self.highest)
        self.announce(turn, f"calls {chips}" if chips else "checks")

    @action(public=True)
    def raise_to(self, turn: Turn, chips: int) -> None:
        if chips not in self.raises(turn.seat):
            raise IllegalMove(f"You cannot raise to {chips} now.")
        self.pay(turn.seat, chips)
        self.least_raise, self.highest = max(self.least_raise, chips - self.highest), chips
        self.announce(turn, f"raises to {chips}")

    def raises(self, seat: int) -> range:
        me = self.players[seat]
        if me.answered is not None and self.highest - me.answered < self.least_raise:
            return range(0)  # An all-in for less than a full raise does not reopen the betting.
        most = me.bet + me.chips
        return range(max(self.highest + 1, min(most, self.highest + self.least_raise)), most + 1)

    def on_timeout(self, turn: Turn) -> None:
        (self.fold if self.players[turn.seat].bet < self.highest else self.call)(turn)

    def on_leave(self, turn: Turn) -> None:
        self.players[turn.seat].cards, self.players[turn.seat].chips = [], 0
        if self.to_act == turn.seat or (self.to_act is not None and len(self.after(0)) == 1):
            self.go_on(turn, turn.seat)

    def pay(self, seat: int, bet: int) -> int:
        me = self.players[seat]
        chips = min(me.chips, bet - me.bet)
        me.chips, me.bet, me.paid = me.chips - chips, me.bet + chips, me.paid + chips
        return chips

    def announce(self, turn: Turn, words: str) -> None:
        self.players[turn.seat].answered = self.highest
        self.players[turn.seat].said = words
        self.go_on(turn, turn.seat)

    def after(self, seat: int) -> list[int]:
        """The seats that are in the hand, clockwise from the one after this."""
        holders = [other for other, each in enumerate(self.players) if each.cards]
        return sorted(holders, key=lambda other: other <= seat)

    def go_on(self, table: Table, last: int) -> None:
        while len(self.after(last)) > 1:
            able = [seat for seat in self.after(last) if self.players[seat].chips]
            for seat in able:
                me = self.players[seat]
                if me.bet < self.highest or (me.answered is None and len(able) > 1):
                    self.to_act = seat
                    return table.pass_to(seat, public=True)
            if len(self.board) == 5:
                break
            self.board += [self.deck.pop() for _ in range(1 if self.board else 3)]
            self.highest, self.least_raise, last = 0, self.blind, self.button
            for each in self.players:
                each.bet, each.answered = 0, None
        return self.end_hand(table)

    def end_hand(self, table: Table) -> None:
        hands = {seat: self.players[seat].cards + self.board for seat in self.after(self.button)}
        for seat, chips in share_pots([each.paid for each in self.players], hands).items():
            self.players[seat].chips += chips
            self.players[seat].won = chips
            if not self.players[seat].chips:
                table.eliminate(seat)
        self.to_act, self.shown = None, list(hands) if len(hands) > 1 else []
        table.pass_to()
        table.set_timer("next hand", 4, public=True)

    def view(self, seat: int | None) -> Self:
        seen = self.model_copy(update={"deck": []}, deep=True)
        for other in set(self.after(0)) - {seat, *self.shown}:
            seen.players[other].cards = ["?", "?"]
        return seen

    def legal_actions(self, seat: int) -> list[Action]:
        allowed = self.raises(seat)  # Of these, only the least and the most are listed.
        raises = [Action("raise_to", {"chips": n}) for n in sorted({*allowed[:1], *allowed[-1:]})]
        return [Action("fold", {}), Action("call", {}), *raises]

    def move_text(self, seat: int, action: Action) -> str:
        return self.players[seat].said

    def drawing(self, seat: int | None) -> Drawing:
        return draw(self, seat)
