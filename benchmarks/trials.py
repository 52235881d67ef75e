"""The measurements. Each starts a fresh server, loads it, and gives one round's figures."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks import ladder
from benchmarks.bench import Bench, Figures
from benchmarks.clients.arena import World
from benchmarks.contenders import WAVE, Field, SeatTable, Table, Target, Track
from benchmarks.servers import BenchmarkError, Server
from benchmarks.timetable import Timetable
from gameserver.tools.load.engine import Engine, Report, now, running_engine
from gameserver.tools.load.turns import Script, scripted_game

_LONGEST_LAP = 120


def turns(table: Table, bench: Bench, matches: int, moves: int, seats: int = 2) -> Figures:
    """Closed loop. A lap is a game at each table: whole laps give ends and starts their due."""
    with table(bench) as target, _checked_engine() as engine:
        _seat(engine, target, matches, moves, seats)
        lap = matches * moves
        laps = max(1, round(bench.seconds * _warm_up(engine, target.warm_up, bench).rate / lap))
        meter = _Meter(target.server)
        report = _sound(engine.measure(_LONGEST_LAP, laps * lap))
        return meter.read(report.count) | _latency(report)


def paced(table: Table, bench: Bench) -> Figures:
    sizes = bench.sizes
    with table(bench) as target, _checked_engine() as engine:
        timetable = Timetable(engine, target, sizes.moves, sizes.matches / sizes.paced_rate)
        return open_loop(timetable, target.server, bench.seconds, sizes.matches)


def capacity(table: Table, bench: Bench) -> Figures:
    sizes = bench.sizes
    with table(bench) as target, _checked_engine() as engine:
        timetable = Timetable(engine, target, sizes.moves, sizes.ladder_pause)
        run = partial(open_loop, timetable, target.server, bench.seconds)
        return ladder.climb(run, sizes.fewest_on_ladder, sizes.most_on_ladder, timetable.pause)


def open_loop(timetable: Timetable, server: Server, seconds: float, matches: int) -> Figures:
    """Every move that is due in the window is timed, however long after it that takes."""
    timetable.seat(matches)
    with _without_collector():
        meter = _Meter(server)
        report = _sound(timetable.engine.measure(_LONGEST_LAP, timetable.run(matches, seconds)))
        figures = meter.read(report.count) | _latency(report)
    timetable.rest()
    slips = sorted(timetable.slips)
    return figures | {"generator_slip_ms": 1000 * slips[int(0.99 * len(slips))]}


def world(field: Field, bench: Bench, has_fog: bool) -> Figures:
    size = bench.sizes.world_players
    with field(bench, has_fog) as target, _checked_engine() as engine:
        target.seat(
            arena := World(engine, target.address, size, bench.sizes.steering_hertz, has_fog)
        )
        _warm_up(engine, target.warm_up, bench)
        meter, views, bytes_read = _Meter(target.server), arena.views, engine.bytes_read
        report = _sample(engine, bench.seconds)
        figures = meter.read((arena.views - views) / size)
        traffic = (engine.bytes_read - bytes_read) / size / figures["seconds"] / 1000
        return figures | _latency(report) | {"tick_ms": figures["cpu_us"] / 1000, "kbps": traffic}


def relay(track: Track, bench: Bench) -> Figures:
    sizes = bench.sizes
    with track(bench) as target, _checked_engine() as engine:
        for _ in range(sizes.rooms):
            target.seat(engine, target.address, sizes.room_size, sizes.hertz)
        _warm_up(engine, target.warm_up, bench)
        meter = _Meter(target.server)
        report = _sample(engine, bench.seconds)
        return meter.read(report.count) | _latency(report)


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

    def read(self, count: float) -> Figures:
        seconds, cpu = self.seconds, self._server.cpu_seconds() - self._cpu
        return {
            "cpu_us": 1e6 * cpu / count,
            "rate_hz": count / seconds,
            "seconds": seconds,
            "busy_%": 100 * cpu / seconds,
            "generator_busy_%": 100 * (time.process_time() - self._own_cpu) / seconds,
        }


@contextmanager
def _without_collector() -> Iterator[None]:
    """A pause of the generator would count as the server's delay."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _checked_engine() -> Iterator[Engine]:
    with running_engine() as engine:
        yield engine
        if errors := engine.finish():
            raise BenchmarkError(f"the clients saw errors: {errors}")


def _seat(
    engine: Engine,
    target: Target[SeatTable],
    matches: int,
    moves: int,
    seats: int = 2,
    first_table: int = 0,
) -> None:
    script = Script(engine, target.address, scripted_game(moves | 1), pause=0)
    for first in range(0, matches, WAVE):
        last = min(first + WAVE, matches)
        for table in range(first, last):
            target.seat(script, first_table + table)
            engine.poll()
        engine.wait_until(partial(_are_seated, script, seats * last), "Seating the players")


def _are_seated(script: Script, players: int) -> bool:
    return script.seated == players


def _warm_up(engine: Engine, seconds: float, bench: Bench) -> Report:
    engine.start()
    engine.measure(seconds)
    return _sample(engine, bench.warm_up / 3)  # to catch up: ranking those latencies was a pause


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
