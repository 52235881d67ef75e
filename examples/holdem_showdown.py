"""Who wins what in poker. A card is its rank and its suit, as in TH for the ten of hearts."""

from collections import Counter
from itertools import combinations, pairwise

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]


def share_pots(paid: list[int], hands: dict[int, list[str]]) -> dict[int, int]:
    """The chips for each seat that still holds a hand. Odd chips go to the first of these seats.

    Each amount that such a seat has paid closes a pot, for those who paid at least as much.
    """
    won = dict.fromkeys(hands, 0)
    values = {seat: strength(cards) for seat, cards in hands.items()}
    levels = sorted({paid[seat] for seat in hands})
    for below, level in pairwise([0, *levels]):
        top = level if level < levels[-1] else max(paid)
        pot = sum(min(each, top) - min(each, below) for each in paid)
        rivals = [seat for seat in hands if paid[seat] >= level]
        best = [seat for seat in rivals if values[seat] == max(map(values.get, rivals))]
        for place, seat in enumerate(best):
            won[seat] += pot // len(best) + (place < pot % len(best))
    return won


def strength(cards: list[str]) -> tuple:
    """Of the best five among these. The better hand gives the greater value."""
    return max(map(strength_of_five, combinations(cards, 5)), default=())


def strength_of_five(cards: tuple[str, ...]) -> tuple:
    counts = Counter(RANKS.index(rank) for rank, _ in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    groups = sorted(counts.values(), reverse=True)  # [3, 2] is a full house
    if ranks == [12, 3, 2, 1, 0]:  # the ace is low
        ranks = [3, 2, 1, 0, -1]
    is_straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    is_flush = len({suit for _, suit in cards}) == 1
    return is_straight and is_flush, max(groups, [3, 1, 1]), is_flush, is_straight, groups, ranks
