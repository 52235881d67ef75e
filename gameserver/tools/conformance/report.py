"""A run's results as the user has asked for them to be judged."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gameserver.framework.conformance.kit import Case
from gameserver.framework.conformance.runner import Result, Verdict
from gameserver.framework.conformance.transcript import Line
from gameserver.framework.text import printable


@dataclass
class Report:
    title: str
    command: Sequence[str]
    """What repeats the run, short of choosing cases."""
    cases: Sequence[Case]
    strict: bool = False
    known: frozenset[str] = frozenset()
    seconds: float = 0
    _results: dict[str, Result] = field(default_factory=dict)

    def add(self, result: Result) -> Result:
        if self.strict and result.verdict is Verdict.DIFFERS:
            result = replace(result, verdict=Verdict.FAILED)
        if result.verdict is Verdict.FAILED and result.case.id in self.known:
            result = replace(result, verdict=Verdict.KNOWN)
        self._results[result.case.id] = result
        return result

    @property
    def results(self) -> list[Result]:
        return [self._results[case.id] for case in self.cases]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def mended(self) -> list[str]:
        """Known failures that passed."""
        passed = (r.case.id for r in self.results if r.verdict is Verdict.PASSED)
        return [ident for ident in passed if ident in self.known]

    @property
    def unexplained(self) -> list[Result]:
        """Cases whose set-up went wrong, if no failure accounts for that."""
        if self.counts[Verdict.FAILED] or self.counts[Verdict.KNOWN]:
            return []
        return [it for it in self.results if it.verdict is Verdict.SKIPPED and it.expected]

    @property
    def objection(self) -> str | None:
        """Why a run without a failure is no pass."""
        if self.counts[Verdict.SKIPPED] == len(self.cases):
            return "No case could be run."
        if self.strict and self.unexplained:
            return "A set-up went wrong, which --strict does not allow."
        return None

    @property
    def has_passed(self) -> bool:
        return not self.counts[Verdict.FAILED] and not self.objection

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{self.counts[each]} {each}" for each in Verdict if self.counts[each])
        return f"{'PASS' if self.has_passed else 'FAIL'}: {counts}, in {self.seconds:.1f} s"

    def repeat(self, case: Case) -> str:
        return printable(shlex.join([*self.command, "--only", case.id]))

    def facts(self, result: Result) -> dict[str, str]:
        """What there is to say of a result, beside its transcript."""
        rule = result.case.rule
        facts = {
            "rule": f"{rule.id} ({rule.mark}) {rule.summary}",
            "skipped": result.reason,
            "expected": result.expected,
            "got": result.actual,
            "repeat": self.repeat(result.case),
        }
        return {name: text for name, text in facts.items() if text}


def format_transcript(lines: Sequence[Line]) -> list[str]:
    width = max((len(line.peer) for line in lines), default=0)
    return [f"{it.seconds:6.3f} {it.peer:<{width}} {it.direction} {it.text}" for it in lines]
