"""Who the client is behind a proxy, and which sites and names may reach a listener."""

import re
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from twisted.logger import capturedLogs, formatEvent

from gameserver.framework.wire.codec import ProtocolError
from gameserver.framework.wire.proxy_header import HeaderDecoder
from tests.support.daemon import listen
from tests.support.rig import Rig
from tests.support.streams import bytewise
from tests.support.websocket import handshake

PROXY, CLIENT = "10.0.0.1", "192.0.2.7"
BINARY = b"\r\n\r\n\0\r\nQUIT\n"


def web(limits="", **keys):
    return Rig(f"[limits]\n{limits}\n" + listen("web", **keys))


def ask(rig, line="GET /ws", peer="127.0.0.1", **headers):
    """The status, the whole response, and the peer, which may be one from before."""
    given = {"host": "localhost"} | {name.replace("_", "-"): v for name, v in headers.items()}
    rest = handshake().partition(b"localhost\r\n")[2] if line == "GET /ws" else b"\r\n"
    head = f"{line} HTTP/1.1\r\n" + "".join(f"{name}: {v}\r\n" for name, v in given.items())
    peer = rig.connect("web", None, None, peer) if isinstance(peer, str) else peer
    peer.transport.clear()
    peer.write(head.encode() + rest)
    response = peer.transport.value().decode("latin-1")
    return int(response[9:12]), response, peer


@pytest.mark.parametrize(
    ("peer", "hops", "source"),
    [
        (PROXY, CLIENT, CLIENT),
        (PROXY, f"127.0.0.1, {CLIENT}, 10.2.2.2", CLIENT),
        (f"::ffff:{PROXY}", f"{CLIENT}:4711", CLIENT),
        (PROXY, "[2001:db8:1:2:3::4]:4711", "2001:db8:1:2::/64"),
        (PROXY, f"{CLIENT}, unknown", PROXY),
        ("192.0.2.9", CLIENT, "192.0.2.9"),
    ],
)
def test_the_client_is_the_last_address_that_is_no_trusted_proxy(peer, hops, source):
    rig = web(trusted_proxies=["10.0.0.0/8"])
    assert ask(rig, peer=peer, x_forwarded_for=hops)[2].connection.source == source


def test_limits_count_each_client_of_a_proxy():
    rig = web("connections_per_address = 1", trusted_proxies=[PROXY])
    assert ask(rig, peer=PROXY, x_forwarded_for="192.0.2.1")[0] == 101
    assert ask(rig, peer=PROXY, x_forwarded_for="192.0.2.1")[0] == 429
    _, _, reused = ask(rig, "GET /healthz", PROXY, x_forwarded_for="192.0.2.2")
    assert ask(rig, "GET /healthz", reused, x_forwarded_for="192.0.2.3")[0] == 200
    assert ask(rig, peer=PROXY, x_forwarded_for="192.0.2.2")[0] == 101


def test_a_proxy_that_is_not_trusted_is_named_in_the_log_with_the_setting():
    rig, public = web(), {"origin": "https://g.example", "x_forwarded_host": "g.example"}
    with capturedLogs() as logged:
        assert [ask(rig, x_forwarded_for=CLIENT, **public)[0] for _ in "ab"] == [403, 403]
    ignored, refused, _ = map(formatEvent, logged)
    assert re.search("X-Forwarded-For.*trusted_proxies", ignored)
    assert re.search("https://g.example.*origins.*trusted_proxies", refused)


@pytest.mark.parametrize(
    ("host", "origin", "scheme", "status"),
    [
        ("g.example:443", "https://g.example", "https", 101),
        ("G.example", "https://g.example", "http", 101),
        ("g.example:8443", "https://g.example", "https", 403),
        ("g.example", "http://g.example", "https", 403),
        ("g.example", "null", "https", 403),
        ("g.example", "https://[", "https", 403),
    ],
)
def test_a_sites_own_pages_are_known_by_scheme_host_and_port(host, origin, scheme, status):
    rig = web(trusted_proxies=["127.0.0.1"])
    assert ask(rig, x_forwarded_host=host, x_forwarded_proto=scheme, origin=origin)[0] == status


def test_a_host_with_its_schemes_own_port_is_the_same_site():
    assert ask(web(), peer=PROXY, host="g.example:443", origin="https://g.example")[0] == 101


@pytest.mark.parametrize(
    ("entry", "origin"),
    [
        ("HTTPS://Example.org/", "https://example.org"),
        ("https://example.org:443", "https://example.org"),
        ("http://mäng.example:81", "http://xn--mng-qla.example:81"),
        ("capacitor://localhost", "capacitor://localhost"),
    ],
)
def test_an_origin_matches_however_the_operator_wrote_it(entry, origin):
    assert ask(web(origins=[entry]), origin=origin)[0] == 101


@pytest.mark.parametrize(
    ("keys", "peer", "host", "is_served"),
    [
        ({}, "127.0.0.1", "evil.example", False),
        ({}, "::1", "localhost.evil.example:8400", False),
        ({}, "127.0.0.1", "127.0.0.1.evil.example", False),
        ({}, "127.0.0.1", "[::1]:8400", True),
        ({}, "127.0.0.1", "my.localhost", True),
        ({}, CLIENT, "g.example", True),
        ({"hosts": ["G.example"]}, "127.0.0.1", "g.example:8400", True),
        ({"hosts": ["g.example"]}, CLIENT, "evil.example", False),
        ({"trusted_proxies": ["127.0.0.1"]}, "127.0.0.1", "g.example", True),
    ],
)
def test_a_name_that_anyone_could_point_here_is_refused(keys, peer, host, is_served):
    rig, headers = web(**keys), {"host": host, "origin": f"http://{host}"}
    statuses = [ask(rig, line, peer, **headers)[0] for line in ("GET /ws", "GET /api/rooms")]
    assert statuses == ([101, 200] if is_served else [403, 403])


def test_a_websocket_behind_a_proxy_that_changes_the_host_is_logged_with_the_cure():
    with capturedLogs() as logged:
        assert ask(web(), host="127.0.0.1:8400", origin="https://g.example")[0] == 403
    assert "origins" in "".join(map(formatEvent, logged))


@pytest.mark.parametrize(
    ("line", "length", "status"),
    [("GET /api/rooms", 0, 200), ("OPTIONS /api/bots", 0, 204), ("POST /api/files", 10**9, 413)],
)
def test_only_an_allowed_site_may_read_the_answers(line, length, status):
    rig = web(origins=["https://a.example"])
    allowed = ask(rig, line, origin="https://a.example", content_length=length)
    assert allowed[0] == status
    assert "Access-Control-Allow-Origin: https://a.example\r\n" in allowed[1]
    assert (
        "Access-Control" not in ask(rig, line, origin="https://b.example", content_length=length)[1]
    )


def binary(command, family, *addresses, extra=b""):
    body = b"".join(ip_address(each).packed for each in addresses) + extra
    return BINARY + bytes([command, family]) + len(body).to_bytes(2) + body


def read_header(*chunks):
    decoder, client = HeaderDecoder(), None
    for chunk in chunks:
        decoder.feed(chunk)
        try:
            client = decoder.next_message() if client is None else client
        except ProtocolError:
            return "refused"
    return client, bytes(decoder.unread)


@pytest.mark.parametrize(
    ("header", "client"),
    [
        (b"PROXY TCP4 192.0.2.7 10.0.0.5 4711 80\r\n", CLIENT),
        (b"PROXY TCP6 2001:db8::1 ::1 4711 80\r\n", "2001:db8::1"),
        (b"PROXY UNKNOWN\r\n", ""),
        (binary(0x21, 0x11, CLIENT, PROXY, extra=bytes(4) + b"\x04\0\1x"), CLIENT),
        (binary(0x21, 0x21, "2001:db8::1", "::1", extra=bytes(4)), "2001:db8::1"),
        (binary(0x20, 0), ""),
        (b"PROXY TCP4 nobody 10.0.0.5 4711 80\r\n", None),
        (b"PROXY UNKNOWN" + b" " * 100, None),
        (binary(0x21, 0x21, CLIENT), None),
        (binary(0x31, 0x11, CLIENT, PROXY), None),
        (b"GET / HTTP/1.1\r\n", None),
    ],
)
def test_a_proxy_header_is_read_in_any_pieces(header, client):
    wanted = "refused" if client is None else (client, b"rest")
    assert read_header(header + b"rest") == read_header(*bytewise(header + b"rest")) == wanted


@given(st.sampled_from([b"PROXY ", b"PROXY TCP4 ", BINARY, BINARY + b"\x21\x11\0"]), st.binary())
def test_any_bytes_give_a_client_or_a_refusal(start, rest):
    assert read_header(start + rest) == read_header(*bytewise(start + rest))
