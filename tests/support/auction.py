"""A game in which one seat has decision after decision, so a late or repeated act would fit."""

from gameserver import Game, IllegalMove, action


class Auction(Game):
    """The buyer bets on each lot in turn. A lot is passed over when the clock runs out."""

    name = "auction"
    seats = ("buyer", "seller")

    lot: int = 0
    bets: list[tuple[int, int]] = []
    nods: int = 0

    @action
    def bet(self, turn, chips: int):
        if chips < 1:
            raise IllegalMove("Bet at least one chip.")
        self.bets.append((self.lot, chips))
        self.lot += 1
        if chips >= 100:
            turn.win()
        else:
            turn.keep()

    @action(transient=True)
    def nod(self, turn):
        self.nods += 1

    @action(transient=lambda auction: auction.lot == 0)
    def wave(self, turn):
        self.nods += 1
        if self.lot:
            turn.keep()

    def on_timeout(self, turn):
        self.lot += 1
        turn.keep()


class Cancelled(Game):
    """It never starts."""

    name = "cancelled"
    seats = range(1, 3)

    def setup(self, table):
        raise IllegalMove("There is <b>nothing</b> to sell.")

    @action
    def wait(self, turn): ...
