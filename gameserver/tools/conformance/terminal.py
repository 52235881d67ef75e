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
}
_COLOURS = {Conclusion.PASS: "green", Conclusion.FAIL: "red", Conclusion.INCONCLUSIVE: "yellow"}
_LAST_LINES = 25


def make_console() -> Console:
    """Much of what is printed came from a stranger, so none of it is read as markup."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def follow(console: Console, results: Iterable[Result], total: int) -> None:
    columns = *Progress.get_default_columns()[:2], MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        for result in bar.track(results, total, description="Testing"):
            console.print(_headline(result).append(f"  {result.reason}".rstrip(), "dim"))


def conclude(console: Console, report: Report, verbose: bool) -> None:
    for result in report.results:
        if verbose or (result.expected and result.verdict is not Verdict.KNOWN):
            _explain(console, report, result, verbose)
    console.print()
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


def _explain(console: Console, report: Report, result: Result, whole: bool) -> None:
    console.print()
    console.print(_headline(result))
    for name, text in report.facts(result).items():
        console.print(Text.assemble((f"  {name:<9}", "bold"), text))
    lines = format_transcript(result.transcript)
    if not whole and len(lines) > _LAST_LINES:
        lines[:-_LAST_LINES] = [f"({len(lines) - _LAST_LINES} lines before these: see --verbose)"]
    for line in lines:
        console.print(f"    {line}", style="dim")
