"""Progress, failures and the list of cases, for a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from gameserver.framework.conformance.kit import Case, Kit
from gameserver.framework.conformance.runner import Result, Verdict
from gameserver.tools.conformance.report import Conclusion, Report, format_transcript

_STYLES = {
    Verdict.PASSED: "green",
    Verdict.FAILED: "bold red",
    Verdict.DIFFERS: "yellow",
    Verdict.SKIPPED: "dim",
    Verdict.KNOWN: "magenta",
    Verdict.ERROR: "bold yellow",
}
_COLOURS = {Conclusion.PASS: "green", Conclusion.FAIL: "red", Conclusion.INCONCLUSIVE: "yellow"}
_LAST_LINES = 12
_WIDTH = 160
_EXPLAINED = 3
_NAMED = 8


def make_console() -> Console:
    """Much of what is printed came from a stranger, so none of it is read as markup."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def follow(console: Console, results: Iterable[Result], total: int, verbose: bool) -> None:
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        for result in bar.track(results, total, description="Testing"):
            if verbose:
                console.print(_headline(result).append(f"  {result.reason}".rstrip(), "dim"))


def conclude(console: Console, report: Report, verbose: bool) -> None:
    failures = report.failures
    if verbose:
        for result in report.results:
            _explain(console, report, result, whole=True)
    else:
        for first, *others in failures[:_EXPLAINED]:
            _explain(console, report, first, whole=False)
            if others:
                console.print(Text.assemble(("  also in  ", "bold"), _ids(others)))
    console.print()
    for same in [] if verbose else failures[_EXPLAINED:] + report.differences:
        console.print(_one_line(same))
    for sentence in report.found:
        console.print(f"Found: {sentence}")
    for note in report.notes:
        console.print(note)
    console.print(f"{report.title}: {report.summary}", style=_COLOURS[report.conclusion])


def list_cases(console: Console, kit: Kit, cases: Sequence[Case], with_all_rules: bool) -> None:
    for rule in kit.rules:
        own = [case for case in cases if case.rule == rule]
        if own or with_all_rules:
            console.print(f"{rule.id} ({rule.mark}) {rule.summary}", style="bold")
            for case in own:
                console.print(f"  {case.id:<9} {case.mark}  {case.title}")
            if rule.needs and with_all_rules:
                console.print(f"  Observable only with -o {rule.needs}", style="dim")
            if rule.unobservable and with_all_rules:
                console.print(f"  Not observable: {rule.unobservable}", style="dim")
    if kit.options.model_fields:
        console.print("\nOptions, as -o NAME=VALUE", style="bold")
    for name, field in kit.options.model_fields.items():
        value = field.default
        default = ",".join(map(str, value)) if isinstance(value, tuple) else value
        console.print(f"  {name}{'' if value is None else f'={default}'}: {field.description}")


def _headline(result: Result) -> Text:
    case = result.case
    verdict = f"{result.verdict:<8}", _STYLES[result.verdict]
    return Text.assemble(verdict, f"{case.id:<9} {case.mark}  {case.title}")


def _ids(results: Sequence[Result]) -> str:
    ids = ", ".join(it.case.id for it in results[:_NAMED])
    return f"{ids} and {len(results) - _NAMED} more" if results[_NAMED:] else ids


def _one_line(results: Sequence[Result]) -> Text:
    """For all the cases in which one rule did not hold."""
    first, *others = results
    verdict = f"{first.verdict:<8}", _STYLES[first.verdict]
    if first.broke == first.case.rule.id:
        text = f"{first.case.id:<9} Not so: {first.case.title}"
    else:
        text = f"{first.broke or '':<9} In {first.case.id}: expected {first.expected}"
    return Text.assemble(verdict, _cut(text), (f" (and {len(others)} more)" * bool(others), "dim"))


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"


def _explain(console: Console, report: Report, result: Result, whole: bool) -> None:
    console.print()
    if whole or result.broke in (None, result.case.rule.id):
        console.print(_headline(result))
    else:
        rule, style = report.blamed(result), _STYLES[result.verdict]
        where = f"{rule.id:<9} {rule.mark}  Seen in case {result.case.id}"
        console.print(Text.assemble((f"{result.verdict:<8}", style), where))
    for name, text in report.facts(result).items():
        console.print(Text.assemble((f"  {name:<9}", "bold"), text))
    lines = format_transcript([it for it in result.transcript if whole or not it.is_aside])
    if not whole and len(lines) > _LAST_LINES:
        lines[:-_LAST_LINES] = [f"({len(lines) - _LAST_LINES} lines before these: see --verbose)"]
    for line in lines:
        console.print(f"    {line if whole else _cut(line)}", style="dim")
