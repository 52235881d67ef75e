"""A game that calls its author's database, which is a few files in the daemon's folder."""

import json
import time
from pathlib import Path

from gameserver import Game, action


def load_cards(identity, call_id):
    with Path("calls.log").open("a") as log:
        print(json.dumps([identity, call_id]), file=log)
    while Path("blocked").exists():
        time.sleep(0.01)
    return json.loads(Path("cards.json").read_text())


class Ledger(Game):
    name = "ledger"
    seats = ("a", "b")

    hands: list[list[str]] = [["ace"], ["two", "three", "four"]]
    bids: dict[int, int] = {}
    luck: int = 0

    def view(self, seat):
        own = {} if seat is None else {"hand": self.hands[seat], "bid": self.bids.get(seat)}
        return {"luck": self.luck, **own}

    async def attack(self, turn, victim):
        card = await turn.ask(victim, f"Keep {self.hands[victim][-1]}?", self.hands[victim])
        self.hands[victim].remove(card)
        self.luck += turn.random.randrange(10**6)
        turn.emit("lost", card, to=victim)

    async def twice(self, turn, rule, *args):
        for _ in range(2):
            await rule(turn, *args)
            turn.emit("again", text="Once more")

    @action(public=True)
    async def quest(self, turn):
        self.bids = await turn.ask_all({0: [1, 2, 3], 1: [1, 2, 3]}, "Your bid?")
        self.hands[1] += await turn.call(load_cards, turn.identity(1))
        await self.twice(turn, self.attack, 1)
        if await turn.ask(0, "Stop here?", [True]):
            turn.finish([self.luck, self.bids[1] + len("".join(self.hands[1]))])
