"""The C library under AddressSanitizer and UBSan, against a server that is played from here."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from random import Random

import pytest

from gameserver.codecs.xmlbot.codec import MessageDecoder, encode
from gameserver.codecs.xmlbot.messages import (
    Confirmation,
    GameOver,
    Hello,
    Log,
    LoggedError,
    Move,
    Params,
)
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.codec import drain
from gameserver.games.paper_soccer import PaperSoccer, Pitch
from tests.support import needs
from tests.support.contests import BOTS, SANITIZERS

LIBRARY = needs.ROOT / "gameserver" / "tools" / "contests" / "templates" / "library"
MAP = {"width": 10, "height": 8, "goal": 2, "depth": 3}
YES = Confirmation("1")
SECOND = Params("1", MAP, 1, False, "s3cret")


def wire(*messages, encoding="utf-8"):
    return b"".join(m if isinstance(m, bytes) else encode(m, encoding) for m in messages)


WHOLE_MATCH = wire(
    YES,
    Params("1", MAP, 1, False, "s3cret", log_follows=True),
    Log("1", (Move("0", (0,)), LoggedError("x", "<move>"), Move("0", (3, 6))), ("x", "y"), MAP),
    Move("1", (7, -5)),
    Confirmation("1", 'Step 2: "no" <&> Żółw 🐢'),
    YES,
    GameOver("1", "玩家 & co", "win"),
    encoding="ascii",
).strip()


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    program = tmp_path_factory.mktemp("c") / "probe"
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-g", *SANITIZERS]
    sources = [BOTS / "probe.c", *LIBRARY.glob("*.c")]
    subprocess.run(
        [needs.program("cc"), *flags, "-I", LIBRARY, "-o", program, *sources], check=True
    )
    return program


@pytest.fixture(autouse=True)
def _no_leak_check(monkeypatch):
    """It takes seconds for each process on ARM, so only the test of resuming has it."""
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")


@contextmanager
def running(probe, resume_seconds=0):
    """Gives a listening socket, and a list that holds the probe's lines once it has exited."""
    lines = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        command = [probe, str(server.getsockname()[1]), str(resume_seconds)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                yield server, lines
                out, errors = process.communicate(timeout=30)
            finally:
                process.kill()
    assert (process.returncode, errors.decode()) == (0, "")
    lines += out.decode(errors="backslashreplace").splitlines()


def serve(server, chunks, pause=0):
    """Send these to the next connection, and give what it sent."""
    decoder = MessageDecoder()
    with server.accept()[0] as link, suppress(OSError):
        link.settimeout(30)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        for chunk in chunks:
            link.sendall(chunk)
            time.sleep(pause)
        link.shutdown(socket.SHUT_WR)
        while data := link.recv(65536):
            decoder.feed(data)
    return list(drain(decoder))


def told(probe, *messages):
    with running(probe) as (server, lines):
        serve(server, [wire(*messages)])
    return lines


@pytest.mark.parametrize("size", [1, 7, len(WHOLE_MATCH)])
def test_a_match_reads_the_same_however_it_is_split(probe, size):
    chunks = [WHOLE_MATCH[i : i + size] for i in range(0, len(WHOLE_MATCH), size)]
    with running(probe) as (server, lines):
        sent = serve(server, chunks, pause=0.0005)

    assert lines == [
        "turn 10x8 3 1 0: 0 3,6 7,-5",
        'turn 10x8 3 1 0: 0 3,6 7,-5 refused: Step 2: "no" <&> Żółw 🐢',
        "over [玩家 & co] win",
    ]
    assert sent == [Hello("1", "player", "a<&>b", token="t"), YES, YES, *[Move("1", (1, 2))] * 2]


def test_it_resumes_from_the_log_when_the_server_comes_back(probe, monkeypatch):
    monkeypatch.delenv("ASAN_OPTIONS")
    again = Params("1", MAP, 1, False, "s3cret", log_follows=True)
    log = Log("1", (Move("0", (4,)),))  # the server never stored our answer to it
    with running(probe, resume_seconds=20) as (server, lines):
        serve(server, [wire(YES, SECOND, Move("1", (4,)))])
        serve(server, [])
        hello, *_ = serve(server, [wire(YES, again, log, YES, GameOver("1", None, "stopped"))])

    assert hello.resume == "s3cret"
    assert lines == ["turn 10x8 3 1 0: 4", "turn 10x8 3 1 0: 4", "over [] stopped"]


def test_the_end_may_come_in_place_of_a_confirmation(probe):
    lines = told(probe, YES, SECOND, Move("1", (4,)), GameOver("1", "x", "timeout"))
    assert lines[-1] == "over [x] timeout"


def test_a_long_reason_is_cut_between_characters(probe):
    assert told(probe, Confirmation("1", "ż" * 50_000)) == ["failed [] " + "ż" * 255]


def test_a_long_log_is_read_whole(probe):
    params = Params("1", MAP, -1, True, log_follows=True)
    lines = told(probe, YES, params, Log("1", (Move("0", (5,)),) * 20_000))
    assert lines[0].count(" 5") == 20_000


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([Confirmation("1", "Pick another name.")], "Pick another name."),
        ([YES, SECOND, Move("1", (4,)), *[Confirmation("1", "No.")] * 3], "No."),
        ([YES], "closed the connection"),
        ([b"<message>" + b"x" * 9_000_000], "too large"),
        ([YES, SECOND, Move("1", (1,) * 9001)], "too long"),
        ([YES, SECOND, Move("1", (2**31,))], "not made of numbers"),
        ([YES, SECOND, b'<message type="move"><type>1x</type></message>'], "not made of numbers"),
        ([YES, SECOND, Move("1", ())], "empty move"),
        ([YES, b'<message type="params"><map/></message>'], "without a map or a side"),
        ([b'<message type="confirmation"></message>'], "says nothing"),
        ([b'<message type="confirmation></message>'], "not due"),
        ([b"</message>"], "not due"),
        ([YES, Move("1", (1,))], "not due"),
        ([b"\0"], "not XML"),
    ],
)
def test_an_oversized_or_malformed_reply_ends_play_with_the_cause(probe, messages, cause):
    last = told(probe, *messages)[-1]
    assert last.startswith("failed")
    assert cause in last


def test_no_damage_to_the_stream_upsets_it(probe):
    random = Random(7)
    splinters = [
        b"<",
        b">",
        b'"',
        b"&",
        b"&#",
        b"&#x110000;",
        b"</message>",
        b"9" * 30,
        b"\xf0",
        b"",
    ]
    endings = set()
    for _ in range(120):
        damaged = bytearray(WHOLE_MATCH)
        for _ in range(random.randint(1, 4)):
            at = random.randrange(len(damaged))
            damaged[at : at + random.randint(0, 12)] = random.choice(splinters)
        endings.add(told(probe, bytes(damaged))[-1].split()[0])
    assert endings == {"over", "failed"}


def test_the_soccer_helpers_agree_with_the_referee(probe):
    random, script, expected = Random(1), [], []
    for width, height, goal in [(10, 8, 2), (4, 4, 2), (6, 8, 6), (100, 4, 2), (4, 100, 2)] * 30:
        pitch = Pitch(width=width, height=height, goal=goal)
        referee = Referee.start(Rules(PaperSoccer), pitch, "", 2)
        script += [width, height, goal]
        while on_turn := referee.position.on_turn:
            legal, visited = referee.legal_actions(on_turn[0]), set(referee.game.used)
            goes_on = not referee.play(on_turn[0], [step := random.choice(legal)]).ends_turn
            x, y = ball = referee.game.ball
            bounces = f"{x},{y}" in visited or pitch.is_border(ball)
            net = x // abs(x) if pitch.is_net(ball) else 0
            script.append(step.args["direction"])
            directions = "".join(str(each.args["direction"]) for each in legal)
            expected.append(f"{directions} {bounces:d} {goes_on:d} {net}")
        script.append(-1)

    walked = subprocess.run(probe, input=" ".join(map(str, script)), capture_output=True, text=True)

    assert (walked.stdout.splitlines(), walked.stderr) == (expected, "")
