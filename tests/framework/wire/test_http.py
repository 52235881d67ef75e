import encodings
import re

import pytest

from tests.support.rig import Rig
from tests.support.streams import bytewise
from tests.support.websocket import handshake

GET = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
LOGIN = b"POST /app/gobang/info.php HTTP/1.1\r\nHost: x\r\n"


def exchange(listener, *chunks):
    peer = Rig().connect(listener, None, None)
    for chunk in chunks:
        peer.write(chunk)
    peer.rig.wait(1)
    return [int(code) for code in re.findall(rb"HTTP/1.1 (\d+)", peer.transport.value())], peer


def test_requests_may_be_pipelined_cut_anywhere_and_followed_by_a_websocket():
    data = GET + GET.replace(b"healthz", b"absent") + handshake("/ws")
    assert exchange("web", data)[0] == exchange("web", *bytewise(data))[0] == [200, 404, 101]


def test_head_has_no_body_and_http_10_closes():
    _, peer = exchange("web", b"HEAD /healthz HTTP/1.0\r\n\r\n")
    assert peer.transport.value().endswith(b"\r\n\r\n")
    assert peer.is_closed


def test_idle_connection_is_closed():
    _, peer = exchange("web", GET)
    assert not peer.is_closed
    peer.rig.wait(10)
    assert peer.is_closed


def test_a_trusted_proxy_may_keep_an_idle_connection_for_ten_minutes():
    rig = Rig('[[listen]]\nprotocol = "web"\ntrusted_proxies = ["192.0.2.1"]')
    proxy, other = (rig.connect("web", None, None, host) for host in ("192.0.2.1", "192.0.2.2"))
    for peer in proxy, other:
        peer.write(GET)
    rig.wait(600)
    assert (proxy.is_closed, other.is_closed) == (False, True)
    rig.wait(30)
    assert proxy.is_closed


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (LOGIN + b"Content-Length: 131073\r\n\r\n", 413),
        (LOGIN + b"Transfer-Encoding: chunked\r\n\r\nffffff\r\n" + b"x" * 131_073, 413),
        (LOGIN + b"Cookie: " + b"x" * 20_000, 431),
        (b"\x16\x03\x01\x02\x00", 400),
    ],
    ids=["declared", "chunked", "headers", "tls"],
)
def test_oversized_or_malformed_request_is_refused_at_once(data, status):
    statuses, peer = exchange("gomokujson", data)
    assert (statuses, peer.is_closed) == ([status], True)


def test_multipart_form_logs_in():
    fields = {"type": "login", "user": "Tõnu", "pass": "A" * 32}
    part = '--b\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
    body = ("".join(part.format(*each) for each in fields.items()) + "--b--\r\n").encode()
    head = b"Content-Type: multipart/form-data; boundary=b\r\nExpect: 100-continue\r\n"
    statuses, peer = exchange(
        "gomokujson", LOGIN + head + b"Content-Length: %d\r\n\r\n" % len(body), body
    )
    assert statuses == [100, 200]
    assert b'"type":"ok"' in peer.transport.value()


def test_names_in_a_legacy_encoding_are_refused_rather_than_merged():
    body = b"type=login&user=%CD%E6%BC%D2&pass=" + b"a" * 32
    _, peer = exchange("gomokujson", LOGIN + b"Content-Length: %d\r\n\r\n" % len(body) + body)
    assert b"UTF-8" in peer.transport.value()


def test_control_characters_in_a_header_do_not_fail_the_handshake():
    request = handshake("/ws").replace(b"Host:", b"Authorization: \x1b[2J\r\nHost:")
    assert exchange("web", request)[0] == [101]


def test_names_of_encodings_that_clients_make_up_are_not_remembered():
    body = b'--b\r\nContent-Disposition: form-data; name="a"\r\n'
    body += b"Content-Type: text/plain; charset=madeup1\r\n\r\nx\r\n--b--\r\n"
    head = b"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n" % len(
        body
    )
    assert exchange("gomokujson", LOGIN + head + body)[0] == [200]
    assert b"not a known" in exchange("xmlbot", b'<?xml encoding="madeup2"?>')[1].transport.value()
    assert [name for name in encodings._cache if "madeup" in name] == []


def test_a_target_may_be_a_whole_url():
    assert exchange("web", GET.replace(b"/healthz", b"HTTP://x:80/healthz?a=/b"))[0] == [200]


def test_a_body_with_two_lengths_is_refused_and_nothing_after_it_is_read():
    head = b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n"
    statuses, peer = exchange("gomokujson", LOGIN + head + b"0\r\n\r\n" + GET)
    assert (statuses, peer.is_closed) == ([400], True)


def test_a_response_is_dated():
    assert (
        b"\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\n" in exchange("web", GET)[1].transport.value()
    )


def test_a_repeated_header_is_one_list():
    request = handshake("/ws").replace(b"Sec-", b"Connection: keep-alive\r\nSec-", 1)
    assert exchange("web", request)[0] == [101]


@pytest.mark.parametrize(
    ("right", "wrong", "status", "header"),
    [
        (b"Connection: Upgrade", b"Connection: keep-alive", 426, b"Upgrade: websocket"),
        (b"Upgrade: websocket", b"Accept: */*", 426, b"Upgrade: websocket"),
        (b"GET", b"PUT", 405, b"Allow: GET"),
        (b"Version: 13", b"Version: 8", 400, b"Sec-WebSocket-Version: 13"),
    ],
)
def test_a_refused_handshake_says_what_would_be_taken(right, wrong, status, header):
    statuses, peer = exchange("web", handshake("/ws").replace(right, wrong))
    assert statuses == [status]
    assert b"\r\n%s\r\n" % header in peer.transport.value()
