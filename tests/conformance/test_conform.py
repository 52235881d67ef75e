"""`gameserver conform`, as its users meet it."""

import shlex
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from lxml import etree, html

from gameserver.codecs.objectpackets import codec as java
from gameserver.codecs.objectpackets.messages import NewPlayer
from gameserver.codecs.superlab import codec as superlab
from gameserver.codecs.superlab.messages import Join, JoinReply, Start, Win
from gameserver.codecs.xmlbot.codec import encode
from gameserver.codecs.xmlbot.messages import Confirmation
from gameserver.framework.conformance import ANYTHING, Cases, Such, like
from gameserver.tools.cli.commands import conform as command
from gameserver.tools.conformance.kits import load_kit
from tests.conformance.command import conform, o_cases, only, repeat, verdicts
from tests.conformance.proxy import ABSENT, CLOSE, Proxy, after, always, change, dies_of, drop, swap
from tests.conformance.students import server_that
from tests.support.daemon import BIN, Daemon, all_listeners, eventually, listen, run_cli
from tests.support.needs import program
from tests.support.plugins import lines_env  # noqa: F401
from tests.support.superlab import SuperLabClient

PROTOCOLS = ("superlab", "xmlbot", "gomokujson", "objectpackets", "native")
DIRECTIONS = [8, 9, 6, 3, 2, 1, 4, 7]
FIRST_ID = 1_000_000_000


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    config = all_listeners(gomokujson={"countdown": 0}) + listen("xmlbot", directions=DIRECTIONS)
    config += listen("superlab") + listen("gomokujson", registration="closed")
    with Daemon(tmp_path_factory.mktemp("conform"), config) as daemon:
        yield daemon


def proxy(daemon, protocol, fault, **wire):
    return Proxy(daemon[protocol], replace(load_kit(protocol).wire, **wire), fault, True)


def test_our_daemon_passes_strictly_twice_running(daemon):
    for _ in range(2):
        run = conform("superlab", daemon["superlab"], "-v", "--strict")
        assert run.exit_code == 0, run.output
        assert "set-up went wrong" not in run.output
        assert verdicts(run)["SL-13.3"] == "passed"
        assert "It waits 10 s, and so needs --slow." in run.output


# Other legal choices


def from_0_with_a_map_for_the_admin(frame):
    data = bytearray(superlab.encode(frame))
    data[1] = max(0, data[1] - 1)
    return bytes(data) + (b"\x06\0\0\0" if isinstance(frame, JoinReply) and frame.admin else b"")


def test_superlab_ids_from_0_differ_and_fail_only_when_strict(daemon):
    with proxy(daemon, "superlab", always(swap(ANYTHING, from_0_with_a_map_for_the_admin))) as it:
        lenient = conform("superlab", it.address, "-v")
        strict = conform("superlab", it.address, "-v", "--strict", "--only", "SL-13.1")
    assert lenient.exit_code == 0, lenient.output
    assert "set-up went wrong" not in lenient.output
    assert verdicts(lenient)["SL-13.1"] == verdicts(lenient)["SL-14.1"] == "differs"
    assert (strict.exit_code, verdicts(strict)) == (1, {"SL-13.1": "failed"})


def passes_every_o_case(protocol, address, *args, but=()):
    run = conform(protocol, address, "-v", *o_cases(protocol), *args)
    assert {ident for ident, it in verdicts(run).items() if it != "passed"} == set(but), run.output


def test_xml_over_several_lines_with_other_ids_and_directions_passes(daemon):
    def spread_out(message):
        lines = encode(replace(message, id="x")).replace(b"><", b">\r\n  <")
        return b'<?xml version="1.0" encoding="UTF-8"?>\r\n' + lines

    wire = load_kit("xmlbot").wire
    with Proxy(daemon["xmlbot-2"], wire, always(swap(ANYTHING, spread_out)), True) as it:
        passes_every_o_case("xmlbot", it.address, but=["XB-5.1", "XB-8.1", "XB-8.2", "XB-8.3"])
        assert "differs XB-12.2" in conform("xmlbot", it.address, "--only", "XB-12.2").output


def test_bare_keys_without_our_additions_pass_on_given_accounts(daemon):
    def as_in_the_original(message):
        added = {"login": "userId", "announcement": "text", "roomList": "pages", "msg": "msg"}
        kept = {k: v for k, v in message.items() if k != added.get(message["action"])}
        return "{" + ", ".join(f"{key}: {value!r}" for key, value in kept.items()) + "}"

    fault = always(swap({"action": ANYTHING}, as_in_the_original))
    with proxy(daemon, "gomokujson", fault) as it:
        options = "-o", "accounts=Al:a,Bea:b,Col:c", "-o", "countdown=0"
        passes_every_o_case("gomokujson", it.address, *options)


def test_objectpackets_ids_from_1_pass(daemon):
    def from_1(packet):
        is_player = getattr(packet, "id", 0) >= FIRST_ID
        return replace(packet, id=packet.id - FIRST_ID + 1) if is_player else packet

    fault = always(swap(ANYTHING, from_1))
    with proxy(daemon, "objectpackets", fault, encoder=lambda _: java.encode) as it:
        passes_every_o_case("objectpackets", it.address)


# Servers that are no servers


def silent(sock):
    while sock.recv(65536):
        pass


def babbling(sock):
    while True:
        sock.sendall(b"\x1b[2J<b>&\xff blah\r\n" * 1000)


@pytest.mark.parametrize("talk", [silent, babbling, lambda sock: None])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_silent_babbling_or_closing_server_fails(protocol, talk, tmp_path):
    with server_that(talk) as address:
        run = conform(protocol, address, "-v", "--timeout", 0.2, "--junit", tmp_path / "junit.xml")
    assert run.exit_code == 1
    assert set(verdicts(run).values()) == {"failed", "skipped"}
    assert "\x1b" not in run.output
    assert etree.parse(tmp_path / "junit.xml").xpath("count(//failure)") == 1


def test_an_endless_stream_of_sound_messages_is_cut_short():
    def floods(sock):
        while True:
            sock.sendall(b'<message type="games" id="1"/>' * 1000)

    with server_that(floods) as address:
        run = conform("xmlbot", address, "--only", "XB-1.1")
    assert run.exit_code == 1
    assert "a flood of" in run.output
    assert len(run.output) < 10_000


def test_a_set_up_that_breaks_an_o_rule_fails():
    with server_that(silent) as address:
        run = conform("superlab", address, "-v", "--timeout", 0.2, "--only", "SL-7.1")
    assert (run.exit_code, verdicts(run)) == (1, {"SL-7.1": "failed"})
    assert "Ada gets JoinReply(accepted=true, …)" in run.output


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("superlab {closed}", "No server answers at 127.0.0.1:"),
        ("superlab {closed} --only SL-7", "No server answers at 127.0.0.1:"),
        ("superlap {closed}", "unknown protocol 'superlap'. There are: gomokujson, "),
        ("superlab", "Give the server's HOST:PORT"),
        ("superlab 127.0.0.1", "give a host and a port"),
        ("superlab 127.0.0.1:99999", "out of range"),
        ("superlab {closed} --only SL-99", "no case or rule is called 'SL-99'"),
        ("superlab {closed} -o room=2", "Did you mean 'rooms'?"),
        ("superlab {closed} -o rooms=many", "rooms: Input should be a valid integer"),
        ("superlab {closed} --known-failures absent.txt", "No such file"),
        ("superlab {closed} --steps join,move", "give them as a report does"),
        ("superlab {closed} --steps dance1", "no session of these cases has the step 'dance'"),
        ("superlab {closed} --timeout nan", "give more than 0 seconds"),
        ("superlab ftp://{closed}", "the scheme must be one of"),
        ("superlab tls://{closed}", "No TLS server answers at 127.0.0.1:"),
        ("superlab {closed} --certificate {file}", "--certificate needs an address that starts"),
        ("superlab tls://{closed} --certificate {file}", "must hold a certificate, in PEM"),
        ("superlab tls://{closed} --client", "the kit needs --certificate"),
        ("superlab --client", "Give --run"),
        ("superlab --run bot", "needs a command with {port}"),
        ("superlab --run './no-such-bot {{port}}'", "Cannot run ./no-such-bot"),
    ],
)
def test_a_wrong_call_or_an_absent_server_is_status_2(args, complaint):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        where = "{}:{}".format(*closed.getsockname())
        protocol, *rest = shlex.split(args.format(closed=where, file=__file__))
        run = conform(protocol, None, *rest)
    assert run.exit_code == 2
    assert complaint in run.stderr.splitlines()[-1]


# Verdicts


def test_a_java_header_and_nothing_more_fails_at_once():
    def greets(sock):
        sock.sendall(java.STREAM_HEADER)
        silent(sock)

    with server_that(greets) as address:
        run = conform("objectpackets", address, "-v", "--timeout", 1)
    assert run.exit_code == 1
    assert {it for it, verdict in verdicts(run).items() if verdict != "skipped"} <= {
        "OP-1.1",
        "OP-3.4",
    }


@pytest.mark.parametrize("chosen", [[], only("OP-10.1")])
def test_a_stream_that_no_jvm_can_read_fails(chosen):
    def misspells(sock):
        sock.sendall(java.STREAM_HEADER + java.PREAMBLE.replace(b"ACTSCORE", b"ACTSCORF"))
        silent(sock)

    with server_that(misspells) as address:
        run = conform("objectpackets", address, *chosen)
    assert run.exit_code == 1
    assert "has no constant 'ACTSCORF'" in run.output


def test_a_renamed_field_of_the_original_fails(daemon):
    fault = always(change({"action": "userInfo"}, winningRat=ABSENT, winningRate="0"))
    with proxy(daemon, "gomokujson", fault) as it:
        run = conform("gomokujson", it.address, "-v", "--only", "GJ-11.1")
    assert (run.exit_code, verdicts(run)["GJ-11.1"]) == (1, "failed")


def test_a_set_up_that_keeps_timing_out_is_not_waited_for_again(daemon):
    with proxy(daemon, "superlab", always(drop(Start()))) as it:
        run = conform("superlab", it.address, "-v", *only("SL-7"), "--timeout", 1)
    assert run.exit_code == 1
    assert "Its set-up has gone wrong in other cases." in run.output


def test_untested_rules_are_inconclusive_in_every_report(daemon, tmp_path):
    junit, page = tmp_path / "junit.xml", tmp_path / "report.html"
    files = "--junit", junit, "--html", page
    run = conform("superlab", daemon["superlab"], *only("SL-1", "SL-2"), "-o", "rooms=2", *files)
    assert run.exit_code == 3
    for text in run.output, junit.read_text(), html.parse(page).xpath("string()"):
        assert "Untested: SL-2. It needs a server with one room." in text
        assert "INCONCLUSIVE: 4 passed, 1 skipped" in text
        assert "O rules: 1 held, 1 untested." in text
    suite = etree.parse(junit).find("testsuite")
    assert (suite.get("errors"), suite.xpath("testcase[error]/@classname")) == ("1", ["SL-2"])


def test_a_stranger_in_the_room_is_inconclusive(daemon):
    with SuperLabClient(daemon["superlab-2"]) as stranger:
        stranger.join("Stranger")
        run = conform("superlab", daemon["superlab-2"])
    assert run.exit_code == 3
    assert "SL-11, SL-20. Someone else is in the server's room." in run.output


def test_closed_registration_is_inconclusive_and_names_the_option(daemon):
    run = conform("gomokujson", daemon["gomokujson-2"])
    assert run.exit_code == 3
    assert "GJ-29. The server made no account for a new name. Give it some with -o" in run.output


def test_a_set_up_that_relies_on_our_choice_is_inconclusive_or_fails_when_strict(daemon):
    ids = *only("GJ-12.1"), "-v", "-o", "room_stays=true"
    with proxy(daemon, "gomokujson", always(after({"action": "userInfo"}, CLOSE))) as it:
        lenient, strict = (conform("gomokujson", it.address, *ids, *s) for s in ([], ["--strict"]))
    assert (lenient.exit_code, verdicts(lenient)) == (3, {"GJ-12.1": "skipped"})
    assert (strict.exit_code, verdicts(strict)) == (1, {"GJ-12.1": "failed"})


def test_a_gomoku_server_with_only_the_short_user_info_passes(daemon):
    def only_the_name(info):
        return {"action": "userInfo", "userName": info["userName"]}

    with proxy(daemon, "gomokujson", always(swap({"action": "userInfo"}, only_the_name))) as it:
        run = conform("gomokujson", it.address, *only("GJ-11.1", "GJ-15.1"))
    assert run.exit_code == 0, run.output


def test_a_rule_that_needs_an_operator_counts_once_its_option_is_given(daemon):
    ids = only("XB-1.1", "XB-8.1")
    without = conform("xmlbot", daemon["xmlbot"], *ids)
    assert without.exit_code == 0
    assert "Not observable: XB-8. It needs -o move_time=" in without.output
    given = conform("xmlbot", daemon["xmlbot"], *ids, "-o", "move_time=30")
    assert given.exit_code == 3
    assert "Untested: XB-8. It waits 30 s, and so needs --slow." in given.output


def test_a_server_that_bad_input_wedges_is_named_and_keeps_its_o_verdicts(daemon):
    is_wedged = threading.Event()

    def wedges(frame):
        if frame == Join(b"Again"):
            is_wedged.set()
        return is_wedged.is_set()

    with proxy(daemon, "superlab", always(dies_of(Such("wedged", wedges)))) as it:
        run = conform("superlab", it.address, "-v")
    assert run.exit_code == 0, run.output
    assert (verdicts(run)["SL-17.3"], verdicts(run)["SL-17.4"]) == ("differs", "skipped")
    assert "The server did not recover from SL-17.3. Restart it before the next run." in run.output
    assert "O rules: 12 held." in run.output


# TLS


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout both.pem -out both.pem"
    openssl = [program("openssl"), *request.split(), *files.split()]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    endpoint = "ssl:0:interface=127.0.0.1:privateKey=both.pem"
    config = "".join(listen(each, endpoint) for each in ("web", "superlab", "gomokujson"))
    with Daemon(folder, config) as daemon:
        yield daemon


@pytest.mark.parametrize(
    ("protocol", "scheme", "ids"),
    [
        ("superlab", "tls://", ["SL-1", "SL-7", "SL-17"]),
        ("gomokujson", "https://", ["GJ-1", "GJ-2.1"]),
        ("native", "wss://", ["NP-1", "NP-17"]),
    ],
)
def test_a_server_is_tested_through_tls(secure, protocol, scheme, ids):
    address, trust = secure[protocol.replace("native", "web")], secure.folder / "both.pem"
    run = conform(protocol, address, *only(*ids), "--strict", "--certificate", trust, scheme=scheme)
    assert run.exit_code == 0, run.output


def test_an_unknown_certificate_is_refused(secure):
    run = conform("native", secure["web"], scheme="wss://")
    assert run.exit_code == 2
    assert "is not trusted" in run.stderr


def test_a_websocket_address_may_give_the_path(daemon):
    address = "ws://{}:{}".format(*daemon["web"])
    runs = [conform("native", None, address + path, *only("NP-1.1")) for path in ("/ws", "/other")]
    assert [run.exit_code for run in runs] == [0, 1]


def test_a_client_is_tested_through_tls(secure):
    code = f"""
import socket, ssl, sys
context = ssl.create_default_context(cafile={str(secure.folder / "both.pem")!r})
plain = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
with context.wrap_socket(plain, server_hostname="127.0.0.1") as connection:
    connection.sendall(bytes([4, 0, 0, 0]))
    connection.recv(1)
"""
    options = "--run", python(code), "--certificate", secure.folder / "both.pem"
    run = conform("superlab", None, *options, *only("SL-1"))
    assert run.exit_code == 0, run.output


# Reports


@pytest.fixture
def wrong_winner(daemon):
    with proxy(daemon, "superlab", always(change(like(Win), id=9))) as it:
        yield it.address


def test_a_report_shows_the_broken_rule_once_with_its_transcript_and_how_to_repeat(wrong_winner):
    run = conform("superlab", wrong_winner)
    assert run.exit_code == 1
    for part in (
        "failed  SL-8.1",
        "SL-8 (O) The first win goes to every player",
        "got      Win(id=9)",
        "Bo  → Win(id=0)",
        "  also in  SL-",
        "Broken: SL-8.",
    ):
        assert run.output.count(part) == 1
    assert len(run.output.splitlines()) < 40
    again = repeat(run, "-v")
    assert (again.exit_code, verdicts(again)) == (1, {"SL-8.1": "failed"})


def test_a_rule_that_differs_gets_one_line(daemon):
    with proxy(daemon, "superlab", always(swap(ANYTHING, from_0_with_a_map_for_the_admin))) as it:
        run = conform("superlab", it.address, *only("SL-13.1", "SL-14.1", "SL-14.2"))
    assert run.output.splitlines()[1:3] == [
        "differs SL-13.1   Not so: Ids count from 1",
        "differs SL-14.1   Not so: The admin gets no map frame on joining",
    ]
    assert "→" not in run.output


def test_a_set_up_that_breaks_blames_the_rule_of_that_step(daemon):
    with proxy(daemon, "superlab", always(swap(Start(), CLOSE))) as it:
        run = conform("superlab", it.address, *only("SL-8.1"))
    assert "Broken: SL-6.\nUntested: SL-8." in run.output


@pytest.mark.parametrize("flags", [[], ["--strict"]])
def test_an_exception_in_the_kit_is_never_the_servers_failure(daemon, monkeypatch, flags):
    kit = load_kit("superlab")
    case = Cases(kit.rules)
    case("SL-1.1", "It has a slip")(lambda trial: [][0])
    monkeypatch.setattr(command, "load_kit", lambda _: replace(kit, cases=list(case)))
    run = conform("superlab", daemon["superlab"], *only("SL-1"), *flags)
    assert run.exit_code == 3
    assert "Not judged: SL-1.1. The kit itself went wrong: IndexError" in run.output


def test_a_java_server_that_serves_only_its_first_players_is_inconclusive(daemon):
    fault = swap(like(NewPlayer, name="Cy"), CLOSE)
    with proxy(daemon, "objectpackets", fault, encoder=lambda _: java.encode) as it:
        run = conform("objectpackets", it.address, *only("OP-5.1"))
    assert run.exit_code == 3, run.output
    assert "Found: The server serves no more players after the first have left." in run.output
    advice = shlex.split(run.output.partition("--only, and ")[2].partition(".\n")[0])
    assert (
        conform("objectpackets", daemon["objectpackets"], *only("OP-5.1"), *advice).exit_code == 0
    )


def test_a_java_server_may_have_its_packet_types_in_no_package(daemon):
    ours, theirs = b"\0\x1csrc.net.packets.Packet$Types", b"\0\x0cPacket$Types"

    def answers(upstream, sock):
        with suppress(OSError):
            upstream.recv(len(java.STREAM_HEADER))
            while data := upstream.recv(65536):
                sock.sendall(data.replace(ours, theirs))
            sock.shutdown(socket.SHUT_WR)

    def renames(sock):
        sock.sendall(java.STREAM_HEADER)
        if ours in (data := sock.recv(65536)):
            return
        with socket.create_connection(daemon["objectpackets"]) as upstream:
            (thread := threading.Thread(target=answers, args=[upstream, sock])).start()
            while data:
                upstream.sendall(data.replace(theirs, ours))
                data = sock.recv(65536)
            upstream.shutdown(socket.SHUT_WR)
            thread.join()

    with server_that(renames) as address:
        run = conform("objectpackets", address, *only("OP-4.16", "OP-4.17"))
    assert run.exit_code == 0, run.output
    assert "Found: Packet.Types is Packet$Types, so the game's own client cannot" in run.output
    assert "Held in part: OP-4." in run.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_known_failures_pass_and_mended_ones_are_named(wrong_winner, tmp_path, encoding):
    known = tmp_path / "known.txt"
    known.write_bytes("SL-8.1  # wrong id\r\n\r\n# old\r\nSL-9.1\r\n\r\n".encode(encoding))
    run = conform(
        "superlab", wrong_winner, "-v", *only("SL-8.1", "SL-9.1"), "--known-failures", known
    )
    assert (run.exit_code, verdicts(run)) == (0, {"SL-8.1": "known", "SL-9.1": "passed"})
    assert "These known failures now pass: SL-9.1" in run.output


def test_an_unknown_known_failure_is_named_with_its_line(tmp_path):
    (known := tmp_path / "known.txt").write_text("SL-8.1\nSL-8.99\n")
    run = conform("superlab", None, "--known-failures", known)
    assert run.exit_code == 2
    assert "line 2: no case is called 'SL-8.99'" in run.stderr


def test_files_keep_a_servers_text_as_text_and_the_users_secret_out(daemon, tmp_path):
    markup = "<script>alert(1)</script>[red]"
    junit, page = tmp_path / "new" / "junit.xml", tmp_path / "report.html"
    options = (
        "-o",
        "token=s3cr3t",
        "-o",
        "account=Al",
        "-ogoals=x",
        "-odirections=0,1,2,3,4,5,6,7",
        "--junit",
        junit,
        "--html",
        page,
    )
    with proxy(daemon, "xmlbot", always(change(like(Confirmation), refusal=markup))) as it:
        run = conform("xmlbot", it.address, *only("XB-1.1", "XB-1.4", "XB-22.5"), *options)
    suite = etree.parse(junit).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert markup in suite.find("testcase[@classname='XB-1']/failure").get("message")
    document = html.parse(page)
    assert document.xpath("//details/@class") == ["failed", "passed", "differs"]
    assert markup in document.xpath("string(//details[@open])")
    assert document.xpath("//script | //*[@src] | //*[@href]") == []
    assert markup in run.output
    assert "s3cr3t" not in run.output + junit.read_text() + page.read_text()


def test_list_shows_rules_cases_options_and_what_cannot_be_observed():
    listing = conform("xmlbot", None, "--list").output
    assert "XB-2.1    O  The third bad message in a row closes the connection" in listing
    assert "Not observable: All of it, since a client cannot stall" in listing
    assert "directions=0,1,2,3,4,5,6,7: " in listing
    assert "XB-6.C1" not in listing
    assert "XB-6.C1" in conform("xmlbot", None, "--list", "--client").output


# Clients


def test_our_bot_is_launched_and_passes():
    command = f"{BIN / 'gameserver'} bot gomoku --playouts 5 --server {{host}}:{{port}}"
    run = conform("native", None, "-v", "--client", "--run", command, "--only", "NP-9.C3")
    assert (run.exit_code, verdicts(run)) == (0, {"NP-9.C3": "passed"}), run.output


def test_a_client_can_be_started_by_hand():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()

    def join():
        with suppress(ConnectionRefusedError), socket.create_connection(address) as client:
            client.sendall(b"\x04\x00\x02\x00Bo")
            return True

    threading.Thread(target=eventually, args=[join], daemon=True).start()
    run = conform("superlab", address, "--client", "--only", "SL-1.C1")
    assert run.exit_code == 0
    assert "Connect the client to {}:{} now.".format(*address) in run.output


def python(code):
    return shlex.join([sys.executable, "-c", code, "{port}"])


def test_a_client_that_asks_for_patches_gets_them():
    code = """
import json, sys
from websockets.sync.client import connect
from gameserver.protocol import apply_patch

with connect(f"ws://127.0.0.1:{sys.argv[1]}/ws", proxy=None) as server:
    server.send('{"type": "hello", "patches": true}')
    server.send('{"type": "quick_match", "game": "gomoku"}')
    for news in map(json.loads, server):
        if news["type"] == "started":
            seat, view = news["seat"], news["view"]
        elif news["type"] == "entry":
            view = apply_patch(view, news["patch"])
        if "on_turn" in news and seat in news["on_turn"]:
            y, x = divmod(view["board"]["cells"].index(None), 15)
            server.send(json.dumps({"type": "act", "action": "place", "args": {"x": x, "y": y}}))
"""
    run = conform("native", None, "--run", python(code), "--only", "NP-9.C3")
    assert run.exit_code == 0, run.output


def test_a_client_that_crashes_fails_with_its_output():
    run = conform("xmlbot", None, "--run", python("raise KeyError('homework')"))
    assert run.exit_code == 1
    assert "got      it exited with status 1" in run.output
    assert "KeyError: 'homework'" in run.output


def test_a_client_that_hangs_is_stopped_with_its_children(tmp_path):
    code = f"""
import socket, subprocess, sys
child = subprocess.Popen(["sleep", "100"])
open({str(tmp_path / "pid")!r}, "w").write(str(child.pid))
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
child.wait()
"""
    run = conform("superlab", None, "-v", "--run", python(code), "--timeout", 0.2)
    assert (run.exit_code, verdicts(run)["SL-1.C1"]) == (1, "failed")

    def has_ended():
        try:
            return psutil.Process(int((tmp_path / "pid").read_text())).status() == "zombie"
        except psutil.NoSuchProcess:
            return True

    eventually(has_ended)


def test_a_third_party_protocol_brings_its_own_kit(start_daemon, lines_env):  # noqa: F811
    address = "{}:{}".format(*start_daemon(listen("lines"), env=lines_env)["lines"])
    run = run_cli("conform", "lines", address, "--timeout", 30, env=lines_env)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "PASS: 9 passed, 1 skipped" in run.stdout
