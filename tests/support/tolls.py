"""The least game that `native`'s kit takes as its `asking_game`."""

from gameserver import Game, action


class Tolls(Game):
    name = "tolls"
    seats = ("a", "b")

    paid: int = 0

    @action(when="waiting")
    def wave(self, turn): ...

    @action
    async def charge(self, turn):
        turn.emit("charged")
        self.paid += await turn.ask(1 - turn.seat, "Pay how much?", [1, 2])

    @action
    def count(self, turn):
        turn.keep()
        turn.allow_undo()
