import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from websockets.frames import Frame, Opcode

from benchmarks.servers import EXAMPLES, games
from gameserver.codecs.superlab import messages as frames
from gameserver.framework.wire.codec import ProtocolError, drain
from gameserver.tools.cli import main
from gameserver.tools.load import relay, turns, websocket
from gameserver.tools.load.engine import running_engine
from tests.support.daemon import Daemon, all_listeners, eventually, run_cli


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    many = {"rooms": 20}
    config = all_listeners(gomokujson={"countdown": 0}, superlab=many, objectpackets=many)
    with Daemon(tmp_path_factory.mktemp("load"), games(EXAMPLES / "arena.py") + config) as daemon:
        yield daemon


@pytest.mark.parametrize("protocol", [*turns.PLAYERS, *relay.RACERS])
def test_load_is_bounded_by_count_and_reports_latency(daemon, protocol):
    sizes = "--rooms", 3, "--count", 300, "--seconds", 60, "--moves", 11
    run = run_cli("load", protocol, "--server", daemon.url, *sizes, "--json")
    assert run.returncode == 0, run
    report = json.loads(run.stdout)
    assert (300 <= report["count"] < 1000, report["errors"]) == (True, {})
    assert 0 < report["p50_ms"] <= report["p99_ms"]
    eventually(lambda: all(m["status"] != "running" for m in daemon.get("/api/matches")["matches"]))
    eventually(lambda: all(room["name"] != "Load" for room in daemon.get("/api/rooms")["rooms"]))


def test_a_world_is_driven_by_its_legal_actions(daemon):
    sizes = "--players", 4, "--count", 40, "--seconds", 60
    run = run_cli("load", "native", "--game", "arena", "--server", daemon.url, *sizes)
    assert run.returncode == 0, run
    assert " inputs in " in run.stdout
    assert "errors: 0" in run.stdout


def test_an_unknown_game_is_explained(daemon):
    run = run_cli("load", "native", "--game", "nothing", "--server", daemon.url)
    assert (run.returncode, "the server refused" in run.stderr) == (1, True)


def test_too_few_rooms_is_explained(daemon):
    run = run_cli("load", "superlab", "--server", daemon.url, "--rooms", 21, "--players", 2)
    assert "raise the listener's `rooms`" in run.stderr


@pytest.mark.parametrize("harm", [lambda m: [], lambda m: [m, m], lambda m: [replace(m, y=9)]])
def test_a_lost_repeated_or_changed_position_is_an_error(daemon, monkeypatch, harm):
    received = relay.SuperLabRacer.received

    def faulty(racer, message):
        is_target = isinstance(message, frames.Move) and message.y == 3
        for each in harm(message) if is_target else [message]:
            received(racer, each)

    monkeypatch.setattr(relay.SuperLabRacer, "received", faulty)
    with running_engine() as engine:
        relay.fill_rooms(engine, "superlab", daemon["superlab"], 1, 2, 200)
        engine.start()
        engine.measure(30, 100)
        assert "a position was lost, repeated or out of order" in engine.finish()


def test_a_move_other_than_the_one_played_is_an_error(daemon, monkeypatch):
    monkeypatch.setattr(turns.NativePlayer, "send_move", lambda p, x, y: p.write(turns._act(y, x)))
    with running_engine() as engine:
        turns.seat_players(engine, "native", daemon["web"], 1, 11, None)
        engine.start()
        engine.measure(30, 100)
        assert "a move came that was not the one played" in engine.finish()


def test_an_address_that_is_no_web_listener_is_explained(daemon):
    for port in daemon["xmlbot"][1], "abc":
        args = ["load", "xmlbot", "--server", f"127.0.0.1:{port}"]
        result = CliRunner().invoke(main, args, catch_exceptions=False)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert "is no gameserver web listener" in result.stderr


def test_frames_of_each_length_are_read_in_pieces_and_a_ping_is_answered():
    messages, written, read = [b"a", b"b" * 126, b"c" * 65536], [], []
    sent = [Frame(Opcode.PING, b"hi"), *(Frame(Opcode.BINARY, each) for each in messages)]
    stream = b"HTTP/1.1 101 OK\r\n\r\n" + b"".join(each.serialize(mask=False) for each in sent)
    decoder = websocket.payloads(written.append)
    for piece in [stream[n : n + 1] for n in range(200)] + [stream[200:]]:
        decoder.feed(piece)
        read += drain(decoder)
    assert read == messages
    ((kind, _, *masked),) = written
    assert (kind, bytes(a ^ b for a, b in zip(masked[:2], masked[4:], strict=True))) == (
        0x8A,
        b"hi",
    )
    decoder.feed(Frame(Opcode.CLOSE, b"").serialize(mask=False))
    with pytest.raises(ProtocolError, match="closed"):
        decoder.next_message()
