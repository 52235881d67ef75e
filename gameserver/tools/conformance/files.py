"""A report as JUnit XML, and as one self-contained page."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from lxml import etree

from gameserver.framework.conformance.runner import Verdict
from gameserver.tools.conformance.report import Report, format_transcript


def junit(report: Report) -> bytes:
    """What differs or is known to fail counts as skipped, and an untested rule as an error."""
    counts, gaps = report.counts, report.gaps
    root = etree.Element("testsuites")
    suite = etree.SubElement(
        root,
        "testsuite",
        name=report.title,
        tests=str(counts.total() + len(gaps)),
        failures=str(counts[Verdict.FAILED]),
        errors=str(len(gaps)),
        skipped=str(counts.total() - counts[Verdict.FAILED] - counts[Verdict.PASSED]),
        time=f"{report.seconds:.3f}",
    )
    properties = etree.SubElement(suite, "properties")
    statuses = {finding.rule.id: finding.status for finding in report.findings}
    for key, value in {"verdict": report.conclusion, **statuses}.items():
        etree.SubElement(properties, "property", name=key, value=value)
    for ident, why in gaps.items():
        element = etree.SubElement(suite, "testcase", classname=ident, name=f"{ident} is tested")
        etree.SubElement(element, "error", message=f"untested: {why}")
    for result in report.results:
        case = result.case
        name, time = f"{case.id} {case.title}", f"{result.seconds:.3f}"
        element = etree.SubElement(suite, "testcase", classname=case.rule.id, name=name, time=time)
        if result.verdict is not Verdict.PASSED:
            mismatch = result.expected and f"expected {result.expected}, got {result.actual}"
            why = f"{result.reason} {mismatch}".strip()
            tag = "failure" if result.verdict is Verdict.FAILED else "skipped"
            detail = etree.SubElement(element, tag, message=f"{result.verdict}: {why}")
            facts = [f"{name}: {text}" for name, text in report.facts(result).items()]
            detail.text = "\n".join(facts + format_transcript(result.transcript))
    etree.SubElement(suite, "system-out").text = "\n".join(
        [*report.found, *report.notes, report.summary]
    )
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
