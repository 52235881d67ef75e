"""Every mutant of the original protocols. `make test` runs only a sample."""

import pytest

from tests.conformance.conftest import testbed  # noqa: F401
from tests.conformance.mutants.running import FAMILIES, wrong_verdicts

pytestmark = pytest.mark.timeout(1800)


@pytest.mark.parametrize("sender", ["server", "client"])
@pytest.mark.parametrize("protocol", FAMILIES)
def test_every_mutant_gets_the_right_verdict(testbed, protocol, sender):  # noqa: F811
    mutants = [each for each in FAMILIES[protocol].MUTANTS if each.sender == sender]
    wrong = wrong_verdicts(testbed, protocol, mutants)
    assert not wrong, "\n".join(wrong)
