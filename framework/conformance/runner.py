"""Runs cases, side by side, and gives each a verdict."""

import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Any

from gameserver.framework.conformance.invariants import Broken
from gameserver.framework.conformance.kit import Case
from gameserver.framework.conformance.patterns import Mismatch
from gameserver.framework.conformance.sessions import Step, shorten
from gameserver.framework.conformance.subjects import Gone, Server, Unreachable
from gameserver.framework.conformance.transcript import Line
from gameserver.framework.conformance.trial import Bench, Blocked, SetUpFailed, Skip, Trial
from gameserver.framework.values import frozen

IN_SET_UP = "Its set-up went wrong."
GONE = "The server has stopped taking connections."

_TIME_TO_RECOVER = 1
_TIME_TO_SHORTEN = 15
_HASTY_TIMEOUT = 0.5


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    DIFFERS = "differs"
    SKIPPED = "skipped"
    KNOWN = "known"
    """It failed, as the user's file of known failures says."""
    ERROR = "error"
    """The kit itself went wrong, which says nothing about the server."""


_WORST_FIRST = Verdict.FAILED, Verdict.ERROR, Verdict.DIFFERS, Verdict.SKIPPED, Verdict.PASSED


@frozen
class Result:
    case: Case
    verdict: Verdict
    reason: str = ""
    expected: str = ""
    actual: str = ""
    broke: str | None = None
    """The id of the rule that did not hold. It need not be the case's own."""
    is_choice: bool = False
    """It failed only because the user asked for our D and X rules too."""
    is_blocked: bool = False
    """It did not run to its end although it applies, so its rule has not been tested."""
    has_wedged: bool = False
    """The server did not work any more after it."""
    transcript: Sequence[Line] = ()
    steps: Sequence[Step] | None = None
    """Those of the random session that this is the result of."""
    seconds: float = 0


@dataclass(frozen=True)
class Sessions:
    """Which random sessions are played."""

    seed: int = 0
    count: int = 4
    steps: Sequence[Step] | None = None
    """If given, this session alone."""


def run_case(case: Case, trial: Trial[Any]) -> Result:
    """Raises only `Unreachable`."""
    trial.mark, result = case.mark, Result(case, Verdict.PASSED)
    try:
        result = _outcome(case, lambda: case.script(trial))
        trial.has_gone_wrong = bool(result.expected) or result.verdict is Verdict.ERROR
    finally:
        ending = _outcome(case, trial.end)
    if (broken := trial.broken) and not (result.verdict is Verdict.FAILED and result.broke):
        result = Result(case, Verdict.FAILED, "", broken.expected, broken.actual, broken.rule)
    elif ending.verdict is Verdict.ERROR and result.verdict is not Verdict.FAILED:
        result = ending
    clean = trial.transcript.clean
    return replace(
        result,
        reason=clean(result.reason),
        expected=clean(result.expected),
        actual=clean(result.actual),
        transcript=trial.transcript.lines(),
        steps=trial.steps,
        seconds=trial.seconds,
    )


def _outcome(case: Case, run: Callable[[], None]) -> Result:
    try:
        run()
    except Unreachable:
        raise
    except Skip as skip:
        return Result(case, Verdict.SKIPPED, str(skip), is_blocked=isinstance(skip, Blocked))
    except Broken as it:
        return Result(case, Verdict.FAILED, "", it.expected, it.actual, it.rule)
    except (Gone, SetUpFailed) as failed:
        mismatch = failed.mismatch if isinstance(failed, SetUpFailed) else failed
        texts = mismatch.expected, mismatch.actual
        if isinstance(failed, Gone) or isinstance(mismatch, Gone):
            return Result(case, Verdict.FAILED, GONE, *texts)
        if failed.is_fault:
            return Result(case, Verdict.FAILED, IN_SET_UP, *texts, mismatch.rule)
        return Result(case, Verdict.SKIPPED, IN_SET_UP, *texts, is_blocked=True)
    except Mismatch as it:
        rule = it.rule if it.rule and case.mark == "O" else case.rule.id
        return Result(case, _unmet(case), "", it.expected, it.actual, rule)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"
        return Result(case, Verdict.ERROR, f"The kit itself went wrong: {cause}.", is_blocked=True)
    return Result(case, Verdict.PASSED)


def run_cases(
    cases: Sequence[Case], bench: Bench, jobs: int, sessions: Sessions | None = None
) -> Generator[Result, None, None]:
    """Yields results as they come.

    Vital cases go first, so that a dead end is soon known for one. The order of the rest keeps the
    mess of one case from deciding a verdict that counts for more.
    """
    vital = [case for case in cases if case.is_vital]
    rest = sorted((case for case in cases if not case.is_vital), key=_stage)
    checks = vital if isinstance(bench.subject, Server) else []
    try:
        for number, case in enumerate(vital, 1):
            yield (result := run_case(case, Trial(bench)))
            if result.verdict is not Verdict.PASSED:
                reason = f"It builds on {case.id}, which did not pass."
                if result.verdict is Verdict.SKIPPED and not result.expected:
                    reason = result.reason
                yield from (_blocked(each, reason) for each in vital[number:] + rest)
                return
        yield from _Supervisor(bench, checks, jobs, sessions or Sessions()).run_all(rest)
    finally:
        release(bench)


def release(bench: Bench) -> None:
    """End the connections that have been kept from case to case."""
    trial: Trial[Any] = Trial(bench)
    trial.has_gone_wrong = True  # so none is kept again
    for party in bench.kept.copy():
        party.carry_on(trial)
    trial.end()


def _stage(case: Case) -> tuple[bool, bool, bool, bool]:
    return not case.finds, case.mark != "O", case.is_final, case.is_disruptive


class _Supervisor:
    """After a case that may have harmed the server, it runs the vital cases again to find out."""

    def __init__(self, bench: Bench, vital: Sequence[Case], jobs: int, sessions: Sessions) -> None:
        self._bench, self._vital, self._jobs, self._sessions = bench, vital, jobs, sessions
        self._checking = threading.Lock()
        self._wedged: str | None = None

    def run_all(self, cases: Sequence[Case]) -> Iterator[Result]:
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                for _, group in groupby(cases, key=_stage):
                    first, *_ = stage = list(group)
                    if first.finds or first.is_final or first.is_disruptive:
                        yield from map(self._run, stage)
                    else:
                        yield from self._side_by_side(pool, stage)
            except BaseException:
                self._bench.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _side_by_side(self, pool: ThreadPoolExecutor, cases: Sequence[Case]) -> Iterator[Result]:
        """Sessions are the longest, so they start first. One that fails is shortened last."""
        plays = {
            case.id: [pool.submit(self._run, case, steps) for steps in self._steps_for(case)]
            for case in cases
            if case.model
        }
        blamed = set()
        for done in as_completed([pool.submit(self._run, it) for it in cases if not it.model]):
            yield (result := done.result())
            blamed.add(result.broke)
        for futures in plays.values():
            results = [future.result() for future in futures]
            worst = min(results, key=lambda it: (_WORST_FIRST.index(it.verdict), it.seconds))
            # A plain case shows the same fault more briefly than any session.
            is_news = worst.verdict is Verdict.FAILED and worst.broke not in blamed
            yield self._shortened(worst) if is_news and self._sessions.steps is None else worst

    def _steps_for(self, case: Case) -> list[Sequence[Step]]:
        assert case.model is not None
        if (chosen := self._sessions).steps is not None:
            return [chosen.steps]
        return [case.model.steps(chosen.seed + number) for number in range(chosen.count)]

    def _shortened(self, failed: Result) -> Result:
        """The search waits less long for each message, so its result is checked once more."""
        deadline = time.monotonic() + _TIME_TO_SHORTEN

        def attempt(steps: Sequence[Step], timeout: float) -> Result | None:
            bench = replace(self._bench, timeout=timeout, stalls=Counter())
            result = run_case(failed.case, Trial(bench, steps))
            is_same = (result.verdict, result.broke) == (failed.verdict, failed.broke)
            return result if is_same and result.reason == failed.reason else None

        def still_fails(steps: Sequence[Step]) -> bool:
            timeout = min(self._bench.timeout, _HASTY_TIMEOUT)
            return time.monotonic() < deadline and attempt(steps, timeout) is not None

        if self._wedged:
            return failed
        fewer = shorten(tuple(failed.steps or ()), still_fails)
        return attempt(fewer, self._bench.timeout) or failed

    def _run(self, case: Case, steps: Sequence[Step] | None = None) -> Result:
        if self._wedged:
            return _blocked(case, self._wedged)
        self._bench.choices.unknown |= set(case.finds) - self._bench.options.model_fields_set
        result = run_case(case, Trial(self._bench, steps))
        if not (result.expected or (case.is_disruptive and result.verdict is Verdict.PASSED)):
            return result
        with self._checking:
            if self._wedged:  # by another case, while this one ran
                return _blocked(case, self._wedged)
            if (check := self._failed_check()) is None:
                return result
            self._wedged = f"The server did not recover from {case.id}. Restart it."
        if result.verdict is Verdict.PASSED or (check.reason == GONE and case.mark != "O"):
            verdict = Verdict.FAILED if check.reason == GONE else _unmet(case)
            expected = f"{check.case.id} still passes afterwards"
            actual = check.actual or check.reason
            result = Result(
                case, verdict, "", expected, actual, case.rule.id, transcript=result.transcript
            )
        return replace(result, has_wedged=True)

    def _failed_check(self) -> Result | None:
        for case in self._vital:
            if run_case(case, Trial(self._bench)).expected:
                self._bench.stopping.wait(_TIME_TO_RECOVER)
                if (again := run_case(case, Trial(self._bench))).expected:
                    return again
        return None


def _unmet(case: Case) -> Verdict:
    return Verdict.FAILED if case.mark == "O" else Verdict.DIFFERS


def _blocked(case: Case, reason: str) -> Result:
    return Result(case, Verdict.SKIPPED, reason, is_blocked=True)
