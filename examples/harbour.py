"""A deck-builder, whose cards ask questions in the middle of a turn."""

from random import Random
from typing import Literal, NamedTuple, Self

from harbour_drawing import draw
from pydantic import BaseModel

from gameserver import (
    Action,
    Drawing,
    Game,
    IllegalMove,
    Table,
    TableView,
    Turn,
    action,
    player_name,
)

Card = Literal["fish", "spice", "dog", "pirate", "parrot", "trader", "storm", "tower"]
HAND, ROUNDS, PILE, NOTHING = 5, 12, 8, "nothing"


class Face(NamedTuple):
    cost: int
    points: int
    text: str


CARDS: dict[Card, Face] = {
    "fish": Face(1, 0, "+1 coin."),
    "spice": Face(4, 1, "+2 coins."),
    "dog": Face(2, 0, "Draw a card. From your hand, it can bark at a pirate."),
    "pirate": Face(4, 0, "+2 coins. Each rival discards a card, unless a dog barks."),
    "parrot": Face(4, 0, "Play another card from your hand twice."),
    "trader": Face(3, 1, "+1 coin. Show a card. Swap it for a rival's offer, if you like."),
    "storm": Face(3, 0, "+2 coins. Everyone may throw a card out of the game."),
    "tower": Face(7, 5, "It cannot be played."),
}


class Player(BaseModel):
    deck: list[str] = ["fish"] * 8 + ["dog", "trader"]
    hand: list[str] = []
    played: list[str] = []
    discards: list[str] = []
    coins: int = 0
    turns: int = 0

    def draw(self, count: int, random: Random) -> list[str]:
        """By chance, and not from the top: a step that uses chance cannot be taken back."""
        drawn = []
        while len(drawn) < count and (self.deck or self.discards):
            if not self.deck:
                self.deck, self.discards = self.discards, []
            drawn.append(self.deck.pop(random.randrange(len(self.deck))))
        self.hand += drawn
        return drawn

    def playable(self) -> list[str]:
        return [card for card in self.hand if card != "tower"]

    def points(self) -> int:
        cards = self.deck + self.hand + self.played + self.discards
        return sum(CARDS[card].points for card in cards)


class Harbour(Game):
    """Buy cards to make your deck better, and build the most towers in the harbour."""

    name = "harbour"
    seats = range(2, 5)
    how_to_play = """
        Play any cards from your hand, and spend their coins in the market. What you buy goes to
        your discards, and comes back when your deck is empty. End your turn to draw five new cards.
        After 12 rounds, or when the towers are sold out, the most points (★) win.
    """

    players: list[Player] = []
    market: dict[Card, int] = dict.fromkeys(CARDS, PILE)

    def setup(self, table: Table) -> None:
        self.players = [Player() for _ in table.playing]
        for each in self.players:
            each.draw(HAND, table.random)

    # What a player can do

    @action(public=True)
    async def play(self, turn: Turn, card: Card) -> None:
        me = self.players[turn.seat]
        if card not in me.playable():
            raise IllegalMove(f"You have no {card} that you can play.")
        move(card, me.hand, me.played)
        await getattr(self, card)(turn, me)
        turn.keep()
        turn.allow_undo()

    @action(public=True)
    def buy(self, turn: Turn, card: Card) -> None:
        me, cost = self.players[turn.seat], CARDS[card].cost
        if not self.market[card]:
            raise IllegalMove(f"The market has no {card} left.")
        if me.coins < cost:
            raise IllegalMove(f"That costs {cost}, and you have {me.coins}.")
        me.coins -= cost
        self.market[card] -= 1
        me.discards.append(card)
        turn.keep()
        turn.allow_undo()

    @action(public=True)
    def end_turn(self, turn: Turn) -> None:
        me = self.players[turn.seat]
        me.discards += me.played + me.hand
        me.hand, me.played, me.coins, me.turns = [], [], 0, me.turns + 1
        me.draw(HAND, turn.random)
        self.finish_if_over(turn)

    # The cards

    async def fish(self, turn: Turn, me: Player) -> None:
        me.coins += 1

    async def spice(self, turn: Turn, me: Player) -> None:
        me.coins += 2

    async def dog(self, turn: Turn, me: Player) -> None:
        for card in me.draw(1, turn.random):
            turn.emit("draw", card, text=f"You draw: {card}", to=turn.seat)

    async def pirate(self, turn: Turn, me: Player) -> None:
        me.coins += 2
        for seat, rival in self.rivals(turn).items():
            # One question for both, or the wait for a second one would show who has a dog.
            choices = ["bark", *rival.hand] if "dog" in rival.hand else rival.hand
            answer = await turn.ask(seat, "A pirate! Discard which card?", choices, public=True)
            if answer == "bark":
                turn.emit("bark", seat, text=f"{player_name(seat)} has a dog: it barks")
            else:
                move(answer, rival.hand, rival.discards)
                turn.emit("discard", [seat, answer], text=f"{player_name(seat)} loses: {answer}")

    async def parrot(self, turn: Turn, me: Player) -> None:
        card = await choose(turn, "Play which card twice?", me.playable())
        if card != NOTHING:
            move(card, me.hand, me.played)
            turn.emit("repeat", card, text=f"The parrot says: {card}, {card}!")
            for _ in range(2):
                await getattr(self, card)(turn, me)

    async def trader(self, turn: Turn, me: Player) -> None:
        me.coins += 1
        mine = await choose(turn, "Show which card for a swap?", me.hand)
        if mine == NOTHING:
            return
        turn.emit("show", mine, text=f"{player_name(turn.seat)} wants to swap: {mine}")
        hands = {seat: [NOTHING, *rival.hand] for seat, rival in self.rivals(turn).items()}
        cards = await turn.ask_all(hands, f"What do you offer for the {mine}?", public=True)
        sellers = [seat for seat in cards if cards[seat] != NOTHING]
        offers = {f"{cards[seat]} from {player_name(seat)}": seat for seat in sellers}
        offer = await choose(turn, "Take which offer?", list(offers))
        if offer != NOTHING:
            seat = offers[offer]
            move(mine, me.hand, self.players[seat].hand)
            move(cards[seat], self.players[seat].hand, me.hand)
            turn.emit("swap", [seat, cards[seat]], text=f"Swapped for the {offer}")

    async def storm(self, turn: Turn, me: Player) -> None:
        me.coins += 2
        hands = {seat: [NOTHING, *self.players[seat].hand] for seat in turn.playing}
        cards = await turn.ask_all(hands, "A storm! Throw which card away?", public=True)
        for seat, card in cards.items():
            if card != NOTHING:
                self.players[seat].hand.remove(card)
                turn.emit("throw", [seat, card], text=f"{player_name(seat)} throws away: {card}")

    # The rest of the rules

    def rivals(self, turn: Turn) -> dict[int, Player]:
        """The other players who hold a card."""
        others = (seat for seat in turn.playing if seat != turn.seat)
        return {seat: self.players[seat] for seat in others if self.players[seat].hand}

    def finish_if_over(self, table: Table) -> None:
        is_late = all(self.players[seat].turns >= ROUNDS for seat in table.playing)
        if is_late or not self.market["tower"]:
            table.finish([each.points() for each in self.players])

    def on_timeout(self, turn: Turn) -> None:
        self.end_turn(turn)

    def on_leave(self, turn: Turn) -> None:
        self.finish_if_over(turn)

    def legal_actions(self, seat: int) -> list[Action]:
        me = self.players[seat]
        for_sale = [it for it, left in self.market.items() if left and CARDS[it].cost <= me.coins]
        plays = [Action("play", {"card": card}) for card in dict.fromkeys(me.playable())]
        return [*plays, *[Action("buy", {"card": it}) for it in for_sale], Action("end_turn", {})]

    def view(self, seat: int | None) -> Self:
        seen = self.model_copy(deep=True)
        for other, each in enumerate(seen.players):
            if other != seat:
                each.hand, each.deck = ["?"] * len(each.hand), ["?"] * len(each.deck)
        return seen

    def move_text(self, seat: int, action: Action) -> str:
        card = action.args.get("card")
        return f"{action.name}s: {card}" if card else "ends the turn"

    def drawing(self, seat: int | None, table: TableView) -> Drawing:
        return draw(self, seat, table, CARDS, ROUNDS)


async def choose(turn: Turn, text: str, choices: list[str]) -> str:
    """The player on turn takes one of these, or nothing."""
    return await turn.ask(turn.seat, text, [NOTHING, *choices], public=True)


def move(card: str, source: list[str], target: list[str]) -> None:
    source.remove(card)
    target.append(card)
