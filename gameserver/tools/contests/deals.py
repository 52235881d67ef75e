"""The seed of each game, chosen so that no bot can know its deal in advance."""

import hashlib
from random import Random

from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Ticked
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.tools.contests.register import Register
from gameserver.tools.contests.schedule import Pairing
from gameserver.tools.contests.terms import Terms

_TRIAL_STEPS = 60


class Deals:
    def __init__(self, terms: Terms, root: str, register: Register) -> None:
        self._root, self._register = root, register
        self._are_shared = _may_use_chance(terms)

    def seed(self, pairing: Pairing) -> str | None:
        """None stands for a new one each time, which an entrant from elsewhere always gets."""
        if any(bot.is_remote for bot in pairing.bots):
            return None
        words = [self._root, str(pairing.deal)]
        # The author of a late or a changed bot may have read the earlier replays.
        if intake := max(self._register.bots[name].intake for name in pairing.names):
            words.append(str(intake))
        if not self._are_shared:  # so even a game whose chance is rare gives nothing away
            words += pairing.key
        return hashlib.sha256("/".join(words).encode()).hexdigest()[:32]

    def shared_seed(self, pairing: Pairing) -> str | None:
        """The seed, if other games may have it too."""
        return self.seed(pairing) if self._are_shared else None


def _may_use_chance(terms: Terms) -> bool:
    """False if a trial game gets on without any. Then games have no deal to share."""
    rules, random = terms.rules, Random(0)
    try:
        referee = Referee.start(rules, terms.options, "", terms.players)
        for step in range(1, _TRIAL_STEPS):
            if referee.position.used_chance or referee.position.outcome:
                break
            seat = min(referee.position.on_turn, default=0)
            legal = referee.legal_actions(seat) or ()
            if moves := [each for each in legal if each.name not in rules.off_turn_actions]:
                referee.play(seat, [random.choice(moves)])
            elif not rules.tick_time:
                return True
            if rules.tick_time and not referee.position.outcome:
                referee.apply(Ticked(round(step * rules.tick_time * 1000)))
    except (IllegalMove, RuleError):
        return True
    return referee.position.used_chance
