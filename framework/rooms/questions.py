"""The answers that cost a run of the rules: a seat's drawing, and its legal actions."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from twisted.logger import Logger

from gameserver.framework.refusals import RULES_FAILED, Code, Refuse
from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.drawing import Drawing
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.referee import Referee
from gameserver.framework.text import printable

S = TypeVar("S")
T = TypeVar("T")

log = Logger(namespace="gameserver")


def log_rule_error(rules: Rules, error: RuleError, goes_on: bool) -> None:
    """While the match `goes_on`, its secrets are kept out of the log."""
    lines = guard.report(error, goes_on and rules.has_secrets)
    cause = "\n".join(map(printable, lines))
    log.error("The rules of {game} failed at {cause}", game=rules.name, cause=cause)


class Questions:
    """About one position. Each answer is worked out once, however many ask."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._answers: dict[Hashable, object] = {}

    def drawing(self, seat: int | None) -> Drawing | None:
        return self._answer(Referee.drawing, seat)

    def legal_actions(self, seat: int) -> tuple[Action, ...]:
        actions = self._answer(Referee.legal_actions, seat)
        if actions is None:
            raise Refuse(Code.NOT_FOUND, "This game does not list its legal actions.")
        return tuple(actions)

    def _answer(self, question: Callable[[Referee, S], T], seat: S) -> T:
        """A failure is only the asker's, or a watcher could end a match."""
        key = question, seat
        if key not in self._answers:
            try:
                self._answers[key] = guard.run(question, self._referee, seat)
            except RuleError as error:
                log_rule_error(self._referee.rules, error, goes_on=True)
                self._answers[key] = RULES_FAILED
        if self._answers[key] is RULES_FAILED:
            raise Refuse(RULES_FAILED.code, RULES_FAILED.reason)
        return cast(T, self._answers[key])
