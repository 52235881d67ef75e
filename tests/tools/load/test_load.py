import json
from dataclasses import replace

import pytest

from benchmarks.servers import EXAMPLES, games
from gameserver.codecs.superlab import messages as frames
from gameserver.tools.load import relay, turns
from gameserver.tools.load.engine import running_engine
from tests.support.daemon import Daemon, all_listeners, run_cli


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
