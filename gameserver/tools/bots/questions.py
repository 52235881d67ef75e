"""What a bot needs for a rule's question: the answers that are left, and the position."""

from collections.abc import Hashable, Iterable
from random import Random

from gameserver.framework.rules import guard, queries
from gameserver.framework.rules.actions import Action, IllegalMove
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Acted, Entry, standing
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.rules.requests import Question
from gameserver.framework.values import Json, JsonObject
from gameserver.tools.authoring.moves import answers

_MOST_TRIES = 100


class Attempts:
    """A rule may refuse any answer, even one of its own choices. The question then comes again."""

    def __init__(self) -> None:
        self._decision: Hashable = None
        self._given: list[Action] = []

    def refused(self, decision: Hashable) -> list[Action]:
        """The answers that have been given for this decision, which is still open."""
        if decision != self._decision:
            self._decision, self._given = decision, []
        return self._given

    def choose(
        self,
        decision: Hashable,
        question: Question,
        view: Json,
        random: Random,
        best: Action | None = None,
    ) -> Action | None:
        """The `best` answer unless it was refused, or else any other. None if it gives up."""
        given = self.refused(decision)
        if best is None or best in given:
            if question.choices is None and len(given) >= _MOST_TRIES:
                return None
            best = next((it for it in answers(question, view, random) if it not in given), None)
        if best is not None:
            given.append(best)
        return best


def opening_of(rules: Rules, options: JsonObject, seats: int) -> Referee | None:
    """It is the match's own only if `setup` uses no chance."""
    try:
        chosen = guard.run(type(rules.default_options).model_validate, options)
        return Referee.start(rules, chosen, "", seats)
    except (IllegalMove, RuleError):
        return None


def asked_again(
    earlier: Referee | None, since: Iterable[Entry], seat: int, question: Question, view: Json
) -> Referee | None:
    """A view does not hold the rule that waits, so that is run again from an earlier position.

    None if it comes to another view or question, as it does after chance or a call.
    """
    if earlier is None:
        return None
    try:
        referee = earlier.copy()
        for entry in standing(since):
            if not isinstance(entry, Acted):
                referee.apply(entry)
            elif entry.actions:  # or else it is another's answer, which this seat may not see
                referee.play(entry.seat, entry.actions, at=entry.at)
        is_same = queries.is_same_json(referee.view(seat), view)
    except (IllegalMove, RuleError):
        return None
    return referee if is_same and referee.position.question_for(seat) == question else None
