"""The measurements. Each starts a fresh server, loads it, and gives one round's figures."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.bench import Bench
from benchmarks.contenders import SeatPair, Table, Target, Track
from benchmarks.servers import BenchmarkError, Server
from gameserver.tools.load.engine import Engine, Report, now, running_engine
from gameserver.tools.load.turns import Script, scripted_game

Figures = dict[str, float]

_LONGEST_LAP = 120
_LONE_RATE = 25
_LONE_SHARE = 0.5
_WAVE = 100
"""Tables that are filled at once. Colyseus's are filled one by one, by its HTTP matchmaking."""


def turns(table: Table, bench: Bench, matches: int, moves: int) -> Figures:
    """Closed loop. A lap is a game at each table: whole laps give ends and starts their due."""
    with table(bench) as target, _checked_engine() as engine:
        _seat(engine, target, matches, moves)
        engine.start()
        engine.measure(target.warm_up)
        meter, count, laps = _Meter(target.server), 0, 0
        while not laps or meter.seconds * (1 + 0.5 / laps) < bench.seconds:
            laps += 1
            lap = _sound(engine.measure(_LONGEST_LAP, max(1, laps * matches * moves - count)))
            count += lap.count
        return meter.read(count) | {"start_up_s": target.server.start_up_seconds}


def relay(track: Track, bench: Bench) -> Figures:
    sizes = bench.sizes
    with track(bench) as target, _checked_engine() as engine:
        for _ in range(sizes.rooms):
            target.seat(engine, target.address, sizes.room_size, sizes.hertz)
        engine.start()
        engine.measure(target.warm_up)
        engine.measure(bench.warm_up / 3)  # to catch up: ranking the warm-up's latencies is a pause
        meter = _Meter(target.server)
        report = _sample(engine, bench.seconds)
        return meter.read(report.count) | _latency(report)


def half_load(table: Table, bench: Bench) -> Figures:
    """Finds the rate of the closed loop, then has the players think for long enough to halve it.

    The games began together, so at first they end together, which is a burst of far more than half
    the load. Then they are spread out, as a server's are.
    """
    matches, moves = bench.sizes.matches, bench.sizes.moves
    with table(bench) as target, _checked_engine() as engine:
        script = _seat(engine, target, matches, moves)
        engine.start()
        engine.measure(target.warm_up)
        full_rate = _sound(engine.measure(_LONGEST_LAP, matches * moves)).rate
        script.pause = period = 2 * matches / full_rate
        lap = moves * period
        # A move's round trip adds to the pause before it, so take off what a lap runs over by.
        overrun = matches / _sample(engine, lap).rate - period
        script.pause = pause = max(period - overrun, period / 2)
        together = _latency(_sample(engine, max(bench.seconds, lap)))

        script.pause = lap / 2  # for one move each, which puts it off by up to a lap
        engine.measure(3 * period)
        script.pause = pause
        engine.measure(lap)
        meter = _Meter(target.server)
        report = _sample(engine, max(bench.seconds, lap))
        load = {"full_rate": full_rate, "load_%": 100 * report.rate / full_rate}
        return meter.read(report.count) | _latency(report) | load | {"burst_ms": together["p99_ms"]}


def lone_move(table: Table, bench: Bench) -> Figures:
    with table(bench) as target, _checked_engine() as engine:
        _seat(engine, target, 1, bench.sizes.moves).pause = 1 / _LONE_RATE
        engine.start()
        return _latency(_sample(engine, bench.seconds * _LONE_SHARE))


def lone_message(track: Track, bench: Bench) -> Figures:
    with track(bench) as target, _checked_engine() as engine:
        target.seat(engine, target.address, 2, _LONE_RATE / 2)
        engine.start()
        return _latency(_sample(engine, bench.seconds * _LONE_SHARE))


def memory(table: Table, bench: Bench) -> Figures:
    """The players sit in pairs, in running matches in which nobody moves."""
    players, moves = bench.sizes.idle_players, bench.sizes.moves
    with table(bench) as target, _checked_engine() as engine:
        _seat(engine, target, 1, moves)  # what is loaded on first use is no player's
        before = target.server.resident_bytes()
        _seat(engine, target, players // 2, moves, first_table=1)
        engine.measure(bench.warm_up)
        return {"kib": (target.server.resident_bytes() - before) / players / 1024}


def idle(table: Table, bench: Bench) -> Figures:
    with table(bench) as target, _checked_engine() as engine:
        _seat(engine, target, bench.sizes.idle_connections // 2, bench.sizes.moves)
        engine.measure(bench.settling)
        meter = _Meter(target.server)
        engine.measure(bench.seconds)
        return {"busy_%": meter.read(1)["busy_%"]}


class _Meter:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._began, self._cpu, self._own_cpu = now(), server.cpu_seconds(), time.process_time()

    @property
    def seconds(self) -> float:
        return now() - self._began

    def read(self, count: int) -> Figures:
        seconds, cpu = self.seconds, self._server.cpu_seconds() - self._cpu
        return {
            "cpu_us": 1e6 * cpu / count,
            "rate": count / seconds,
            "seconds": seconds,
            "busy_%": 100 * cpu / seconds,
            "generator_busy_%": 100 * (time.process_time() - self._own_cpu) / seconds,
        }


@contextmanager
def _checked_engine() -> Iterator[Engine]:
    with running_engine() as engine:
        yield engine
        if errors := engine.finish():
            raise BenchmarkError(f"the clients saw errors: {errors}")


def _seat(
    engine: Engine, target: Target[SeatPair], matches: int, moves: int, first_table: int = 0
) -> Script:
    script = Script(engine, target.address, scripted_game(moves), pause=0)
    for first in range(0, matches, _WAVE):
        last = min(first + _WAVE, matches)
        for table in range(first, last):
            target.seat(script, first_table + table)
            engine.poll()
        engine.wait_until(partial(_are_seated, script, 2 * last), "Seating the players")
    return script


def _are_seated(script: Script, players: int) -> bool:
    return script.seated == players


def _sample(engine: Engine, seconds: float) -> Report:
    """Run for this long, or if nothing was timed by then, until something is."""
    report = engine.measure(seconds)
    return _sound(report if report.count else engine.measure(_LONGEST_LAP, 1))


def _sound(report: Report) -> Report:
    if report.errors or not report.count or report.seconds >= _LONGEST_LAP:
        raise BenchmarkError(f"the clients saw errors: {report.errors or 'the server fell silent'}")
    return report


def _latency(report: Report) -> Figures:
    assert report.p50_ms is not None
    assert report.p99_ms is not None
    return {"p50_ms": report.p50_ms, "p99_ms": report.p99_ms}
