"""A seeded sample of the mutants. `make soak` runs them all."""

import re
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from tests.conformance.mutants.running import FAMILIES, wrong_verdicts
from tests.support.needs import ROOT

SAMPLE = 8


def forbidden(protocol):
    family = FAMILIES[protocol]
    return [each for each in family.MUTANTS if not each.why_allowed(family.ALLOWED)]


@pytest.mark.timeout(600)
def test_a_sample_of_forbidden_mutants_fail(testbed):
    def wrong_for(protocol):
        return wrong_verdicts(testbed, protocol, Random(14).sample(forbidden(protocol), SAMPLE))

    with ThreadPoolExecutor(len(FAMILIES)) as pool:
        wrong = [each for found in pool.map(wrong_for, FAMILIES) for each in found]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("protocol", FAMILIES)
def test_every_name_that_is_allowed_is_a_mutants(protocol):
    family = FAMILIES[protocol]
    for reason, names in family.ALLOWED.items():
        for name in names:
            assert any(each.why_allowed({reason: [name]}) for each in family.MUTANTS), name


@pytest.mark.parametrize("protocol", FAMILIES)
def test_the_docs_give_the_counts(protocol):
    counts = []
    for sender in ("server", "client"):
        total, bad = (
            sum(each.sender == sender for each in mutants)
            for mutants in (FAMILIES[protocol].MUTANTS, forbidden(protocol))
        )
        counts += bad, total - bad
    page = (ROOT / "docs" / "conformance.md").read_text().partition("### Mutants")[2]
    assert re.search(rf"^\| `{protocol}` .*", page, re.M)[0] == (
        f"| `{protocol}` | {' | '.join(map(str, counts))} |"
    )
