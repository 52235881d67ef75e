import pytest
from prometheus_client.parser import text_string_to_metric_families

from gameserver.codecs.xmlbot.client import Refused
from gameserver.server.web.admin import read_secret
from tests.support.tables import xml_pair


def metrics(daemon, secret):
    text = daemon.fetch("/metrics", headers={"Authorization": f"Bearer {secret}"})[1].decode()
    families = text_string_to_metric_families(text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_metrics_count_what_happened(start_daemon, stack):
    daemon = start_daemon()
    (first, _), (leaver, _) = xml_pair(stack, daemon), xml_pair(stack, daemon)
    with pytest.raises(Refused):
        first.move([8])
    first.socket.sendall(b"stray")
    assert first.receive().refusal
    leaver.close()
    daemon.match_of(leaver.name)
    seen = metrics(daemon, read_secret(daemon.data))
    assert seen["gameserver_refusals_total", "xmlbot", "xmlbot"] == 2
    assert seen["gameserver_messages_total", "xmlbot", "xmlbot"] == 10
    assert seen["gameserver_connections", "xmlbot", "xmlbot"] in (2, 3)
    assert seen["gameserver_rooms", "paper_soccer"] == 1
    assert seen["gameserver_matches_total", "finished", "paper_soccer"] == 1
    assert seen["gameserver_commit_seconds_count",] >= 4
    assert seen["gameserver_reactor_lag_seconds_count",] >= 1
    public = {"connections", "rooms", "suspended_rooms", "matches_total", "matches_created"}
    assert {key[0].removeprefix("gameserver_") for key in metrics(daemon, "wrong")} == public
