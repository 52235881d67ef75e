"""What is measured, what it is compared with, and the bounds. To add a workload, add it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks import contenders, stored_trials, trials
from benchmarks.bench import Bench, Sizes
from benchmarks.clients import cards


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
    is_steady: bool = False
    """Its figures hardly vary and are slow to take, so one round is enough."""

    @property
    def trials(self) -> list[Trial]:
        named = (trial for row in self.rows for trial in (row.trial, row.against) if trial)
        return list(dict.fromkeys(named))


def workloads(sizes: Sizes) -> list[Workload]:
    return [
        _turns(sizes),
        _paced(sizes),
        _cards(sizes),
        _world(sizes, "world", has_fog=False, most_cpu=1.25, aim_cpu=0.8),
        _world(sizes, "fog", has_fog=True, most_cpu=2.0, aim_cpu=1.0),
        *(
            each(sizes)
            for each in (_relay, _memory, _idle, _growth, _long, _correspondence, _cluster)
        ),
    ]


def _delays(ours: Trial, peer: Trial, must: float | None = None) -> list[Row]:
    return [
        Row("Median delay", "p50_ms", ours, peer, must),
        Row("p99 delay", "p99_ms", ours, peer, must),
    ]


def _turns(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        run = partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves)
        return Trial(name, run, is_peer)

    ours, gomokujson = (
        trial("native", contenders.native),
        trial("gomokujson", contenders.gomokujson),
    )
    colyseus = trial("Colyseus, schema state", contenders.colyseus_schema, True)
    row = partial(Row, "CPU per move", "cpu_us")
    rows = [
        row(ours, colyseus, 1.1, 0.7),
        *_delays(ours, colyseus),
        row(ours, trial("Colyseus, bare broadcast", contenders.colyseus_bare, True)),
        row(ours, trial("boardgame.io", contenders.boardgame_io, True)),
        row(gomokujson, colyseus),
        row(trial("xmlbot", contenders.xmlbot), gomokujson),
        row(trial("native, interpreted", contenders.native_interpreted), ours),
    ]
    return Workload("turns", f"Turns: {sizes.matches:,} Gomoku matches, closed loop", rows)


def _paced(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.paced, table), is_peer)

    ours, rows = trial("native", contenders.native), []
    for peer in (
        trial("Colyseus, schema state", contenders.colyseus_schema, True),
        trial("boardgame.io", contenders.boardgame_io, True),
    ):
        rows += [Row("CPU per move", "cpu_us", ours, peer), *_delays(ours, peer)]
    title = f"Paced: the same matches at {sizes.paced_rate:,g} moves a second"
    return Workload("paced", title, rows)


def _cards(sizes: Sizes) -> Workload:
    run = partial(trials.turns, matches=sizes.card_tables, moves=cards.MOVES, seats=cards.SEATS)
    ours = Trial("native", partial(run, contenders.native_whist))
    peer = Trial("boardgame.io", partial(run, contenders.boardgame_whist), True)
    rows = [Row("CPU per move", "cpu_us", ours, peer, 0.4, 0.2), *_delays(ours, peer)]
    title = f"Cards: {sizes.card_tables} whist matches of {cards.SEATS} seats, closed loop"
    return Workload("cards", title, rows)


def _world(sizes: Sizes, name: str, has_fog: bool, most_cpu: float, aim_cpu: float) -> Workload:
    def trial(name: str, field: contenders.Field, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.world, field, has_fog=has_fog), is_peer)

    ours = trial("native", contenders.native_arena)
    peer = trial("Colyseus", contenders.colyseus_arena, True)
    rows = [
        Row("CPU per tick", "tick_ms", ours, peer, most_cpu, aim_cpu),
        Row("Bytes to a client", "kbps", ours, peer, 1.5, 1.0),
        Row("Bytes to a client", "kbps", trial("native, JSON", contenders.native_arena_json), peer),
        *_delays(ours, peer),
        Row("Tick rate", "rate_hz", ours, peer),
    ]
    title = f"{'World with fog' if has_fog else 'Shared world'}: {sizes.world_players} players"
    return Workload(name, title, rows)


def _relay(sizes: Sizes) -> Workload:
    def trial(name: str, track: contenders.Track, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.relay, track), is_peer)

    ours = trial("superlab", contenders.superlab)
    colyseus = trial("Colyseus broadcast", contenders.colyseus_relay, True)
    row = partial(Row, "CPU per delivery", "cpu_us")
    rows = [
        row(ours, colyseus, 1.0),
        *_delays(ours, colyseus, 1.5),
        row(trial("objectpackets", contenders.objectpackets), ours, 1.5),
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
    return Workload(
        "memory", f"Memory: {sizes.idle_players:,} idle WebSocket players", rows, is_steady=True
    )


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
    return Workload("idle", f"Idle: {sizes.idle_connections:,} connections", rows, is_steady=True)


def _long(sizes: Sizes) -> Workload:
    def pair(run: Callable[[Bench, int], trials.Figures], where: str) -> tuple[Trial, Trial]:
        def trial(entries: int) -> Trial:
            return Trial(f"{entries:,} entries{where}", lambda bench: run(bench, entries))

        return trial(sizes.many_entries), trial(sizes.few_entries)

    alone, clustered = pair(stored_trials.long_match, ""), pair(stored_trials.adoption, ", cluster")
    rows = [
        Row("Restart", "restart_s", *alone, 2),
        Row("Adoption by another node, its CPU", "cpu_ms", *clustered, 2),
        Row("Adoption by another node, the wait", "adopt_ms", *clustered, 2),
        Row("Joining", "join_ms", *alone, 2),
        Row("Watching", "watch_ms", *alone, 2),
        Row("Undo", "undo_ms", *alone, 2),
    ]
    return Workload("long", "Long matches", rows)


def _correspondence(sizes: Sizes) -> Workload:
    ours = Trial("native", stored_trials.correspondence)
    rows = [
        Row("Added RSS", "added_mib", ours, must=50),
        Row("Added start-up time", "added_s", ours, must=1),
        Row("Entering one", "enter_ms", ours, must=50),
    ]
    return Workload("correspondence", f"Correspondence: {sizes.slow_matches:,} idle matches", rows)


def _cluster(sizes: Sizes) -> Workload:
    def trial(name: str, forwarded: bool) -> Trial:
        table = partial(contenders.two_nodes, forwarded=forwarded)
        return Trial(name, partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves))

    local, forwarded = trial("both players local", False), trial("one player forwarded", True)
    rows = [Row("CPU per move", "cpu_us", local), Row("CPU per move", "cpu_us", forwarded, local)]
    return Workload("cluster", "Cluster: gomokujson turns, the CPU of both nodes", rows)
