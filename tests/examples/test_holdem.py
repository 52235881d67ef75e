from random import Random

import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Holdem, told, words_of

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


def buttons(seat):
    return {shape.label: shape.action for shape in seat.drawing().shapes if shape.action}


def blinds(match):
    """The button, and who has posted what, in a hand that has just been dealt."""
    paid = {seat: each.paid for seat, each in enumerate(match.game.players) if each.paid}
    return match.game.button, paid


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
    boards = [len(each.data) for each in match.events() if each.name == "board"]
    assert (boards, match.events()[-1].data) == ([3, 4, 5], [1, 40])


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
    assert (match.move_text(), len(match.game.board)) == ("checks", 3)


def test_a_short_stack_wins_only_the_main_pot():
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", stacks=[100, 300])
    for all_in in (80, 200):
        match.play("raise_by", all_in)
    match.play("call")
    assert chips(match) == [300, 400, 700]
    assert match.view()["players"][2]["cards"] == ["Qc", "Qd"]
    assert told(match)[-2:] == [
        "{player 0} wins the main pot, 300, with one pair",
        "{player 1} wins side pot 1, 400, with one pair",
    ]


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
            match.wait(match.timers["next hand"])
    assert chips(match)[match.winner] == 1000 * players


def test_a_showdown_names_the_hands_and_the_winner():
    match = dealt("Ac Kd", "4h 5h")
    check_to_the_end(match)
    assert told(match)[-3:] == [
        "{player 1} shows 4♥ 5♥: a flush, J♥ 7♥ 5♥ 4♥ 2♥",
        "{player 0} shows A♣ K♦: high card, A♣ K♦ J♥ 8♠ 7♥",
        "{player 1} wins the pot, 40, with a flush",
    ]
    assert {"{player 1} wins 40 with a flush", "high card"} <= set(words_of(match))


def test_a_bet_that_nobody_calls_is_returned_and_not_won():
    match = Match(Holdem)
    match.play("raise_by", 160)
    match.play("fold")
    assert told(match)[-2:] == [
        "{player 0} gets back 160, which nobody called",
        "{player 0} wins the pot, 40",
    ]
    assert chips(match) == [1020, 980]


def test_the_words_of_a_street_go_with_it():
    match = Match(Holdem)
    match.play("raise_by", 30)
    assert "raises by 30" in words_of(match)
    match.play("call")
    assert match.move_text() == "calls 30"
    assert not {"raises by 30", "calls 30"} & set(words_of(match))
    match.play("raise_by", 20)
    assert match.move_text() == "bets 20"


def test_the_all_in_button_raises_or_calls_with_every_chip():
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", stacks=[500, 300])
    first, short, deep = match.seats
    assert list(buttons(first)) == ["Fold", "Call 20", "Raise", "All in 500"]
    match.act(first, buttons(first)["All in 500"])
    assert match.move_text() == "raises by 480, all in"
    assert list(buttons(short)) == ["Fold", "All in 290"]
    match.act(short, buttons(short)["All in 290"])
    assert list(buttons(deep)) == ["Fold", "Call 480"]
    with pytest.raises(IllegalMove):  # nobody could answer
        deep.raise_by(480)


def test_short_all_ins_that_add_up_to_a_full_raise_reopen_the_betting():
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", "Tc Td", stacks=[140, 180])
    for chips_more in (80, 40, 40):
        match.play("raise_by", chips_more)
    match.play("call")
    assert match.game.raises(3) == range(80, 821)


def test_an_all_in_below_the_big_blind_lets_only_those_raise_who_have_not_checked():
    match = dealt("Ac Ad", "Kc Kd", "Qc Qd", stacks=[1000, 1000, 25])
    for _ in range(4):
        match.play("call")
    match.play("raise_by", 5)
    assert match.game.raises(0) == range(20, 976)
    match.play("call")
    assert (match.on_turn, match.game.raises(1)) == ((1,), range(0))


def test_a_short_big_blind_does_not_lower_the_price():
    match = dealt("Qc Qd", "Kc Kd", "Ac Ad", stacks=[1000, 1000, 5])
    assert (match.game.owed(0), match.game.raises(0)[0]) == (20, 20)


def test_nobody_has_the_big_blind_twice_when_two_players_are_left():
    match = dealt("Qc Qd", "Kc Kd", "Ac Ad")
    match.play("raise_by", 980)
    match.play("fold")
    match.play("call")
    match.wait(8)
    assert (blinds(match), match.on_turn) == ((2, {2: 10, 1: 20}), (2,))


@pytest.mark.parametrize(
    ("gone", "hands"),
    [
        (0, [(1, {2: 10, 3: 20}), (2, {3: 10, 1: 20})]),
        (1, [(1, {2: 10, 3: 20}), (2, {3: 10, 0: 20})]),  # a dead button
        (2, [(1, {3: 20}), (2, {3: 10, 0: 20})]),  # a dead small blind, and then a dead button
        (3, [(1, {2: 10, 0: 20}), (2, {0: 10, 1: 20})]),
    ],
)
def test_the_big_blind_moves_to_the_next_player_whoever_goes(gone, hands):
    match = Match(Holdem, 4)
    match.leave(gone)
    for expected in hands:
        while match.on_turn:
            match.play("fold")
        match.wait(4)
        assert blinds(match) == expected


@pytest.mark.parametrize(("stack", "ranks"), [(300, (1, 0, 2, 3)), (200, (1, 0, 1, 3))])
def test_those_who_are_out_rank_by_when_they_went_and_then_by_their_chips(stack, ranks):
    match = dealt("Kc Kd", "Ac Ad", "Qc Qd", "Tc Td", stacks=[stack, 1000, 200])
    match.leave(3)
    match.play("raise_by", stack - 20)
    check_to_the_end(match)
    assert (match.outcome.ranks, match.winner) == (ranks, 1)


def test_the_ranks_hold_when_the_last_rival_resigns():
    match = dealt("Qc Qd", "Ac Ad", "Kc Kd")
    match.play("raise_by", 980)
    match.play("call")
    match.play("fold")
    match.leave(2)
    assert match.outcome.ranks == (2, 0, 1)


def test_a_leaver_does_not_restart_the_clock_of_the_player_on_turn():
    match = Match(Holdem, 3)
    match.wait(10)
    match.leave(1)
    assert (match.on_turn, match.seats[0].time_left()) == ((0,), 20)
