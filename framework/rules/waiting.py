"""Drives an `async` rule from one await to the next. No event loop ever sees it."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from copy import deepcopy
from typing import Any, Final, NamedTuple

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.requests import Asking, Call, CallFailed, Questions
from gameserver.framework.rules.turn import Table

MAX_CALLS: Final = 100
"""Between two answers of players, so that a loop cannot call for ever."""
MAX_DEFAULTS: Final = 1000
"""Questions in a row to seats that have left. A rule that asks more is dropped."""

_ONLY_THE_TABLE: Final = "a rule may await only its table's ask, ask_all and call"


class Interrupted(NamedTuple):
    """The turn as it stood when the rule was called."""

    playing: tuple[int, ...]
    on_turn: tuple[int, ...]
    is_secret: bool
    owners: tuple[int, ...]
    """The seats whose answers come out of their time for this turn."""


class Wait:
    """It is never copied or stored. It is made again by running its rule on the same entries."""

    def __init__(
        self,
        rule: Coroutine[Any, Any, Any],
        table: Table,
        finish: Callable[[int], object],
        turn: Interrupted,
    ) -> None:
        self.table = table
        self.finish = finish
        """Carries out what follows from the rule, once it has returned."""
        self.turn = turn
        self.leavers: list[tuple[int, Reason]] = []
        """Their `on_leave` comes after the rule."""
        self.asked: dict[int, Asking] = {}
        """The questions that are still open."""
        self.questions: Questions | None = None
        self.call: Call | None = None
        self.is_dropped = False
        """Whether the rule was stopped before its end."""
        self._rule = rule
        self._answers: dict[int, Any] = {}
        self._calls = 0

    @property
    def is_over(self) -> bool:
        return not self.asked and self.call is None

    def begin(self, is_refusable: bool) -> None:
        run = self._run if is_refusable else self._run_unrefusable
        run(self._rule.send, None)

    def answer(self, seat: int, value: Any) -> None:
        """If it is the last that is missing, the rule goes on, and may refuse it."""
        self._calls = 0
        self._note(seat, value)
        if not self.asked:
            self._run(self._rule.send, self._reply())

    def answer_for(self, seat: int) -> None:
        """With its default. If there is none, or the rule refuses it, the rule is dropped."""
        try:
            self._note_default(seat)
            if not self.asked:
                self._run(self._rule.send, self._reply())
        except IllegalMove:
            self.drop()

    def go_on_with(self, called: Called) -> None:
        if called.error is None:
            self._run_unrefusable(self._rule.send, deepcopy(called.result))
        else:
            self._run_unrefusable(self._rule.throw, CallFailed(called.error))

    def drop(self) -> None:
        self.asked, self.questions, self.call, self.is_dropped = {}, None, None, True
        with suppress(RuleError):
            guard.run(self._rule.close)

    def _note(self, seat: int, value: Any) -> None:
        del self.asked[seat]
        self._answers[seat] = value

    def _note_default(self, seat: int) -> None:
        self._note(seat, guard.run_refusable(self.asked[seat].default, ()))

    def _reply(self) -> Any:
        assert self.questions is not None
        answers = {seat: self._answers[seat] for seat in self.questions.asked}
        return next(iter(answers.values())) if self.questions.is_single else answers

    def _run(self, resume: Callable[[Any], Any], value: Any) -> None:
        guard.run_refusable(self._drive, (resume, value))

    def _run_unrefusable(self, resume: Callable[[Any], Any], value: Any) -> None:
        try:
            self._run(resume, value)
        except IllegalMove as refusal:
            what = guard.describe(refusal)
            raise RuleError(f"{what}. Only a player's own move can be refused") from refusal

    def _drive(self, resume: Callable[[Any], Any], value: Any) -> None:
        self._resume(resume, value)
        try:
            for _ in range(MAX_DEFAULTS):
                for seat in [each for each in self.asked if each not in self.table.playing]:
                    self._note_default(seat)
                if self.questions is None or self.asked:
                    return
                self._resume(self._rule.send, self._reply())
        except IllegalMove:
            pass
        self.drop()

    def _resume(self, resume: Callable[[Any], Any], value: Any) -> None:
        self.asked, self._answers, self.questions, self.call = {}, {}, None, None
        try:
            request = resume(value)
        except StopIteration:
            self.table.check_awaited(None)
        except RuntimeError as error:
            if "event loop" in str(error):
                raise TypeError(_ONLY_THE_TABLE).with_traceback(error.__traceback__) from None
            raise
        else:
            self._take(request)

    def _take(self, request: object) -> None:
        if not isinstance(request, Questions | Call):
            self._fail(TypeError(_ONLY_THE_TABLE))
        self.table.check_awaited(request)
        if isinstance(request, Questions):
            self.questions, self.asked = request, dict(request.asked)
        elif isinstance(request, Call):
            self.call, self._calls = request, self._calls + 1
            if self._calls > MAX_CALLS:
                self._fail(ValueError(f"a rule makes {MAX_CALLS} calls at most in a row"))

    def _fail(self, error: Exception) -> None:
        """From inside the rule, so that the error names its line."""
        with suppress(StopIteration):
            self._rule.throw(error)
        raise error
