"""Runs cases, side by side, and gives each a verdict."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from enum import StrEnum
from itertools import groupby
from typing import Any

from gameserver.framework.conformance.kit import Case
from gameserver.framework.conformance.patterns import Mismatch
from gameserver.framework.conformance.subjects import Gone, Server, Unreachable
from gameserver.framework.conformance.transcript import REMARK, Line
from gameserver.framework.conformance.trial import Bench, Blocked, SetUpFailed, Skip, Trial
from gameserver.framework.values import frozen

CRASHED = "answers that the case can make sense of"
IN_SET_UP = "Its set-up went wrong."
GONE = "The server has stopped taking connections."

_TIME_TO_RECOVER = 1


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    DIFFERS = "differs"
    SKIPPED = "skipped"
    KNOWN = "known"
    """It failed, as the user's file of known failures says."""


@frozen
class Result:
    case: Case
    verdict: Verdict
    reason: str = ""
    expected: str = ""
    actual: str = ""
    is_blocked: bool = False
    """It was skipped although it applies, so its rule has not been tested."""
    has_wedged: bool = False
    """The server did not work any more after it."""
    transcript: Sequence[Line] = ()
    seconds: float = 0


def run_case(case: Case, trial: Trial[Any]) -> Result:
    """Raises only `Unreachable`."""
    verdict, reason, mismatch, is_blocked = Verdict.PASSED, "", Mismatch("", ""), False
    trial.mark = case.mark
    try:
        case.script(trial)
    except Unreachable:
        raise
    except Skip as skip:
        verdict, reason, is_blocked = Verdict.SKIPPED, str(skip), isinstance(skip, Blocked)
    except SetUpFailed as failed:
        reason, mismatch, is_blocked = IN_SET_UP, failed.mismatch, not failed.is_fault
        verdict = Verdict.SKIPPED if is_blocked else Verdict.FAILED
    except Mismatch as raised:
        verdict, mismatch = _unmet(case), raised
    except Exception as error:
        verdict, mismatch = Verdict.FAILED, Mismatch(CRASHED, f"{type(error).__name__}: {error}")
    finally:
        trial.transcript.add("", REMARK, "the case is over")
        trial.end()
    if isinstance(mismatch, Gone):
        verdict, reason, is_blocked = Verdict.FAILED, GONE, False
    texts = map(trial.transcript.clean, (reason, mismatch.expected, mismatch.actual))
    reason, expected, actual = texts
    lines = trial.transcript.lines()
    return Result(case, verdict, reason, expected, actual, is_blocked, False, lines, trial.seconds)


def run_cases(cases: Sequence[Case], bench: Bench, jobs: int) -> Generator[Result, None, None]:
    """Yields results as they come.

    Vital cases go first, so that a dead end is soon known for one. Disruptive cases go last and
    alone, and O cases before the others, so that no mess can decide a verdict that counts for more.
    """
    vital = [case for case in cases if case.is_vital]
    rest = sorted((case for case in cases if not case.is_vital), key=lambda case: case.mark != "O")
    for number, case in enumerate(vital, 1):
        yield (result := run_case(case, Trial(bench)))
        if result.verdict is not Verdict.PASSED:
            reason = f"It builds on {case.id}, which did not pass."
            if result.verdict is Verdict.SKIPPED and not result.expected:
                reason = result.reason
            yield from (_blocked(each, reason) for each in vital[number:] + rest)
            return
    run = _Supervisor(bench, vital if isinstance(bench.subject, Server) else []).run
    ordinary = (case for case in rest if not case.is_disruptive)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for _, group in groupby(ordinary, key=lambda case: case.mark == "O"):
                for done in as_completed([pool.submit(run, case) for case in group]):
                    yield done.result()
        except BaseException:
            bench.stopping.set()
            pool.shutdown(cancel_futures=True)
            raise
    yield from (run(case) for case in rest if case.is_disruptive)


class _Supervisor:
    """After a case that may have harmed the server, it runs the vital cases again to find out."""

    def __init__(self, bench: Bench, vital: Sequence[Case]) -> None:
        self._bench, self._vital = bench, vital
        self._checking = threading.Lock()
        self._wedged: str | None = None

    def run(self, case: Case) -> Result:
        if self._wedged:
            return _blocked(case, self._wedged)
        result = run_case(case, Trial(self._bench))
        if not (result.expected or (case.is_disruptive and result.verdict is Verdict.PASSED)):
            return result
        with self._checking:
            if self._wedged:  # by another case, while this one ran
                return _blocked(case, self._wedged)
            if (check := self._failed_check()) is None:
                return result
            self._wedged = f"The server did not recover from {case.id}. Restart it."
        if result.verdict is Verdict.PASSED or check.reason == GONE:
            verdict = Verdict.FAILED if check.reason == GONE else _unmet(case)
            expected = f"{check.case.id} still passes afterwards"
            actual = check.actual or check.reason
            result = replace(result, verdict=verdict, expected=expected, actual=actual)
        return replace(result, has_wedged=True)

    def _failed_check(self) -> Result | None:
        for case in self._vital:
            if run_case(case, Trial(self._bench)).verdict is not Verdict.PASSED:
                self._bench.stopping.wait(_TIME_TO_RECOVER)
                if (again := run_case(case, Trial(self._bench))).verdict is not Verdict.PASSED:
                    return again
        return None


def _unmet(case: Case) -> Verdict:
    return Verdict.FAILED if case.mark == "O" else Verdict.DIFFERS


def _blocked(case: Case, reason: str) -> Result:
    return Result(case, Verdict.SKIPPED, reason, is_blocked=True)
