import pytest

from gameserver import IllegalMove
from gameserver.testing import Match, check
from tests.support.examples import Harbour


def dealt(*hands):
    match = Match(Harbour, len(hands))
    for player, hand in zip(match.game.players, hands, strict=True):
        player.hand = hand.split()
    return match


def hands(match):
    return [" ".join(each.hand) for each in match.game.players]


def clicks(seat):
    return [shape.action for shape in seat.drawing().shapes if shape.action]


def test_check_finds_no_fault():
    check(Harbour, matches=1)


def test_a_pirate_takes_a_card_from_each_rival_whose_dog_does_not_bark():
    ada, bob, cy, di = (match := dealt("pirate", "fish dog", "", "spice tower")).seats
    ada.play("pirate")
    assert bob.question.choices == ("bark", "fish", "dog")
    bob.answer("bark")
    assert (cy.question, di.question.choices) == (None, ("spice", "tower"))
    di.answer("tower")
    assert (hands(match), match.on_turn) == (["", "fish dog", "", "spice"], (ada,))
    assert [each.name for each in match.events()] == ["bark", "discard"]


def test_a_parrot_that_repeats_a_parrot_plays_two_cards_twice():
    ada, bob = (match := dealt("parrot parrot pirate spice tower", "fish fish spice")).seats
    ada.play("parrot")
    assert "tower" not in ada.question.choices
    ada.answer("parrot")
    ada.answer("pirate")
    bob.answer("fish")
    bob.answer("spice")
    ada.answer("spice")
    assert (hands(match), match.game.players[0].coins, ada.question) == (["tower", "fish"], 8, None)


@pytest.mark.parametrize(
    ("answer", "after"),
    [("spice from {player 2}", ["spice", "dog", "tower"]), ("nothing", ["tower", "dog", "spice"])],
)
def test_a_trade_needs_an_offer_and_the_traders_consent(answer, after):
    ada, bob, cy = (match := dealt("trader tower", "dog", "spice")).seats
    ada.play("trader")
    ada.answer("tower")
    cy.answer("spice")
    bob.answer("nothing")
    assert ada.question.choices == ("nothing", "spice from {player 2}")
    ada.answer(answer)
    assert hands(match) == after


def test_in_a_storm_all_choose_at_once_and_an_idle_player_keeps_its_cards():
    ada, bob = (match := dealt("storm fish", "spice")).seats
    ada.play("storm")
    assert match.on_turn == (ada, bob)
    ada.answer("fish")
    match.wait(300)
    assert (hands(match), match.game.players[0].discards) == (["", "spice"], [])


def test_a_purchase_can_be_taken_back_but_not_a_draw():
    ada, _ = (match := dealt("spice dog", "fish")).seats
    ada.play("spice")
    ada.buy("dog")
    with pytest.raises(IllegalMove, match="costs 1, and you have 0"):
        ada.buy("fish")
    ada.undo()
    assert (match.game.players[0].coins, match.game.market["dog"]) == (2, 8)
    ada.play("dog")
    with pytest.raises(IllegalMove):
        ada.undo()


def test_only_its_holder_learns_a_card_that_is_drawn():
    ada, bob = (match := dealt("dog", "fish")).seats
    ada.play("dog")
    assert ([each.data for each in ada.events()], bob.events()) == (hands(match)[:1], [])
    seen = bob.view()["players"][0]
    assert set(seen["hand"] + seen["deck"]) == {"?"}


def test_the_drawing_offers_exactly_what_is_legal():
    match = dealt("parrot trader pirate tower", "dog fish", "spice")
    script = "parrot", "trader", "tower", "dog", "spice", "nothing", "nothing"
    for step in script:
        match.play("answer" if match.on_turn[0].question else "play", step)
        for seat in match.seats:
            assert sorted(map(repr, clicks(seat))) == sorted(map(repr, seat.legal_actions()))


def test_the_turn_that_buys_the_last_tower_is_the_last():
    ada, _ = (match := dealt("", "")).seats
    match.game.market["tower"], match.game.players[0].coins = 1, 14
    ada.buy("tower")
    with pytest.raises(IllegalMove, match="no tower left"):
        ada.buy("tower")
    ada.end_turn()
    assert match.winner == ada


def test_nobody_gets_a_thirteenth_turn_when_the_last_player_leaves():
    match = Match(Harbour, 3)
    for _ in range(35):
        match.play("end_turn")
    match.leave(2)
    assert match.outcome.results == ("draw", "draw", "loss")
