import pytest

from gameserver import IllegalMove
from gameserver.testing import Match
from tests.support.examples import ConnectFour, LightCycles, RockPaperScissors, Whist, words_of
from tests.support.plugins import EXAMPLES


def test_connect_four_is_won_on_a_diagonal():
    match = Match(ConnectFour)
    for x in (0, 1, 1, 2, 2, 3, 2, 3, 3, 5, 3):
        match.play("drop", x)
    assert match.winner == 0


@pytest.fixture
def whist():
    match = Match(Whist)
    match.game.hands = [["2H", "AC"], ["KH", "3S"], ["2S", "AD"]]
    return match


def test_whist_deals_each_card_once_and_shows_a_hand_only_to_its_holder():
    match = Match(Whist, 6, options={"cards": 8})
    hands = match.game.hands
    assert len({card for hand in hands for card in hand}) == 48
    assert match.seats[1].view()["hands"] == [["?"] * 8, hands[1], *[["?"] * 8] * 4]
    assert match.view()["hands"] == [["?"] * 8] * 6


def test_whist_suit_is_followed_a_trump_takes_and_the_taker_leads(whist):
    first, second, third = whist.seats
    first.play("2H")
    with pytest.raises(IllegalMove, match="follow suit, with KH"):
        second.play("3S")
    [click] = [shape.action for shape in second.drawing().shapes if shape.action]
    whist.act(second, click)
    third.play("2S")
    assert whist.on_turn == (third,)
    for card in ("AD", "AC", "3S"):
        whist.play("play", card)
    assert (whist.outcome.scores, whist.winner) == ((0, 1, 1), None)


def test_whist_goes_on_when_the_last_to_play_leaves(whist):
    whist.play("play", "2H")
    whist.play("play", "KH")
    whist.leave(2)
    assert whist.on_turn == (1,)
    assert whist.play_out().scores == (0, 2, -1)


def test_rock_paper_scissors_takes_choices_in_either_order_and_only_once():
    match = Match(RockPaperScissors)
    left, right = match.seats
    right.choose("rock")
    with pytest.raises(IllegalMove):
        right.choose("paper")
    left.choose("rock")
    for _ in range(2):
        match.act(left, left.drawing().keys["s"])
        right.choose("rock")
    assert (match.winner, match.outcome.scores) == (right, (0, 2))


def test_light_cycles_that_meet_head_on_draw():
    match = Match(LightCycles)
    match.tick(12)
    assert match.outcome.reason == "draw"


def test_light_cycles_are_steered_by_keys_and_crash_at_the_edge():
    match = Match(LightCycles)
    one, other = match.seats
    keys = one.drawing().keys
    match.tick()
    with pytest.raises(IllegalMove, match="own wall"):
        match.act(one, keys["ArrowLeft"])
    match.act(one, keys["ArrowUp"])
    match.tick(16)
    assert (match.game.riders[one], match.winner) == ((4, 0), other)


def test_light_cycles_say_which_rider_is_whose():
    assert words_of(Match(LightCycles).seats[1]) == ["{player 0}", "You"]


@pytest.mark.parametrize(("game", "lines"), [("werewolf", 170), ("hanabi", 150), ("holdem", 240)])
def test_an_examples_rules_are_short(game, lines):
    files = set(EXAMPLES.glob(f"{game}*.py")) - {EXAMPLES / f"{game}_drawing.py"}
    assert 0 < sum(len(each.read_text().splitlines()) for each in files) <= lines
