"""Every case passes against our daemon or our client, and fails against one broken in its way.

Cases mostly wait, so one fixture runs all the selected ones at once, and each test takes a result.
A broken side meets its case without the invariants, so that the case itself must notice.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib import import_module

import pytest

from gameserver.framework.conformance.runner import IN_SET_UP, Verdict
from tests.conformance.harness import CASES, PROTOCOLS, run, story

pytestmark = pytest.mark.timeout(600)

PROOFS = {
    ident: fault
    for name in PROTOCOLS
    for ident, fault in import_module(f"tests.conformance.proofs.{name}").PROOFS.items()
}

THREADS = 20
LONGEST = ("GJ-28.6", "NP-13.5", "SL-17.5", "XB-18.5", "GJ-6.5", "OP-7.13", "NP-3.3", "NP-15.8")


def is_proof(result, has_fired):
    due = Verdict.FAILED if result.case.mark == "O" else Verdict.DIFFERS
    return has_fired and result.verdict is due and result.reason != IN_SET_UP


@pytest.fixture(scope="module")
def outcomes(request, testbed):
    items = [item for item in request.session.items if "outcomes" in item.fixturenames]
    items.sort(key=lambda item: item.callspec.params["ident"] not in LONGEST)
    with ExitStack() as stack:
        pools = {name: stack.enter_context(ThreadPoolExecutor(THREADS)) for name in PROTOCOLS}
        futures = {}
        for item in items:
            ident = item.callspec.params["ident"]
            fault = PROOFS[ident] if "fails" in item.name else None
            futures[item.name] = pools[CASES[ident][0]].submit(
                run, testbed, ident, fault, 1, invariants=fault is None
            )
        yield futures


@pytest.mark.parametrize("ident", CASES)
def test_our_side_passes(ident, outcomes, request):
    result, _ = outcomes[request.node.name].result()
    if result.verdict is not Verdict.PASSED:
        pytest.fail(story(result), pytrace=False)


@pytest.mark.parametrize("ident", PROOFS)
def test_a_broken_side_fails(ident, outcomes, request):
    result, has_fired = outcomes[request.node.name].result()
    if not is_proof(result, has_fired):
        pytest.fail(f"The fault came into play: {has_fired}\n{story(result)}", pytrace=False)


def test_every_case_has_a_proof():
    assert sorted(CASES.keys() ^ PROOFS.keys()) == []
