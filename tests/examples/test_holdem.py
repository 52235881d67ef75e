from random import Random

import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Holdem

DULL_BOARD = "2h 3s 7h 8s Jh"


def chips(match):
    return [each.stack - each.paid + each.won for each in match.game.players]


def dealt(*hands, stacks=(), board=DULL_BOARD):
    """Seat 0 has the button."""
    match = Match(Holdem, len(hands))
    for player, cards in zip(match.game.players, hands, strict=True):
        player.cards = cards.split()
    for player, stack in zip(match.game.players, stacks, strict=False):
        player.stack, player.paid = stack, min(stack, player.paid)
    match.game.deck = board.split()
    return match


def check_to_the_end(match):
    while match.on_turn:
        match.play("call")


def test_check_finds_no_fault():
    check(Holdem, matches=3)


@pytest.mark.parametrize(
    ("worse", "better"),
    [("Ac Kd", "4c 4d"), ("Ac Qd", "Ad Kc"), ("Jc Js", "9c Td"), ("9c Td", "4h 5h")],
)
def test_the_best_five_of_seven_cards_take_the_pot(worse, better):
    match = dealt(worse, better)
    check_to_the_end(match)
    assert chips(match) == [980, 1020]
    told = [(each.name, len(each.data)) for each in match.events()[:3]]
    assert (told, match.events()[3].data) == ([("board", n) for n in (3, 4, 5)], [1, 40])


def test_an_idle_player_folds_and_stays_at_the_table():
    match = Match(Holdem, 3)
    match.wait(30)
    assert (match.game.players[0].cards, match.playing, match.on_turn) == ([], (0, 1, 2), (1,))
    match.wait(30 + 4)
    assert (match.game.button, len(match.game.players[0].cards)) == (1, 2)


def test_an_idle_player_checks_if_that_is_free():
    match = Match(Holdem)
    match.play("call")
    match.wait(30)
    assert (match.game.players[1].said, len(match.game.board)) == ("checks", 3)


def test_a_short_stack_wins_only_the_main_pot():
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", stacks=[100, 300])
    for all_in in (80, 200, 700):
        match.play("raise_by", all_in)
    assert chips(match) == [300, 400, 700]
    assert match.view()["players"][2]["cards"] == ["Qc", "Qd"]


def test_a_tie_splits_the_pot_and_the_first_after_the_button_gets_the_odd_chip():
    match = dealt("2c 2d", "3c 3d", "4c 4d", board="Ts Js Qs Ks As")
    match.play("raise_by", 21)
    for name in ("call", "call", "fold"):
        match.play(name)
    check_to_the_end(match)
    assert chips(match) == [1020, 959, 1021]


def test_a_raise_is_at_least_the_big_blind_and_the_last_raise_of_its_round():
    match = Match(Holdem, 3)
    for least, chosen in ((20, 80), (80, 80)):
        with pytest.raises(IllegalMove):
            match.play("raise_by", least - 1)
        match.play("raise_by", chosen)
    match.play("call")
    match.play("call")
    assert match.game.raises(match.on_turn[0]) == range(20, 821)


@pytest.mark.parametrize(("all_in", "may_raise"), [(79, False), (80, True)])
def test_only_a_full_raise_reopens_the_betting(all_in, may_raise):
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", stacks=[1000, 100 + all_in])
    first, small, big = match.seats
    first.raise_by(80)
    small.raise_by(all_in)
    big.call()
    assert any(action.name == "raise_by" for action in first.legal_actions()) == may_raise


def test_with_two_players_the_button_is_the_small_blind_and_acts_first_only_before_the_flop():
    match = Match(Holdem)
    button, other = match.seats
    assert chips(match) == [990, 980]
    button.call()
    other.call()
    assert (len(match.game.board), match.on_turn) == (3, (other,))


def test_a_small_blind_that_covers_the_all_in_big_blind_need_not_act():
    match = dealt("Qc Qd", "Kc Kd", "Ac Ad", stacks=[1000, 1000, 5])
    match.play("fold")
    assert (match.on_turn, chips(match)) == ((), [1000, 995, 10])


def test_a_leaver_folds_and_its_bet_stays_in_the_pot():
    match = Match(Holdem, 3)
    first, small, big = match.seats
    first.raise_by(80)
    match.leave(first)
    assert match.on_turn == (small,)
    small.fold()
    assert chips(match)[1:] == [990, 1110]
    match.wait(4)
    assert list(match.game.holders()) == [small, big]


def test_cards_stay_hidden_if_everyone_else_folds():
    match = Match(Holdem)
    match.play("fold")
    seen = match.seats[0].view()
    assert (seen["players"][1]["cards"], seen["deck"]) == (["?", "?"], [])
    assert chips(match) == [990, 1010]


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
