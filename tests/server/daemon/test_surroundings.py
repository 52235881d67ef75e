"""A daemon behind the PROXY protocol, and on a machine whose date is set."""

import signal
import socket
import sys
import time
from datetime import datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection

import pytest
from twisted.internet.selectreactor import SelectReactor
from twisted.internet.testing import MemoryReactor

from gameserver.framework.config import make_plan
from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.listener import Listener
from gameserver.framework.wire.network import Factory
from gameserver.server.daemon.ports import listen as open_port
from tests.support.daemon import eventually, listen
from tests.support.hostile_wire import dial, get
from tests.support.matches import finished_gomoku

STEPPING_TWISTD = f"""#!{sys.executable}
import os, signal, time
real, steps, offset = time.time, [7200, -3600], [0]
time.time = lambda: real() + offset[0]
def step(*_):
    offset[0] = steps.pop()
    os.write(1, b"Stepped by %d." % offset[0])
signal.signal(signal.SIGUSR2, step)
from twisted.scripts.twistd import run
run()
"""


def test_a_step_of_the_date_moves_dates_and_no_timer(start_daemon, tmp_path, stack):
    (twistd := tmp_path / "twistd").write_text(STEPPING_TWISTD)
    twistd.chmod(0o700)
    daemon = start_daemon("[limits]\ngreeting_time = 1\n" + listen("web"), twistd=twistd)

    def date():
        client = HTTPConnection(*daemon["web"], timeout=20)
        stack.callback(client.close)
        client.request("GET", "/healthz")
        return parsedate_to_datetime(client.getresponse().headers["Date"]).timestamp()

    start = time.time()
    for offset in -3600, 7200:
        began = time.monotonic()
        silent = stack.enter_context(socket.create_connection(daemon["web"], timeout=20))
        daemon.fetch("/healthz")  # by which time the silent one has its deadline
        daemon.process.send_signal(signal.SIGUSR2)
        eventually(lambda offset=offset: f"Stepped by {offset}." in daemon.log)
        assert silent.recv(1) == b""
        assert time.monotonic() - began >= 1
        assert abs(date() - start - offset) < 100
    finished_gomoku(stack, daemon, "Ada", "Bob")
    (match,) = daemon.get("/api/matches")["matches"]
    for key in "started_at", "ended_at":
        assert abs(datetime.fromisoformat(match[key]).timestamp() - start - 7200) < 100


def test_limits_count_the_client_that_a_proxy_header_names(start_daemon, stack):
    limits = "[limits]\nconnections_per_address = 1\n"
    daemon = start_daemon(limits + listen("web", "haproxy:tcp:0:interface=127.0.0.1"))

    def status(client, proxy="127.0.0.1"):
        sock = stack.enter_context(dial(daemon["web"], proxy))
        header = f"PROXY TCP4 {client} 127.0.0.1 1 2\r\n" if client else ""
        sock.sendall(header.encode() + get("/healthz"))
        return sock.recv(12)[9:]

    assert [status(f"192.0.2.{number}") for number in (1, 2, 1)] == [b"200", b"200", b""]
    assert [status(None), status("192.0.2.3", proxy="127.0.0.2")] == [b"", b""]
    eventually(lambda: "add its address to trusted_proxies" in daemon.log)


def opened(tmp_path, endpoint):
    (config := tmp_path / "gameserver.toml").write_text(listen("web", endpoint))
    open_port(
        reactor := MemoryReactor(), Factory(Listener(make_plan(config).listeners[0])), tmp_path
    )
    return reactor.tcpServers


@pytest.mark.parametrize("endpoint", ["haproxy:tcp:0", "tls:.:0"])
def test_every_kind_of_port_has_room_for_a_class_that_connects_at_once(tmp_path, endpoint):
    ((_, _, backlog, _),) = opened(tmp_path, endpoint)
    assert backlog == socket.SOMAXCONN


def test_a_crowd_is_accepted_a_few_in_each_turn(tmp_path, stack):
    (config := tmp_path / "gameserver.toml").write_text(listen("web"))
    factory, accepted = Factory(Listener(make_plan(config).listeners[0])), []
    factory.buildProtocol = accepted.append
    port = open_port(SelectReactor(), factory, tmp_path)
    stack.callback(port.socket.close)
    for _ in range(70):
        stack.enter_context(dial(port.socket.getsockname(), "127.0.0.1"))
    for total in 20, 40, 60, 70:
        port.doRead()
        assert len(accepted) == total


def test_a_proxy_header_inside_tls_is_refused(tmp_path):
    with pytest.raises(ConfigError, match="let the proxy do the TLS"):
        opened(tmp_path, "haproxy:tls:.:0")
