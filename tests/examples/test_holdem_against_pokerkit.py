"""Random hands are played here and in PokerKit's own engine, which must agree at every step."""

from random import Random

import pytest
from pokerkit import Automation, Mode, NoLimitTexasHoldem

from gameserver.testing import Match
from tests.support.examples import Holdem

AUTOMATIONS = (
    Automation.ANTE_POSTING,
    Automation.BET_COLLECTION,
    Automation.BLIND_OR_STRADDLE_POSTING,
    Automation.HOLE_CARDS_SHOWING_OR_MUCKING,
    Automation.HAND_KILLING,
    Automation.CHIPS_PUSHING,
    Automation.CHIPS_PULLING,
)


class Twins:
    """One hand. PokerKit counts its seats from the one after the button."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.match = Match(Holdem, random.randint(2, 9), seed=seed)
        game = self.match.game
        for each in game.players:  # PokerKit lets a short big blind lower the price, so none is.
            each.stack = random.randint(21, random.choice((60, 200, 1000)))
        self.seats = list(game.holders(after=game.button))
        stacks = [game.players[seat].stack for seat in self.seats]
        self.kit = NoLimitTexasHoldem.create_state(
            AUTOMATIONS, True, 0, (10, 20), 20, stacks, len(stacks), mode=Mode.TOURNAMENT
        )
        for seat in self.seats:
            self.kit.deal_hole("".join(game.players[seat].cards))
        self.deck = game.deck[::-1]

    def catch_up(self):
        kit = self.kit
        while kit.status:
            if kit.can_burn_card("??"):
                kit.burn_card("??")
                kit.deal_board("".join(self.deck.pop(0) for _ in range(kit.board_dealing_count)))
            elif kit.checking_or_calling_amount == 0 and self.able() == 1:
                kit.check_or_call()  # It asks for a check that is the only move.
            else:
                return

    def able(self):
        return sum(bool(a and b) for a, b in zip(self.kit.statuses, self.kit.stacks, strict=True))

    def step(self):
        match, kit, random = self.match, self.kit, self.random
        seat = self.seats[kit.actor_index]
        assert match.on_turn == (seat,)
        owed, raises, bet = match.game.owed(seat), match.game.raises(seat), max(kit.bets)
        assert owed == kit.checking_or_calling_amount
        if raises:
            least = kit.min_completion_betting_or_raising_to_amount
            most = kit.max_completion_betting_or_raising_to_amount
            assert (bet + raises[0], bet + raises[-1]) == (least, most)
        elif kit.can_complete_bet_or_raise_to():
            # PokerKit takes a round's first wager for a full one, even an all-in of one chip.
            assert seat in match.game.answered
            assert kit.completion_betting_or_raising_amount < 20
        chance = random.random()
        if raises and chance < 0.3:
            chips = random.choice((raises[0], raises[0], raises[-1], random.choice(raises)))
            match.play("raise_by", chips)
            kit.complete_bet_or_raise_to(bet + chips)
        elif owed and chance > 0.75:
            match.play("fold")
            kit.fold()
        else:
            match.play("call")
            kit.check_or_call()
        self.catch_up()


@pytest.mark.filterwarnings("ignore:A card being dealt")
@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 600), marks=pytest.mark.long)])
def test_turns_prices_raises_and_winnings_agree(seeds):
    for seed in seeds:
        twins = Twins(seed)
        while twins.kit.status:
            twins.step()
        assert not twins.match.on_turn, seed
        players = [twins.match.game.players[seat] for seat in twins.seats]
        ours = [each.stack - each.paid + each.won for each in players]
        # PokerKit joins pots before it splits them, and gives all odd chips to one player.
        shares = sum(" shares " in each.text for each in twins.match.events())
        assert sum(ours) == sum(twins.kit.stacks), seed
        assert ours == pytest.approx(twins.kit.stacks, abs=shares if shares > 2 else 0), seed
