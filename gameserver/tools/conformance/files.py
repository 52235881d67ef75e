"""A report as JUnit XML, and as one self-contained page."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from lxml import etree

from gameserver.framework.conformance.runner import Verdict
from gameserver.tools.conformance.report import Report, format_transcript


def junit(report: Report) -> bytes:
    """JUnit has no word for what differs or is known to fail, so those count as skipped."""
    counts = report.counts
    root = etree.Element("testsuites")
    suite = etree.SubElement(
        root,
        "testsuite",
        name=report.title,
        tests=str(counts.total()),
        failures=str(counts[Verdict.FAILED]),
        errors="0",
        skipped=str(counts.total() - counts[Verdict.FAILED] - counts[Verdict.PASSED]),
        time=f"{report.seconds:.3f}",
    )
    for result in report.results:
        case = result.case
        name, time = f"{case.id} {case.title}", f"{result.seconds:.3f}"
        element = etree.SubElement(suite, "testcase", classname=case.rule.id, name=name, time=time)
        if result.verdict is not Verdict.PASSED:
            why = result.reason or f"expected {result.expected}, got {result.actual}"
            tag = "failure" if result.verdict is Verdict.FAILED else "skipped"
            detail = etree.SubElement(element, tag, message=f"{result.verdict}: {why}")
            facts = [f"{name}: {text}" for name, text in report.facts(result).items()]
            detail.text = "\n".join(facts + format_transcript(result.transcript))
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def html(report: Report) -> bytes:
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("report.html").render(report=report, verdicts=Verdict).encode()
