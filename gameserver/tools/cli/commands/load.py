"""`gameserver load`: puts a daemon under a bounded load, and reports how it fared."""

import json
from contextlib import ExitStack
from dataclasses import asdict, replace

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.wire.sockets import raise_file_limit
from gameserver.tools.cli.server import Server, server_option
from gameserver.tools.load import relay, turns, world
from gameserver.tools.load.engine import Report, running_engine

_WARM_UP = 0.5


@click.command(context_settings={"show_default": True})
@click.argument("protocol", type=click.Choice([*turns.PLAYERS, *relay.RACERS]))
@server_option
@click.option("--game", help="Over native: play this real-time game, with random legal actions.")
@click.option("--seconds", type=click.FloatRange(0, 3600, min_open=True), default=10.0)
@click.option("--count", type=click.IntRange(1), default=10**7, help="Stop after this many.")
@click.option("--rooms", type=click.IntRange(1, 10_000), help="[default: 50 for turns, else 1]")
@click.option(
    "--rate", type=click.FloatRange(0, min_open=True), help="Turns: moves a second in all."
)
@click.option(
    "--moves",
    type=click.IntRange(turns.SHORTEST_GAME, turns.LONGEST_GAME),
    default=101,
    help="Turns: the length of each game, which is made odd.",
)
@click.option(
    "--players", type=click.IntRange(2, 127), default=8, help="Real time: players in a room."
)
@click.option(
    "--hertz", type=click.FloatRange(0.01, 1000), default=20.0, help="Real time: each one's rate."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def load(
    protocol: str,
    server: Server,
    game: str | None,
    seconds: float,
    count: int,
    rooms: int | None,
    rate: float | None,
    moves: int,
    players: int,
    hertz: float,
    as_json: bool,
) -> None:
    """Load a daemon of your own over PROTOCOL, and report the rate, the latency and any errors.

    Over gomokujson, xmlbot and native, pairs play Gomoku, as fast as they are answered unless a
    rate is given. With --game, they play a real-time game instead. Over superlab and objectpackets,
    rooms relay positions. The matches stay on record, and so do gomokujson's accounts.
    """
    if game and protocol != "native":
        raise click.UsageError("--game works only over native.")
    address = server.address_of("web" if protocol == "native" else protocol)
    if address is None:
        raise ConfigError(f"The daemon has no {protocol} listener without TLS.")
    raise_file_limit()
    with running_engine() as engine, ExitStack() as ending:
        ending.callback(engine.leave)
        if game:
            unit = "inputs"
            world.fill_worlds(engine, game, address, rooms or 1, players, hertz)
        elif protocol in turns.PLAYERS:
            unit = "moves"
            turns.seat_players(engine, protocol, address, rooms or 50, moves | 1, rate)
        else:
            unit = "deliveries"
            relay.fill_rooms(engine, protocol, address, rooms or 1, players, hertz)
        engine.start()
        engine.measure(min(seconds, _WARM_UP), count)
        report = replace(engine.measure(seconds, count), errors=engine.finish())
    click.echo(
        json.dumps({**asdict(report), "rate": report.rate}) if as_json else _tell(report, unit)
    )
    if report.errors:
        raise SystemExit(1)


def _tell(report: Report, unit: str) -> str:
    lines = [f"{report.count:,} {unit} in {report.seconds:.1f} s: {report.rate:,.0f} a second"]
    if report.count:
        lines.append(f"latency: p50 {report.p50_ms:.2f} ms, p99 {report.p99_ms:.2f} ms")
    lines.append(f"errors: {sum(report.errors.values())}")
    return "\n".join(lines + [f"  {times} times: {text}" for text, times in report.errors.items()])
