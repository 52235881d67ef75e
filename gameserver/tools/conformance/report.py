"""A run's results as the user has asked for them to be judged."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from gameserver.framework.conformance.kit import Case, Kit, Rule
from gameserver.framework.conformance.runner import Result, Verdict
from gameserver.framework.conformance.sessions import write_steps
from gameserver.framework.conformance.transcript import Line
from gameserver.framework.conformance.trial import Options
from gameserver.framework.text import printable
from gameserver.framework.values import frozen

_MEND_FIRST = "Mend the failures first."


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
    kit: Kit
    cases: Sequence[Case]
    """Those that the user chose. One that ran only to find something out counts if it fails."""
    is_whole: bool
    """Whether every O rule must be seen to hold, or only those of the chosen cases."""
    options: Options
    strict: bool = False
    known: frozenset[str] = frozenset()
    seconds: float = 0
    advice: str | None = None
    found: Sequence[str] = ()
    """The server's own choices, as the kit has found them out."""
    _results: dict[str, Result] = field(default_factory=dict)

    def add(self, result: Result) -> Result:
        if self.strict and result.expected:
            is_choice = result.verdict is not Verdict.FAILED
            result = replace(result, verdict=Verdict.FAILED, is_blocked=False, is_choice=is_choice)
        if result.case.id in self.known and (result.verdict is Verdict.FAILED or result.is_blocked):
            result = replace(result, verdict=Verdict.KNOWN, is_blocked=False)
        self._results[result.case.id] = result
        return result

    @property
    def results(self) -> list[Result]:
        chosen = {case.id: self._results[case.id] for case in self.cases}
        others = (it for ident, it in self._results.items() if ident not in chosen)
        return [it for it in others if it.verdict is Verdict.FAILED] + list(chosen.values())

    @property
    def failures(self) -> list[list[Result]]:
        """Those of each broken rule together, and the likeliest cause of the rest first.

        That is an O rule that broke early in a case of its own. What names no rule comes after.
        """
        failed = [it for it in self.results if it.verdict is Verdict.FAILED]
        failed.sort(key=_distance_from_cause)
        return _grouped(failed, lambda it: it.broke)

    @property
    def differences(self) -> list[list[Result]]:
        """Those of each rule together."""
        differing = (it for it in self.results if it.verdict is Verdict.DIFFERS)
        return _grouped(differing, lambda it: it.broke)

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def findings(self) -> list[Finding]:
        results = self.results
        tested = {case.rule.id for case in self.cases if case.mark == "O"}
        blamed = {it.broke for it in results if it.verdict is Verdict.FAILED and not it.is_choice}
        return [
            Finding(rule, Status.BROKEN) if rule.id in blamed else self._judge(rule, results)
            for rule in self.kit.rules
            if rule.id in tested | blamed or (self.is_whole and rule.mark == "O")
        ]

    @property
    def gaps(self) -> dict[str, str]:
        """What keeps a run without a failure from being a pass: ids, each with the reason."""
        gaps = {it.rule.id: it.why for it in self.findings if it.status is Status.UNTESTED}
        has_run_none = self.counts.keys() <= {Verdict.SKIPPED, Verdict.ERROR}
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
        for it in sorted(findings, key=lambda it: it.status is not Status.BROKEN):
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
        errors = (it for it in self.results if it.verdict is Verdict.ERROR)
        notes += [
            f"Not judged: {', '.join(it.case.id for it in same)}. {same[0].reason}"
            for same in _grouped(errors, lambda it: it.reason)
        ]
        passed = (it.case.id for it in self.results if it.verdict is Verdict.PASSED)
        if mended := [ident for ident in passed if ident in self.known]:
            notes.append(f"These known failures now pass: {', '.join(mended)}")
        return [*notes, self.advice] if self.advice else notes

    def repeat(self, result: Result) -> str:
        steps = [] if result.steps is None else ["--steps", write_steps(result.steps)]
        return printable(shlex.join([*self.command, "--only", result.case.id, *steps]))

    def blamed(self, result: Result) -> Rule:
        """The rule that did not hold, or else the case's own."""
        return next((it for it in self.kit.rules if it.id == result.broke), result.case.rule)

    def facts(self, result: Result) -> dict[str, str]:
        """What there is to say of a result, beside its transcript."""
        rule, is_blameless = self.blamed(result), result.expected and not result.broke
        facts = {
            "rule": "" if is_blameless else f"{rule.id} ({rule.mark}) {rule.summary}",
            "note": result.reason,
            "expected": result.expected,
            "got": result.actual,
            "repeat": self.repeat(result),
        }
        return {name: text for name, text in facts.items() if text}

    def _judge(self, rule: Rule, every: Sequence[Result]) -> Finding:
        results = [it for it in every if it.case.rule == rule and it.case.mark == "O"]
        verdicts = {it.verdict for it in results}
        skipped = [it for it in results if it.verdict is Verdict.SKIPPED]
        if Verdict.FAILED in verdicts:
            return Finding(rule, Status.UNTESTED, _MEND_FIRST)
        if rule.needs and getattr(self.options, rule.needs) is None and skipped == results:
            return Finding(rule, Status.UNOBSERVABLE, self.options.asking_for(rule.needs))
        if blocked := [it for it in results if it.is_blocked]:
            return Finding(rule, Status.UNTESTED, _why_skipped(blocked[0]))
        if Verdict.KNOWN in verdicts:
            return Finding(rule, Status.KNOWN)
        if Verdict.PASSED in verdicts:
            return Finding(rule, Status.HELD, skipped[0].reason if skipped else "")
        if rule.unobservable:
            return Finding(rule, Status.UNOBSERVABLE, rule.unobservable)
        why = skipped[0].reason if skipped else "The kit has no case for it."
        return Finding(rule, Status.UNTESTED, why)


def _grouped(results: Iterable[Result], key: Callable[[Result], object]) -> list[list[Result]]:
    groups: dict[object, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return list(groups.values())


def _distance_from_cause(result: Result) -> tuple[bool, bool, bool, int]:
    length = sum(not line.is_aside for line in result.transcript)
    return result.is_choice, not result.broke, result.case.rule.id != result.broke, length


def _why_skipped(result: Result) -> str:
    if not result.expected:
        return result.reason
    return f"A set-up relies on a D or X rule, and expected this: {result.expected}."


def format_transcript(lines: Sequence[Line]) -> list[str]:
    width = max((len(line.peer) for line in lines), default=0)
    return [f"{it.seconds:6.3f} {it.peer:<{width}} {it.direction} {it.text}" for it in lines]
