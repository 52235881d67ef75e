"""A run's results as the user has asked for them to be judged."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from gameserver.framework.conformance.kit import Case, Rule
from gameserver.framework.conformance.runner import Result, Verdict
from gameserver.framework.conformance.transcript import Line
from gameserver.framework.conformance.trial import Options
from gameserver.framework.text import printable
from gameserver.framework.values import frozen


class Conclusion(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    INCONCLUSIVE = "INCONCLUSIVE"


class Status(StrEnum):
    """What a run has shown of an O rule."""

    HELD = "held"
    BROKEN = "broken"
    KNOWN = "known to fail"
    UNTESTED = "untested"
    UNOBSERVABLE = "not observable"


@frozen
class Finding:
    rule: Rule
    status: Status
    why: str = ""
    """Why some or all of the rule was not seen."""


@dataclass
class Report:
    title: str
    command: Sequence[str]
    """What repeats the run, short of choosing cases."""
    rules: Sequence[Rule]
    """Those that must be seen to hold."""
    cases: Sequence[Case]
    options: Options
    strict: bool = False
    known: frozenset[str] = frozenset()
    seconds: float = 0
    advice: str | None = None
    _results: dict[str, Result] = field(default_factory=dict)

    def add(self, result: Result) -> Result:
        if self.strict and result.expected:
            result = replace(result, verdict=Verdict.FAILED, is_blocked=False)
        if result.case.id in self.known and (result.verdict is Verdict.FAILED or result.is_blocked):
            result = replace(result, verdict=Verdict.KNOWN, is_blocked=False)
        self._results[result.case.id] = result
        return result

    @property
    def results(self) -> list[Result]:
        return [self._results[case.id] for case in self.cases]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def findings(self) -> list[Finding]:
        return list(map(self._judge, self.rules))

    @property
    def gaps(self) -> dict[str, str]:
        """What keeps a run without a failure from being a pass: ids, each with the reason."""
        gaps = {it.rule.id: it.why for it in self.findings if it.status is Status.UNTESTED}
        has_run_none = self.counts[Verdict.SKIPPED] == len(self.cases)
        for result in self.results:
            is_gap = has_run_none or (self.strict and result.is_blocked)
            if is_gap and result.case.rule.id not in gaps:
                gaps[result.case.id] = _why_skipped(result)
        return gaps

    @property
    def conclusion(self) -> Conclusion:
        if self.counts[Verdict.FAILED]:
            return Conclusion.FAIL
        return Conclusion.INCONCLUSIVE if self.gaps else Conclusion.PASS

    @property
    def summary(self) -> str:
        cases = ", ".join(f"{self.counts[each]} {each}" for each in Verdict if self.counts[each])
        statuses = Counter(finding.status for finding in self.findings)
        rules = ", ".join(f"{statuses[each]} {each}" for each in Status if statuses[each])
        summary = f"{self.conclusion}: {cases}, in {self.seconds:.1f} s."
        return f"{summary} O rules: {rules}." if rules else summary

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the summary. Rules with one reason share a line."""
        gaps, findings = self.gaps, self.findings
        lines: dict[tuple[str, str], list[str]] = {}
        for it in findings:
            if it.status is Status.BROKEN or (it.why and it.rule.id not in gaps):
                heading = "held in part" if it.status is Status.HELD else it.status
                lines.setdefault((heading, it.why), []).append(it.rule.id)
        for ident, why in gaps.items():
            lines.setdefault((Status.UNTESTED, why), []).append(ident)
        notes = [
            f"{heading.capitalize()}: {', '.join(ids)}. {why}".rstrip()
            for (heading, why), ids in lines.items()
        ]
        notes += [
            f"The server did not recover from {it.case.id}. Restart it before the next run."
            for it in self.results
            if it.has_wedged
        ]
        passed = (it.case.id for it in self.results if it.verdict is Verdict.PASSED)
        if mended := [ident for ident in passed if ident in self.known]:
            notes.append(f"These known failures now pass: {', '.join(mended)}")
        return [*notes, self.advice] if self.advice else notes

    def repeat(self, case: Case) -> str:
        return printable(shlex.join([*self.command, "--only", case.id]))

    def facts(self, result: Result) -> dict[str, str]:
        """What there is to say of a result, beside its transcript."""
        rule = result.case.rule
        facts = {
            "rule": f"{rule.id} ({rule.mark}) {rule.summary}",
            "note": result.reason,
            "expected": result.expected,
            "got": result.actual,
            "repeat": self.repeat(result.case),
        }
        return {name: text for name, text in facts.items() if text}

    def _judge(self, rule: Rule) -> Finding:
        results = [it for it in self.results if it.case.rule == rule and it.case.mark == "O"]
        verdicts = {it.verdict for it in results}
        skipped = [it for it in results if it.verdict is Verdict.SKIPPED]
        if Verdict.FAILED in verdicts:
            return Finding(rule, Status.BROKEN)
        if rule.needs and getattr(self.options, rule.needs) is None and skipped == results:
            return Finding(rule, Status.UNOBSERVABLE, self.options.asking_for(rule.needs))
        if blocked := [it for it in skipped if it.is_blocked]:
            return Finding(rule, Status.UNTESTED, _why_skipped(blocked[0]))
        if Verdict.KNOWN in verdicts:
            return Finding(rule, Status.KNOWN)
        if Verdict.PASSED in verdicts:
            return Finding(rule, Status.HELD, skipped[0].reason if skipped else "")
        if skipped:
            return Finding(rule, Status.UNTESTED, skipped[0].reason)
        if rule.unobservable:
            return Finding(rule, Status.UNOBSERVABLE, rule.unobservable)
        return Finding(rule, Status.UNTESTED, "The kit has no case for it.")


def _why_skipped(result: Result) -> str:
    if not result.expected:
        return result.reason
    return f"A set-up relies on a D or X rule, and expected this: {result.expected}."


def format_transcript(lines: Sequence[Line]) -> list[str]:
    width = max((len(line.peer) for line in lines), default=0)
    return [f"{it.seconds:6.3f} {it.peer:<{width}} {it.direction} {it.text}" for it in lines]
