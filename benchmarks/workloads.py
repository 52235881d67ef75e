"""What is measured, what it is compared with, and the bounds. To add a workload, add it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks import contenders, trials
from benchmarks.bench import Bench, Sizes


@dataclass(frozen=True)
class Trial:
    name: str
    run: Callable[[Bench], trials.Figures]
    is_peer: bool = False


@dataclass(frozen=True)
class Row:
    """One figure of a trial. The bounds are on its ratio to `against`'s, or else on itself."""

    title: str
    figure: str
    trial: Trial
    against: Trial | None = None
    must: float | None = None
    aim: float | None = None


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    rows: Sequence[Row]

    @property
    def trials(self) -> list[Trial]:
        named = (trial for row in self.rows for trial in (row.trial, row.against) if trial)
        return list(dict.fromkeys(named))


def workloads(sizes: Sizes) -> list[Workload]:
    return [each(sizes) for each in (_turns, _relay, _memory, _latency, _growth, _idle, _cluster)]


def _turns(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        run = partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves)
        return Trial(name, run, is_peer)

    ours = trial("gomokujson", contenders.gomokujson)
    row = partial(Row, "CPU per move", "cpu_us")
    rows = [
        row(ours, trial("boardgame.io", contenders.boardgame_io, True), 0.20, 0.10),
        row(ours, trial("Colyseus, schema state", contenders.colyseus_schema, True), 0.80, 0.45),
        row(ours, trial("Colyseus, bare broadcast", contenders.colyseus_bare, True), 1.7, 1.0),
        row(trial("xmlbot", contenders.xmlbot), ours, 1.5),
        row(trial("gomokujson, interpreted", contenders.gomokujson_interpreted), ours),
    ]
    return Workload("turns", f"Turns: {sizes.matches:,} Gomoku matches, closed loop", rows)


def _relay(sizes: Sizes) -> Workload:
    def trial(name: str, track: contenders.Track, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.relay, track), is_peer)

    ours = trial("superlab", contenders.superlab)
    colyseus = trial("Colyseus broadcast", contenders.colyseus_relay, True)
    row = partial(Row, "CPU per delivery", "cpu_us")
    rows = [
        row(ours, colyseus, 1.0),
        Row("Median delay", "p50_ms", ours, colyseus, 1.5),
        Row("p99 delay", "p99_ms", ours, colyseus, 1.5),
        row(ours, trial("bare Twisted", contenders.twisted_relay, True)),
        row(trial("objectpackets", contenders.objectpackets), ours, 1.5),
        row(trial("superlab, interpreted", contenders.superlab_interpreted), ours),
    ]
    title = f"Relay: {sizes.rooms} rooms of {sizes.room_size} at {sizes.hertz:g} Hz"
    return Workload("relay", title, rows)


def _memory(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.memory, table), is_peer)

    row = partial(Row, "RSS per player", "kib", trial("native", contenders.native))
    rows = [
        row(trial("Colyseus, schema state", contenders.colyseus_schema, True), 0.50, 0.25),
        row(trial("Colyseus, bare broadcast", contenders.colyseus_bare, True), 0.50, 0.25),
    ]
    return Workload("memory", f"Memory: {sizes.idle_players:,} idle WebSocket players", rows)


def _latency(sizes: Sizes) -> Workload:
    half = Trial("gomokujson, half load", partial(trials.half_load, contenders.gomokujson))
    move = Trial("gomokujson, alone", partial(trials.lone_move, contenders.gomokujson))
    message = Trial("superlab, alone", partial(trials.lone_message, contenders.superlab))
    rows = [
        Row("p99 of a move", "p99_ms", half, must=10),
        Row("The same, if all the games end together", "burst_ms", half),
        Row("CPU per move", "cpu_us", half),
        Row("Share of the saturating rate", "load_%", half),
        Row("Median of a move", "p50_ms", move),
        Row("Median of a relayed message", "p50_ms", message),
    ]
    return Workload("latency", "Latency", rows)


def _growth(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, matches: int) -> Trial:
        return Trial(name, partial(trials.turns, table, matches=matches, moves=sizes.short_moves))

    few = trial(f"{sizes.few_matches:,} matches", contenders.xmlbot, sizes.few_matches)
    many = trial(f"{sizes.many_matches:,} matches", contenders.xmlbot, sizes.many_matches)
    name = f"{few.name}, {sizes.archive:,} archived"
    archived = trial(name, contenders.xmlbot_with_archive, sizes.few_matches)
    rows = [
        Row("CPU per move", "cpu_us", many, few, 1.25),
        Row("CPU per move", "cpu_us", archived, few, 1.25),
        Row("Start-up", "start_up_s", archived, few),
    ]
    return Workload("growth", f"Growth: xmlbot games of {sizes.short_moves} moves", rows)


def _idle(sizes: Sizes) -> Workload:
    held = Trial("native", partial(trials.idle, contenders.native))
    rows = [Row("Share of a core", "busy_%", held, must=1)]
    return Workload("idle", f"Idle: {sizes.idle_connections:,} connections", rows)


def _cluster(sizes: Sizes) -> Workload:
    def trial(name: str, forwarded: bool) -> Trial:
        table = partial(contenders.two_nodes, forwarded=forwarded)
        return Trial(name, partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves))

    local, forwarded = trial("both players local", False), trial("one player forwarded", True)
    rows = [Row("CPU per move", "cpu_us", local), Row("CPU per move", "cpu_us", forwarded, local)]
    return Workload("cluster", "Cluster: gomokujson turns, the CPU of both nodes", rows)
