"""Runs cases, side by side, and gives each a verdict."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from enum import StrEnum
from typing import Any

from gameserver.framework.conformance.kit import Case
from gameserver.framework.conformance.patterns import Mismatch
from gameserver.framework.conformance.subjects import Gone, Unreachable
from gameserver.framework.conformance.transcript import REMARK, Line
from gameserver.framework.conformance.trial import Bench, Blocked, Skip, Trial
from gameserver.framework.values import frozen

CRASHED = "answers that the case can make sense of"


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
    """Why it was skipped."""
    expected: str = ""
    actual: str = ""
    transcript: Sequence[Line] = ()
    seconds: float = 0


def run_case(case: Case, bench: Bench) -> Result:
    """Raises only `Unreachable`."""
    trial: Trial[Any] = Trial(bench)
    verdict, reason, mismatch = Verdict.PASSED, "", Mismatch("", "")
    try:
        case.script(trial)
    except Unreachable:
        raise
    except Skip as skip:
        verdict, reason = Verdict.SKIPPED, str(skip)
    except Blocked as blocked:
        verdict, reason, mismatch = Verdict.SKIPPED, "Its set-up went wrong.", blocked.mismatch
    except Mismatch as raised:
        verdict, mismatch = Verdict.FAILED if case.mark == "O" else Verdict.DIFFERS, raised
    except Exception as error:
        verdict, mismatch = Verdict.FAILED, Mismatch(CRASHED, f"{type(error).__name__}: {error}")
    finally:
        trial.transcript.add("", REMARK, "the case is over")
        trial.end()
    if isinstance(mismatch, Gone):
        verdict, reason = Verdict.FAILED, ""
    texts = map(trial.transcript.clean, (reason, mismatch.expected, mismatch.actual))
    reason, expected, actual = texts
    return Result(case, verdict, reason, expected, actual, trial.transcript.lines(), trial.seconds)


def run_cases(cases: Sequence[Case], bench: Bench, jobs: int) -> Generator[Result, None, None]:
    """Yields results as they come. Vital cases go first, so a dead end is soon known for one."""
    waiting = sorted(cases, key=lambda case: not case.is_vital)
    while waiting and waiting[0].is_vital:
        yield (result := run_case(waiting.pop(0), bench))
        if result.verdict is not Verdict.PASSED:
            reason = f"It builds on {result.case.id}, which did not pass."
            yield from (Result(case, Verdict.SKIPPED, reason) for case in waiting)
            return
    with ThreadPoolExecutor(jobs) as pool:
        try:
            for done in as_completed([pool.submit(run_case, case, bench) for case in waiting]):
                yield done.result()
        except BaseException:
            bench.stopping.set()
            pool.shutdown(cancel_futures=True)
            raise
