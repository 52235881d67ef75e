"""A game whose rules ask, call and emit."""

from typing import Annotated

from pydantic import Field

from gameserver import CallFailed, Game, IllegalMove, action

CALLS = []


def load_gold(identity, call_id):
    CALLS.append((identity, call_id))
    return {"gold": 5, "pin": "hush"}


class Raids(Game):
    """Each seat has three secret cards. The third raid of a seat wins."""

    name = "raids"
    seats = range(2, 5)

    hands: list[list[int]] = []
    raids: list[int] = []
    gold: int = 0
    left: list[int] = []

    def setup(self, table):
        self.hands = [[10 * seat + n for n in (1, 2, 3)] for seat in table.playing]

    def view(self, seat):
        return {"hand": None if seat is None else self.hands[seat], "raids": self.raids}

    async def discard(self, turn, seat):
        card = await turn.ask(seat, "Discard which card?", self.hands[seat])
        self.hands[seat].remove(card)
        if card == 13:
            raise IllegalMove("That one is cursed.")
        self.hands[seat].append(100 + turn.random.randrange(10**6))
        turn.emit("draw", self.hands[seat][-1], text="You drew a card", to=seat)

    @action(public=True)
    async def raid(self, turn):
        turn.emit("raid", text="A raid!")
        for seat in turn.playing:
            if seat != turn.seat:
                await self.discard(turn, seat)
        self.raids.append(turn.seat)
        if self.raids.count(turn.seat) == 3:
            turn.win()

    @action(public=True)
    async def haggle(self, turn):
        bid = Annotated[int, Field(ge=0, le=9)]
        bids = await turn.ask_all(dict.fromkeys(turn.playing, bid), "Your bid?", 0, public=True)
        try:
            self.gold += (await turn.call(load_gold, turn.identity(turn.seat)))["gold"]
        except CallFailed:
            self.gold -= 1
        self.gold += sum(bids.values())
        await self.discard(turn, turn.seat)
        turn.keep()

    @action
    def sort(self, turn):
        self.hands[turn.seat].reverse()
        turn.emit("sorted", to=turn.seat)
        turn.keep()
        turn.allow_undo()

    def on_leave(self, turn):
        self.left.append(turn.seat)
