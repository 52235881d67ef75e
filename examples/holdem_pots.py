"""The end of a hand of holdem.py: the showdown, the main pot and the side pots."""

from itertools import pairwise

from holdem_drawing import spell
from pokerkit import StandardHighHand  # It ranks the hands. To get it: pip install pokerkit

from gameserver import Table, player_name


def share_pots(game, table: Table) -> None:
    holders = game.holders(after=game.button)
    hands = show_down(game, table, holders) if len(holders) > 1 else dict.fromkeys(holders, 0)
    levels = sorted({each.paid for each in holders.values()})
    for number, (below, level) in enumerate(pairwise([0, *levels])):
        # The last pot also has whatever a player who has left paid beyond the others.
        top = level if level < levels[-1] else max(each.paid for each in game.players)
        pot = sum(min(each.paid, top) - min(each.paid, below) for each in game.players)
        rivals = {seat: hands[seat] for seat, each in holders.items() if each.paid >= level}
        winners = [seat for seat, hand in rivals.items() if hand == max(rivals.values())]
        name = f"side pot {number}" if number else "the main pot" if levels[1:] else "the pot"
        for place, seat in enumerate(winners):  # The first after the button get the odd chips.
            chips = pot // len(winners) + (place < pot % len(winners))
            holders[seat].won += chips
            text = f"{player_name(seat)} {'shares' if winners[1:] else 'wins'} {name}, {chips}"
            hand = holders[seat].hand
            table.emit("won", [seat, chips], text=f"{text}, with {hand}" if hand else text)


def show_down(game, table: Table, holders: dict) -> dict[int, StandardHighHand]:
    hands = {}
    for seat, each in holders.items():
        hands[seat] = StandardHighHand.from_game("".join(each.cards), "".join(game.board))
        name = hands[seat].entry.label.value.lower()
        each.hand = f"a {name}" if name.endswith(("straight", "flush", "house")) else name
        best = sorted(map(repr, hands[seat].cards), key=lambda card: "AKQJT98765432".index(card[0]))
        text = f"{player_name(seat)} shows {spell(each.cards)}: {each.hand}, {spell(best)}"
        table.emit("shown", [seat, each.cards, each.hand], text=text)
    return hands
