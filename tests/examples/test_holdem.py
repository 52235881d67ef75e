import sys
from itertools import pairwise
from random import Random

import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Holdem

showdown = sys.modules["holdem_showdown"]

WORST_TO_BEST = """
    2C 3D 4H 5S 7C, AC KD QH JS 9C, 2C 2D 4H 5S 7C, 2C 2D 4H 5S AC, AC AD KH QS JC, 3C 3D 2H 2S AC,
    4C 4D 2H 2S 3C, 2C 2D 2H 3S 4C, AC AD AH KS QC, AC 2D 3H 4S 5C, 2C 3D 4H 5S 6C, TC JD QH KS AC,
    2C 3C 4C 5C 7C, AC KC QC JC 9C, 2C 2D 2H AS AC, 3C 3D 3H 2S 2C, 2C 2D 2H 2S 3C, AC 2C 3C 4C 5C,
    TC JC QC KC AC
"""


def chips(match):
    return [each.chips for each in match.game.players]


def test_check_finds_no_fault():
    check(Holdem, matches=3)


def test_hands_rank_in_order():
    values = [showdown.strength(hand.split()) for hand in WORST_TO_BEST.split(",")]
    assert all(worse < better for worse, better in pairwise(values))


def test_an_idle_player_folds_and_stays_at_the_table():
    match = Match(Holdem, 3)
    match.wait(30)
    assert (match.game.players[0].cards, match.playing, match.on_turn) == ([], (0, 1, 2), (1,))
    match.wait(30 + 4)
    assert match.game.hands_dealt == 2
    assert len(match.game.players[0].cards) == 2


def test_a_short_stack_wins_only_the_main_pot():
    match = Match(Holdem, 3)
    game = match.game
    for player, cards in zip(game.players, ("AC AD", "KC KD", "QC QD"), strict=True):
        player.cards = cards.split()
    game.players[0].chips, game.players[1].chips = 100, 290
    game.deck = ["2H", "3S", "7H", "8S", "JH"]
    for all_in in (100, 300, 1000):
        match.play("raise_to", all_in)
    assert chips(match) == [300, 400, 700]
    assert match.view()["players"][2]["cards"] == ["QC", "QD"]


def test_a_tie_splits_the_pot_and_the_first_gets_the_odd_chip():
    board = ["TC", "JC", "QC", "KC", "AC"]
    assert showdown.share_pots([5, 5, 5], {2: board, 0: board}) == {2: 8, 0: 7}


def test_a_raise_has_a_least_size_and_a_short_all_in_does_not_reopen_the_betting():
    match = Match(Holdem, 3)
    first, small, big = match.seats
    with pytest.raises(IllegalMove):
        first.raise_to(39)
    first.raise_to(100)
    match.game.players[small].chips = 110
    small.raise_to(120)
    big.call()
    assert [action.name for action in first.legal_actions()] == ["fold", "call"]


def test_with_two_players_the_button_acts_first_only_before_the_flop():
    match = Match(Holdem)
    button, other = match.seats
    button.call()
    other.call()
    assert (len(match.game.board), match.on_turn) == (3, (other,))


def test_cards_stay_hidden_if_everyone_else_folds():
    match = Match(Holdem)
    match.play("fold")
    seen = match.seats[0].view()
    assert (seen["players"][1]["cards"], seen["deck"], chips(match)) == (
        ["?", "?"],
        [],
        [990, 1010],
    )


@pytest.mark.parametrize("players", [2, 5, 9])
def test_no_chip_is_made_or_lost(players):
    match, random = Match(Holdem, players), Random(players)
    while match.outcome is None:
        if match.on_turn:
            match.play(random.choice(match.on_turn[0].legal_actions()))
        else:
            assert sum(chips(match)) == 1000 * players
            match.wait(4)
    assert chips(match)[match.winner] == 1000 * players
