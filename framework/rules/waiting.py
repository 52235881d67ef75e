"""Drives an `async` rule from one await to the next. No event loop ever sees it."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from copy import deepcopy
from typing import Any, Final

from gameserver.framework.rules import guard
from gameserver.framework.rules.actions import IllegalMove
from gameserver.framework.rules.entries import Called
from gameserver.framework.rules.guard import RuleError
from gameserver.framework.rules.outcome import Reason
from gameserver.framework.rules.requests import Asking, Call, CallFailed, Questions
from gameserver.framework.rules.turn import Table

MAX_CALLS: Final = 100
"""In one rule, so that a loop cannot call for ever."""

_ONLY_THE_TABLE: Final = "a rule may await only its table's ask, ask_all and call"


class Wait:
    """It is never copied or stored. It is made again by running its rule on the same entries."""

    def __init__(
        self,
        rule: Coroutine[Any, Any, Any],
        table: Table,
        finish: Callable[[int], object],
        turn: tuple[tuple[int, ...], tuple[int, ...], bool],
    ) -> None:
        self.table = table
        self.finish = finish
        """Carries out what follows from the rule, once it has returned."""
        self.turn = turn
        """Who was playing and on turn when the rule was called, and whether that was secret."""
        self.leavers: list[tuple[int, Reason]] = []
        """Their `on_leave` comes after the rule."""
        self.asked: dict[int, Asking] = {}
        """The questions that are still open."""
        self.questions: Questions | None = None
        self.call: Call | None = None
        self._rule = rule
        self._answers: dict[int, Any] = {}
        self._calls = 0

    @property
    def is_over(self) -> bool:
        return not self.asked and self.call is None

    def begin(self, is_refusable: bool) -> None:
        self._run(self._rule.send, None, is_refusable)

    def note_answer(self, seat: int, value: Any) -> None:
        del self.asked[seat]
        self._answers[seat] = value

    def note_default(self, seat: int) -> None:
        self.note_answer(seat, guard.run(self.asked[seat].default))

    def go_on(self, is_refusable: bool) -> None:
        """All have answered."""
        self._run(self._rule.send, self._reply(), is_refusable)

    def go_on_with(self, called: Called) -> None:
        if called.error is None:
            self._run(self._rule.send, deepcopy(called.result), is_refusable=False)
        else:
            self._run(self._rule.throw, CallFailed(called.error), is_refusable=False)

    def drop(self) -> None:
        self.asked, self.questions, self.call = {}, None, None
        with suppress(RuleError):
            guard.run(self._rule.close)

    def _reply(self) -> Any:
        assert self.questions is not None
        answers = {seat: self._answers[seat] for seat in self.questions.asked}
        return next(iter(answers.values())) if self.questions.is_single else answers

    def _run(self, resume: Callable[[Any], Any], value: Any, is_refusable: bool) -> None:
        try:
            guard.run_refusable(self._drive, (resume, value))
        except IllegalMove as refusal:
            if is_refusable:
                raise
            what = guard.describe(refusal)
            raise RuleError(f"{what}. Only a player's own move can be refused") from refusal

    def _drive(self, resume: Callable[[Any], Any], value: Any) -> None:
        while True:
            try:
                request = resume(value)
            except StopIteration:
                self.asked, self.questions, self.call = {}, None, None
                self.table.check_awaited(None)
                return
            except RuntimeError as error:
                if "event loop" in str(error):
                    raise TypeError(_ONLY_THE_TABLE).with_traceback(error.__traceback__) from None
                raise
            self._take(request)
            if not self.is_over:
                return
            resume, value = self._rule.send, self._reply()

    def _take(self, request: object) -> None:
        if not isinstance(request, Questions | Call):
            self._fail(TypeError(_ONLY_THE_TABLE))
        self.table.check_awaited(request)
        self.asked, self._answers, self.questions, self.call = {}, {}, None, None
        if isinstance(request, Questions):
            self.questions, self.asked = request, dict(request.asked)
            for seat in [each for each in self.asked if each not in self.table.playing]:
                self.note_default(seat)
        elif isinstance(request, Call):
            self.call, self._calls = request, self._calls + 1
            if self._calls > MAX_CALLS:
                self._fail(ValueError(f"one rule makes {MAX_CALLS} calls at most"))

    def _fail(self, error: Exception) -> None:
        """From inside the rule, so that the error names its line."""
        with suppress(StopIteration):
            self._rule.throw(error)
        raise error
