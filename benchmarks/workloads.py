"""What is measured, what it is compared with, and the bounds. To add a workload, add it here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from benchmarks import contenders, ladder, selfplay, stored_trials, trials
from benchmarks.bench import Bench, Figures, Sizes
from benchmarks.clients import cards
from examples.connect4 import ConnectFour
from gameserver import Game


@dataclass(frozen=True)
class Trial:
    name: str
    run: Callable[[Bench], Figures]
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
    headline: str = ""
    """Its words in the first table, if it belongs there."""


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    rows: Sequence[Row]
    has_one_round: bool = False
    """It is slow to measure, and is no race with a peer that a few percent would decide."""

    @property
    def trials(self) -> list[Trial]:
        named = (trial for row in self.rows for trial in (row.trial, row.against) if trial)
        return list(dict.fromkeys(named))


def workloads(sizes: Sizes) -> list[Workload]:
    return [
        *(each(sizes) for each in (_ladder, _paced, _turns, _cards)),
        _world(sizes, "world", has_fog=False, most_cpu=2.0),
        _world(sizes, "fog", has_fog=True, most_cpu=2.2),
        _selfplay(),
        *(
            each(sizes)
            for each in (_relay, _memory, _idle, _growth, _long, _correspondence, _cluster)
        ),
    ]


def _ladder(sizes: Sizes) -> Workload:
    ours = Trial("native", partial(trials.capacity, contenders.native))
    workerd = Trial("workerd", partial(trials.capacity, contenders.durable_objects), True)
    title = f"Moves a second with a p99 under {ladder.P99_BOUND_MS} ms"
    row = Row(title, "carried_hz", ours, workerd, 3, 6, f"{title}, against `workerd`")
    return Workload(
        "ladder", f"Ladder: Gomoku matches that move every {sizes.ladder_pause:g} s", [row]
    )


def _paced(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.paced, table), is_peer)

    ours = trial("native", contenders.native)
    workerd = trial("workerd", contenders.durable_objects, True)
    colyseus = trial("Colyseus", contenders.colyseus_schema, True)
    rate = f"{sizes.paced_rate:,g}"
    cpu, p99 = (
        partial(Row, "CPU per move", "cpu_us", ours),
        partial(Row, "p99 delay", "p99_ms", ours),
    )
    rows = [
        cpu(workerd, 1.15, 0.7, f"CPU a move at {rate} a second, against `workerd`"),
        cpu(colyseus),
        Row("Median delay", "p50_ms", ours, workerd),
        p99(workerd),
        p99(colyseus),
    ]
    return Workload(
        "paced", f"Paced: {sizes.matches:,} Gomoku matches, {rate} moves a second", rows
    )


def _turns(sizes: Sizes) -> Workload:
    def trial(name: str, table: contenders.Table, is_peer: bool = False) -> Trial:
        run = partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves)
        return Trial(name, run, is_peer)

    ours = trial("native", contenders.native)
    colyseus = trial("Colyseus", contenders.colyseus_schema, True)
    row = partial(Row, "CPU per move", "cpu_us")
    rows = [
        row(ours, colyseus, 1.25, 0.8, "CPU a move at full load, against Colyseus"),
        Row("p99 delay", "p99_ms", ours, colyseus, 1.3, 1.0, "The p99 there"),
        row(ours, trial("workerd", contenders.durable_objects, True)),
        row(ours, trial("boardgame.io", contenders.boardgame_io, True)),
        row(trial("gomokujson", contenders.gomokujson), ours),
        row(trial("xmlbot", contenders.xmlbot), ours),
        row(trial("native, interpreted", contenders.native_interpreted), ours),
    ]
    return Workload("turns", f"Turns: {sizes.matches:,} Gomoku matches, closed loop", rows)


def _cards(sizes: Sizes) -> Workload:
    run = partial(trials.turns, matches=sizes.card_tables, moves=cards.MOVES, seats=cards.SEATS)
    ours = Trial("native", partial(run, contenders.native_whist))
    peer = Trial("boardgame.io", partial(run, contenders.boardgame_whist), True)
    headline = "A move of cards, against boardgame.io"
    title = f"Cards: {sizes.card_tables} whist matches of {cards.SEATS} seats, closed loop"
    return Workload(
        "cards", title, [Row("CPU per move", "cpu_us", ours, peer, 0.45, 0.2, headline)]
    )


def _world(sizes: Sizes, name: str, has_fog: bool, most_cpu: float) -> Workload:
    ours = Trial("native", partial(trials.world, contenders.native_arena, has_fog=has_fog))
    peer = Trial(
        "Colyseus", partial(trials.world, contenders.colyseus_arena, has_fog=has_fog), True
    )
    headline = "A tick of the shared world, and with fog, against Colyseus"
    rows = [
        Row("CPU per tick", "tick_ms", ours, peer, most_cpu, 1.0, headline),
        Row("Bytes to a client", "kbps", ours, peer, 1.5, 1.0),
    ]
    title = f"{'World with fog' if has_fog else 'Shared world'}: {sizes.world_players} players"
    return Workload(name, title, rows)


def _selfplay() -> Workload:
    def row(name: str, game: type[Game], peer: str, wrapped: bool, headline: str) -> Row:
        ours = Trial(name, partial(selfplay.ours, game))
        theirs = Trial(peer, partial(selfplay.pettingzoo, wrapped=wrapped), True)
        return Row("Steps", "rate_hz", ours, theirs, 1.0, 3, f"{headline} `{peer}`")

    as_it_stands = "Steps of `examples/connect4.py` as it stands, against PettingZoo's"
    listed = "The same with a `legal_actions` of its own, against"
    rows = [
        row("derived actions", ConnectFour, "connect_four_v3.env()", True, as_it_stands),
        row("listed actions", selfplay.ListedConnectFour, "raw_env()", False, listed),
        Row("Playouts", "rate_hz", Trial("the built-in bot", selfplay.playouts)),
    ]
    return Workload("selfplay", "Self-play: Connect Four", rows)


def _relay(sizes: Sizes) -> Workload:
    def trial(name: str, track: contenders.Track, is_peer: bool = False) -> Trial:
        return Trial(name, partial(trials.relay, track), is_peer)

    ours = trial("superlab", contenders.superlab)
    colyseus = trial("Colyseus broadcast", contenders.colyseus_relay, True)
    row = partial(Row, "CPU per delivery", "cpu_us")
    rows = [
        row(ours, colyseus, 1.0),
        Row("p99 delay", "p99_ms", ours, colyseus, 1.5),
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
        "memory", f"Memory: {sizes.idle_players:,} idle WebSocket players", rows, has_one_round=True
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
    ]
    return Workload(
        "growth", f"Growth: xmlbot games of {sizes.short_moves} moves", rows, has_one_round=True
    )


def _idle(sizes: Sizes) -> Workload:
    held = Trial("native", partial(trials.idle, contenders.native))
    rows = [Row("Share of a core", "busy_%", held, must=1)]
    return Workload(
        "idle", f"Idle: {sizes.idle_connections:,} connections", rows, has_one_round=True
    )


def _long(sizes: Sizes) -> Workload:
    def pair(run: Callable[[Bench, int], Figures], where: str) -> tuple[Trial, Trial]:
        def trial(entries: int) -> Trial:
            return Trial(f"{entries:,} entries{where}", lambda bench: run(bench, entries))

        return trial(sizes.many_entries), trial(sizes.few_entries)

    alone, clustered = pair(stored_trials.long_match, ""), pair(stored_trials.adoption, ", cluster")
    rows = [
        Row("Restart", "restart_s", *alone, 2),
        Row("Adoption by another node", "adopt_ms", *clustered, 2),
        Row("Joining", "join_ms", *alone, 2),
        Row("Undo", "undo_ms", *alone, 2),
    ]
    return Workload("long", "Long matches", rows, has_one_round=True)


def _correspondence(sizes: Sizes) -> Workload:
    ours = Trial("native", stored_trials.correspondence)
    rows = [
        Row("Added RSS", "added_mib", ours, must=50),
        Row("Added start-up time", "added_s", ours, must=1),
        Row("Entering one", "enter_ms", ours, must=50),
    ]
    return Workload(
        "correspondence",
        f"Correspondence: {sizes.slow_matches:,} idle matches",
        rows,
        has_one_round=True,
    )


def _cluster(sizes: Sizes) -> Workload:
    def trial(name: str, forwarded: bool) -> Trial:
        table = partial(contenders.two_nodes, forwarded=forwarded)
        return Trial(name, partial(trials.turns, table, matches=sizes.matches, moves=sizes.moves))

    local, forwarded = trial("both players local", False), trial("one player forwarded", True)
    rows = [Row("CPU per move", "cpu_us", forwarded, local)]
    return Workload(
        "cluster", "Cluster: gomokujson turns, the CPU of both nodes", rows, has_one_round=True
    )
