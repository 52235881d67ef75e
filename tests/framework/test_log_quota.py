"""What a flood of protocol faults can make of the log."""

import pytest
from twisted.logger import capturedLogs, formatEvent

from gameserver.framework.log_quota import NOTES_IN_ALL, NOTES_PER_ADDRESS, PERIOD
from tests.server.web.test_addresses import HONEST, HOSTILE
from tests.support.accounts import result
from tests.support.daemon import listen
from tests.support.rig import Rig


def break_protocol(rig, host, times=1):
    """Gives the lines that this adds to the log."""
    with capturedLogs() as events:
        for _ in range(times):
            peer = rig.connect("web", None, None, host)
            peer.write(b"nonsense\r\n\r\n")
            assert peer.is_closed
            peer.drop()
    return [*map(formatEvent, events)]


def test_a_flood_of_faults_is_counted_and_hides_no_other_address_and_no_failed_login():
    rig = Rig()
    assert len(break_protocol(rig, HOSTILE, NOTES_PER_ADDRESS + 7)) == NOTES_PER_ADDRESS
    assert len(break_protocol(rig, HONEST)) == 1
    with capturedLogs() as events:
        result(rig.core.accounts.token_holder("made up", HOSTILE))
        rig.wait(PERIOD)
    failed_login, left_out = map(formatEvent, events)
    assert failed_login.startswith("login_failed")
    assert left_out == f"Left out 7 lines about connections, most from {HOSTILE} (7)"
    assert len(break_protocol(rig, HOSTILE)) == 1


@pytest.mark.parametrize("trace", [False, True])
def test_a_local_client_has_only_the_limit_in_all_and_a_traced_listener_none(trace):
    rig = Rig(listen("web", trace=trace))
    for _ in range(NOTES_IN_ALL - 1):
        assert rig.core.note_quota.take("127.0.0.1", is_local=True)
    assert break_protocol(rig, "127.0.0.1")
    assert bool(break_protocol(rig, "127.0.0.1")) == trace
