"""What careless or greedy clients do, against a real daemon whose memory is capped."""

import resource
import socket
import ssl
import struct
import subprocess
from contextlib import suppress
from functools import partial
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import psutil
import pytest
from websockets.sync.client import connect

from gameserver.codecs.gomokujson import notices, requests
from gameserver.codecs.gomokujson.client import fetch_uuid
from gameserver.codecs.gomokujson.codec import encode as encode_json
from gameserver.codecs.native import notices as native
from gameserver.codecs.native import requests as native_requests
from gameserver.codecs.native.codec import encode as encode_native
from gameserver.codecs.objectpackets.codec import STREAM_HEADER, PacketWriter
from gameserver.codecs.objectpackets.messages import ConnectPlayer
from gameserver.codecs.xmlbot.client import XmlBotClient
from gameserver.codecs.xmlbot.messages import Confirmation, GameOver
from gameserver.framework.storage.accounts import proof_of
from tests.support.daemon import Daemon, all_listeners, eventually, listen
from tests.support.needs import program
from tests.support.tables import gomoku_user, native_guest, native_pair, xml_pair
from tests.support.websocket import frame, handshake

MIB = 1024 * 1024
HELLO = b'<message type="hello"><mod-type>player</mod-type><name>ghost</name></message>'


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("capped"), all_listeners()) as daemon:
        fetch_uuid(daemon["gomokujson"], "warm", "up")  # so that its threads exist
        daemon.get("/api/matches")
        process = psutil.Process(daemon.process.pid)
        cap = process.memory_info().data + 128 * MIB
        process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield daemon
        assert daemon.get("/healthz")["status"] == "ok"
    assert "Traceback" not in daemon.log


def gauge(daemon, name):
    lines = daemon.fetch("/metrics")[1].decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"gameserver_{name}{{"))


def is_idle(daemon):
    return (gauge(daemon, "connections"), gauge(daemon, "rooms")) == (1, 0)


def send_until_closed(address, start, filler=b""):
    """Gives all that the server said before it closed."""
    with socket.create_connection(address, timeout=20) as sock:
        with suppress(ConnectionError):
            sock.sendall(start + filler * (MIB // max(1, len(filler))))
        return b"".join(iter(partial(sock.recv, 65536), b""))


def test_handshake_cut_at_every_byte_leaves_no_ghost(daemon, stack):
    login = requests.Login2(userName="ghost", uuid=fetch_uuid(daemon["gomokujson"], "ghost", "x"))
    form = b"type=login&user=ghost&pass=" + proof_of("x").encode()
    post = b"POST /app/gobang/info.php HTTP/1.1\r\nHost: x\r\nContent-Length: 59\r\n\r\n" + form
    greetings = [
        ("superlab", b"\x04\x00\x05\x00ghost"),
        ("xmlbot", HELLO),
        ("objectpackets", STREAM_HEADER + PacketWriter().encode(ConnectPlayer("ghost"))),
        ("gomokujson", post),
        ("gomokujson", handshake() + frame(encode_json(login)) + frame(b'{action:"createRoom"}')),
        ("web", handshake("/ws") + frame(encode_native(native_requests.Hello()))),
    ]
    bots = xml_pair(stack, daemon)
    for turn, (listener, greeting) in enumerate(greetings):
        for length in range(len(greeting) + 1):
            with socket.create_connection(daemon[listener]) as sock:
                if length % 2:  # every other one ends in a reset
                    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                sock.sendall(greeting[:length])
        bots[turn % 2].move([6])
        heard = bots[1 - turn % 2].opponent()
    assert heard == GameOver("1", bots[0].name, "win")
    stack.close()
    eventually(lambda: is_idle(daemon))
    assert gomoku_user(stack, daemon, "census").wait_for(notices.OnlineInfo).nums == 1


def test_endless_xml_element_is_cut_off(daemon):
    said = send_until_closed(daemon["xmlbot"], b'<message type="hello"><name>', b"a")
    assert b"131,072 bytes at most" in said


def test_entity_bomb_is_refused(daemon):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    bomb = f'<!DOCTYPE m [<!ENTITY e0 "boom">{entities}]>'.encode() + HELLO.replace(
        b"ghost", b"&e12;"
    )
    with XmlBotClient(daemon["xmlbot"]) as bot:
        bot.socket.sendall(bomb)
        assert bot.receive() == Confirmation("0", "A DOCTYPE is not allowed.")


def test_java_string_or_array_that_claims_gigabytes_is_cut_off(daemon):
    packet = STREAM_HEADER + PacketWriter().encode(ConnectPlayer("x"))
    long_string = packet[:-4] + b"\x7c" + (8 * 2**30).to_bytes(8)
    long_array = packet[: packet.index(b"xp") + 2] + (2**31 - 1).to_bytes(4)
    for claim in long_string, long_array:
        before = len(daemon.log)
        send_until_closed(daemon["objectpackets"], claim)
        assert "greeting" not in daemon.log[before:]
        assert daemon.log[before:].count("objectpackets 127.0.0.1") == 1


def test_json_nested_100_000_deep_is_refused(daemon, stack):
    user, guest = gomoku_user(stack, daemon, "deep"), native_guest(stack, daemon, "deep")
    for client in user, guest:
        client.websocket.send("[" * 100_000)
    assert "nested" in user.wait_for(notices.Error).msg
    assert "nested" in guest.wait_for(native.Refused).reason


def test_watcher_that_never_reads_is_cut_off_and_play_goes_on(daemon, stack):
    black, white = native_pair(stack, daemon, "gomoku")
    watcher = stack.enter_context(socket.socket())
    watcher.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    watcher.connect(daemon["web"])
    watch = native_requests.Watch(room=black.look().room.id)
    asks = [native_requests.Hello(), watch, *[native_requests.ListGames()] * 1500]
    watcher.sendall(handshake("/ws") + b"".join(frame(encode_native(each)) for each in asks))
    eventually(lambda: "fallen too far behind" in daemon.log, 60)
    process, port = psutil.Process(daemon.process.pid), watcher.getsockname()[1]
    eventually(lambda: all(c.raddr[1:] != (port,) for c in process.net_connections()))
    black.act("place", x=0, y=0)
    white.do("resign")
    stack.close()


def test_no_secret_reaches_the_log_and_no_name_forges_a_line(start_daemon, stack):
    traced = {"trace": True}
    daemon = start_daemon(all_listeners(web=traced, xmlbot=traced, gomokujson=traced))
    user = gomoku_user(stack, daemon, "Ada")
    guest = native_guest(stack, daemon, "Bo", password="hunter22", create=True)
    evil = "x\n2026-01-01 forged \x1b[2J\u202e"
    first, second = native_pair(stack, daemon, "gomoku", ["loser", evil])
    first.do("resign")
    bots = xml_pair(stack, daemon, token=None)
    eventually(lambda: "is over" in daemon.log)
    secrets = [
        user.uuid,
        proof_of("password"),
        "hunter22",
        guest.welcome.token,
        second.welcome.secret,
    ]
    assert [each for each in [*secrets, bots[0].secret] if each in daemon.log] == []
    assert "< Hello(id='1', role='player'" in daemon.log
    assert r"x\n2026-01-01 forged \x1b[2J\u202e" in daemon.log
    assert all(
        line.isprintable() and not line.startswith("2026-01-01") for line in daemon.log.split("\n")
    )


def test_keepalive_is_on(daemon, stack):
    sock = stack.enter_context(socket.create_connection(daemon["objectpackets"]))
    sock.recv(1)
    ends = f":{daemon['objectpackets'][1]:04X}", f":{sock.getsockname()[1]:04X}"

    def timer():
        with open("/proc/net/tcp") as table:  # noqa: PTH123
            rows = [line.split() for line in table]
        return next(r[5][:2] for r in rows if r[1].endswith(ends[0]) and r[2].endswith(ends[1]))

    eventually(lambda: timer() == "02", 5)  # the kernel's code for the keepalive timer


def test_tls_by_endpoint_string(tmp_path, stack):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    openssl = [program("openssl"), *request.split(), *files.split()]
    subprocess.run(openssl, cwd=tmp_path, check=True, capture_output=True)
    endpoint = "ssl:0:interface=127.0.0.1:privateKey=key.pem:certKey=cert.pem"
    daemon = stack.enter_context(
        Daemon(tmp_path, listen("web", endpoint) + listen("xmlbot", endpoint))
    )
    context = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    context.set_alpn_protocols(["h2", "http/1.1"])  # as a browser does

    bot = stack.enter_context(XmlBotClient(daemon["xmlbot"]))
    bot.socket = context.wrap_socket(bot.socket, server_hostname="127.0.0.1")
    bot.hello("bot")
    with connect("wss://{}:{}/ws".format(*daemon["web"]), ssl=context, proxy=None) as websocket:
        websocket.send('{"type": "hello"}')
        websocket.send('{"type": "quick_match", "game": "paper_soccer"}')
        bot.params()
        bot.move([0])
        assert any('"direction":0' in websocket.recv(20) for _ in range(5))
        websocket.send('{"type": "resign"}')
        assert bot.opponent() == GameOver("1", "bot", "resigned")
    with pytest.raises(EOFError):
        bot.receive()
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=context))
    with opener.open(daemon.url.replace("http", "https") + "/api/matches") as response:
        assert b'"winner":"bot"' in response.read()
    assert "Traceback" not in daemon.log
