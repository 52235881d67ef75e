import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Hanabi, told, words_of


def stacked(numbers):
    """If everyone always plays the first card, these come out, in each colour."""
    match = Match(Hanabi)
    game = match.game
    cards = [type(game.deck[0])(colour, n) for colour in game.fireworks for n in numbers]
    game.hands, game.deck[-15:] = [cards[0:10:2], cards[1:10:2]], cards[:9:-1]
    return match


def test_check_finds_no_fault():
    check(Hanabi, matches=4)


def test_a_perfect_game_is_a_win_for_all():
    match = stacked([1, 2, 3, 4, 5])
    for _ in range(25):
        match.play("play", 0)
    assert (match.outcome.results, match.outcome.scores) == (("win", "win"), (25, 25))


def test_three_wrong_cards_are_a_loss_for_all():
    match = stacked([5, 4, 3, 2, 1])
    for _ in range(3):
        match.play("play", 0)
    assert match.outcome.results == ("loss", "loss")
    assert told(match) == [f"It does not fit. Lives left: {lives}" for lives in (2, 1, 0)]
    assert words_of(match)[0] == "No life is left, at 0 of 25"


@pytest.mark.parametrize(
    ("numbers", "words"),
    [([1, 2, 3, 4, 5], "plays red 1"), ([5, 4, 3, 2, 1], "plays a wrong card, red 5")],
)
def test_a_wrong_card_does_not_read_like_a_good_one(numbers, words):
    match = stacked(numbers)
    match.play("play", 0)
    assert match.move_text() == words
    assert f"{{player 0}} {words}" in words_of(match)


def test_a_holder_and_a_watcher_know_only_what_was_hinted():
    match = stacked([1, 2, 3, 4, 5])
    ada, bob = match.seats
    for hint in ((0, "red"), (1, "blue")):
        with pytest.raises(IllegalMove):
            ada.hint(*hint)
    ada.hint(1, "red")
    assert [card["number"] for card in ada.view()["hands"][1]] == [2, 4, 1, 3, 5]
    for view in (bob.view(), match.view()):
        known = [(card["colour"], card["number"]) for card in view["hands"][1] + view["deck"]]
        assert known == [("red", None)] * 2 + [(None, None)] * 43


def test_everyone_has_one_turn_after_the_last_card_is_drawn():
    match = Match(Hanabi, 3)
    match.game.hints = 0
    del match.game.deck[1:]
    for left in (3, 2, 1):
        match.play("discard", 0)
        assert words_of(match)[0].endswith(f"Last round: {left} to play")
        assert told(match) == ["The deck is empty: everyone has one more turn"]
    assert match.outcome is None
    match.play("discard", 0)
    assert match.outcome.note == "The cards ran out at 0 of 25."
