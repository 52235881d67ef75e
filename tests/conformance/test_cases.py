"""Every case passes against our daemon or our client, and fails against one broken in its way.

Cases mostly wait, so one fixture runs all the selected ones at once, and each test takes a result.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib import import_module

import pytest

from gameserver.codecs.objectpackets.codec import encode
from gameserver.framework.conformance.runner import CRASHED, Verdict, run_case
from gameserver.framework.conformance.subjects import Client, Server
from gameserver.framework.conformance.trial import Bench
from gameserver.tools.cli.errors import CONNECTION_FAULTS
from gameserver.tools.conformance.kits import load_kit
from gameserver.tools.conformance.report import format_transcript
from tests.conformance import bots
from tests.conformance.arena import Arena
from tests.conformance.proxy import Proxy

pytestmark = pytest.mark.timeout(600)

PROTOCOLS = ("superlab", "xmlbot", "gomokujson", "objectpackets", "native")
KITS = {name: load_kit(name) for name in PROTOCOLS}
CASES = {case.id: (name, case) for name, kit in KITS.items() for case in kit.cases}
PROOFS = {
    ident: fault
    for name in PROTOCOLS
    for ident, fault in import_module(f"tests.conformance.proofs.{name}").PROOFS.items()
}

PATIENCE = 30
THREADS = 20
LONGEST = ("GJ-28.6", "NP-13.5", "SL-17.5", "XB-18.5", "GJ-6.5", "OP-7.13", "NP-3.3", "NP-15.8")


def run(arena, ident, fault, timeout):
    """The result, and whether the fault came into play."""
    protocol, case = CASES[ident]
    kit, proxies = KITS[protocol], []

    def through_proxy(address, stack):
        if fault is None:
            return address
        wire = kit.wire
        if protocol == "objectpackets" and not case.tests_client:
            wire = replace(wire, encoder=lambda _: encode)  # which leaves the handles as they were
        proxies.append(stack.enter_context(Proxy(address, wire, fault, not case.tests_client)))
        return proxies[0].address

    @contextmanager
    def launch(address, transcript):
        def play(address):
            with suppress(*CONNECTION_FAULTS):
                getattr(bots, protocol)(address)

        with ExitStack() as stack:
            bot = threading.Thread(target=play, args=[through_proxy(address, stack)], daemon=True)
            bot.start()
            yield lambda: None

    with ExitStack() as stack:
        if case.tests_client:
            bench = Bench(Client(launch), kit.options(), timeout)
        else:
            address, options, lobby = stack.enter_context(arena.prepare(case))
            server = Server(through_proxy(address, stack))
            bench = Bench(server, kit.options(**options), timeout, True, lobby)
        return run_case(case, bench), any(each.has_fired for each in proxies)


def is_proof(result, has_fired):
    due = Verdict.FAILED if result.case.mark == "O" else Verdict.DIFFERS
    return has_fired and result.verdict is due and result.expected != CRASHED


def prove(arena, ident):
    """A missing message costs a whole timeout, so it is shorter here."""
    return run(arena, ident, PROOFS[ident], 4)


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    items = [item for item in request.session.items if "outcomes" in item.fixturenames]
    items.sort(key=lambda item: item.callspec.params["ident"] not in LONGEST)
    arena = Arena(tmp_path_factory.mktemp("conformance"))
    with arena.daemon, ExitStack() as stack:
        pools = {name: stack.enter_context(ThreadPoolExecutor(THREADS)) for name in PROTOCOLS}
        futures = {}
        for item in items:
            ident = item.callspec.params["ident"]
            job = (
                (prove, arena, ident)
                if "fails" in item.name
                else (run, arena, ident, None, PATIENCE)
            )
            futures[item.name] = pools[CASES[ident][0]].submit(*job)
        yield futures
        stack.close()
        assert "Traceback" not in arena.daemon.log


def story(result):
    head = f"{result.verdict} {result.reason}\nexpected {result.expected}\ngot {result.actual}"
    return "\n".join([result.case.title, head, *format_transcript(result.transcript)[-40:]])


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
