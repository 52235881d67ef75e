"""Runs a kit against mutants, and says which of them get the wrong verdict.

As in any mutation testing, a first run notes what each case reads. A mutant then meets only the
O cases that read its message, until one of them fails. Random sessions are not needed for that.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from gameserver.framework.conformance import Such, matches
from gameserver.framework.conformance.runner import Verdict
from tests.conformance.harness import KITS, PATIENCE, run, story
from tests.conformance.mutants import gomokujson, objectpackets, superlab, xmlbot
from tests.conformance.proxy import drop

FAMILIES = {
    "superlab": superlab,
    "xmlbot": xmlbot,
    "gomokujson": gomokujson,
    "objectpackets": objectpackets,
}
THREADS = 16
SHORT_WAIT = 3
ALSO = "GJ-7.3", "GJ-19.1", "GJ-21.3"
"""These D cases bring messages that no O case can ask for. The invariants judge them there."""


def wrong_verdicts(testbed, protocol, mutants):
    """A forbidden mutant must fail a case, and an allowed one must fail none."""
    kit, allowed = KITS[protocol], FAMILIES[protocol].ALLOWED
    senders = {mutant.sender for mutant in mutants}
    cases = [
        case
        for case in kit.cases
        if case.mark == "O" or case.id in ALSO
        if not (case.rule.needs or case.model) and sender_in(case) in senders
    ]
    kills = Counter()

    def read_by(case):
        messages = []
        result, _ = run(testbed, case.id, drop(Such("none", messages.append)))
        assert result.verdict is Verdict.PASSED, story(result)
        return messages[::-1]

    def readers(mutant):
        """Those first that have failed such a mutant, then those that read its message last."""
        ages = {
            case.id: next((n for n, it in enumerate(seen) if matches(mutant.target, it)), None)
            for case, seen in zip(cases, readings, strict=True)
            if sender_in(case) == mutant.sender
        }
        idents = [ident for ident, age in ages.items() if age is not None]
        return sorted(idents, key=lambda ident: (-kills[mutant.place, ident], ages[ident]))

    def judge(mutant):
        reason = mutant.why_allowed(allowed)
        wait = PATIENCE if reason else SHORT_WAIT
        for ident in readers(mutant):
            result, has_fired = run(testbed, ident, mutant.fault, wait, wait)
            if result.verdict is Verdict.FAILED:
                kills[mutant.place, ident] += 1
                if has_fired and not reason:
                    return None
                return f"{mutant.name} ({reason}) fails {story(result)}"
        return None if reason else f"{mutant.name} survives"

    with ThreadPoolExecutor(THREADS) as pool:
        readings = list(pool.map(read_by, cases))
        return list(filter(None, pool.map(judge, mutants)))


def sender_in(case):
    return "client" if case.tests_client else "server"
