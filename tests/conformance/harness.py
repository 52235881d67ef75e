"""Runs one case against our daemon or our client, through a proxy if there is a fault."""

import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from gameserver.codecs.objectpackets.codec import encode
from gameserver.framework.conformance.runner import run_case
from gameserver.framework.conformance.subjects import Client, Server
from gameserver.framework.conformance.trial import Bench, Trial
from gameserver.tools.cli.errors import CONNECTION_FAULTS
from gameserver.tools.conformance.kits import load_kit
from gameserver.tools.conformance.report import format_transcript
from tests.conformance import bots
from tests.conformance.proxy import Proxy

PROTOCOLS = ("superlab", "xmlbot", "gomokujson", "objectpackets", "native")
KITS = {name: load_kit(name) for name in PROTOCOLS}
CASES = {case.id: (name, case) for name, kit in KITS.items() for case in kit.cases}

PATIENCE = 30


class ProxiedTrial(Trial):
    """Its outcome does not depend on how busy the machine is.

    It is patient until the fault has come into play. Only then do the shorter waits apply, so
    that a missing message costs little. No pause or wait ends while the proxy has work left.
    """

    def __init__(self, bench, proxies, step_wait, set_up_wait, is_watched):
        super().__init__(bench)
        self._is_watched = is_watched
        self._proxies, self._step_wait, self._set_up_wait = proxies, step_wait, set_up_wait

    def countdown(self, seconds=None, since=0):
        began = max(time.monotonic(), since)
        wait = self._set_up_wait if self._set_ups else self._step_wait
        patient = super().countdown(seconds, since)

        def left():
            is_hurried = seconds is None and any(each.has_fired for each in self._proxies)
            remaining = began + wait - time.monotonic() if is_hurried else patient()
            if remaining <= 0:
                self._settle()
            return remaining

        return left

    def watch(self, kind, tell):
        if self._is_watched:
            super().watch(kind, tell)

    def sleep(self, seconds):
        super().sleep(seconds)
        if seconds:
            self._settle()

    def _settle(self):
        for proxy in self._proxies:
            proxy.settle()


def run(testbed, ident, fault=None, step_wait=PATIENCE, set_up_wait=PATIENCE, invariants=True):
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

        def ending():
            if bot.is_alive():
                return None
            for proxy in proxies:
                proxy.settle()
            return "it has ended"

        with ExitStack() as stack:
            bot = threading.Thread(target=play, args=[through_proxy(address, stack)], daemon=True)
            bot.start()
            yield ending

    with ExitStack() as stack:
        if case.tests_client:
            bench = Bench(Client(launch), kit.options(), PATIENCE)
        else:
            address, options, lobby = stack.enter_context(testbed.prepare(case))
            server = Server(through_proxy(address, stack))
            bench = Bench(server, kit.options(**options), PATIENCE, True, lobby)
        result = run_case(case, ProxiedTrial(bench, proxies, step_wait, set_up_wait, invariants))
        return result, any(each.has_fired for each in proxies)


def story(result):
    head = f"{result.verdict} {result.reason}\nexpected {result.expected}\ngot {result.actual}"
    title = f"{result.case.id} {result.case.title}"
    return "\n".join([title, head, *format_transcript(result.transcript)[-40:]])
