"""`gameserver conform`: tests any server or client of a protocol, over its sockets alone."""

import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import click
from pydantic import SecretStr

from gameserver.framework.config import validate
from gameserver.framework.conformance.runner import run_cases
from gameserver.framework.conformance.subjects import (
    Address,
    Client,
    Server,
    run_command,
)
from gameserver.framework.conformance.trial import Bench, Options
from gameserver.framework.text import printable
from gameserver.framework.wire.client import netloc
from gameserver.tools.conformance import files, terminal
from gameserver.tools.conformance.errors import CannotRun, wrong_calls
from gameserver.tools.conformance.kits import load_kit, read_known_failures, select
from gameserver.tools.conformance.report import Report

_TIME_TO_START_BY_HAND = 120
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def host_and_port(text: str) -> Address:
    url = urlsplit(text if "://" in text else f"//{text}")
    if url.scheme in ("https", "wss"):
        raise ValueError("the kit does not speak TLS")
    if not url.hostname or not url.port:
        raise ValueError("give a host and a port, such as 127.0.0.1:8402")
    return url.hostname, url.port


def seconds(text: str) -> float:
    if not 0 < float(text) <= 3600:
        raise ValueError("give more than 0 seconds, and an hour at most")
    return float(text)


@click.command()
@click.argument("protocol")
@click.argument("address", metavar="[HOST:PORT]", type=host_and_port, required=False)
@click.option("--client", is_flag=True, help="Play the server's part, and test a client.")
@click.option("--run", metavar="COMMAND", help="Launches the client, given {host} and {port}.")
@click.option("-o", "--option", "pairs", metavar="NAME=VALUE", multiple=True, help="See --list.")
@click.option("--list", "only_list", is_flag=True, help="Show the rules, cases and options.")
@click.option("--only", metavar="ID", multiple=True, help="Run this case, or this rule's cases.")
@click.option("--strict", is_flag=True, help="Fail on D and X rules too.")
@click.option("--slow", is_flag=True, help="Run the cases that wait out long deadlines too.")
@click.option("--known-failures", type=Path, metavar="FILE", help="Cases that may fail.")
@click.option("--junit", type=_OUTPUT, help="Write the results as JUnit XML.")
@click.option("--html", type=_OUTPUT, help="Write the results as one page.")
@click.option(
    "--timeout",
    type=seconds,
    default=5.0,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each message.",
)
@click.option("--jobs", type=click.IntRange(1, 64), help="Cases at once.  [default: 16; clients 2]")
@click.option("-v", "--verbose", is_flag=True, help="Show every case's whole transcript.")
@wrong_calls()
def conform(
    protocol: str,
    address: Address | None,
    client: bool,
    run: str | None,
    pairs: tuple[str, ...],
    only_list: bool,
    only: tuple[str, ...],
    strict: bool,
    slow: bool,
    known_failures: Path | None,
    junit: Path | None,
    html: Path | None,
    timeout: float,
    jobs: int | None,
    verbose: bool,
) -> None:
    """Test the server at HOST:PORT against PROTOCOL's rules, or with --client, test a client.

    The cases play real matches and may make accounts, so use a server that nobody else is on. The
    status is 0 for a pass, 1 for a failure, and 2 if the test could not be run.
    """
    kit, console = load_kit(protocol), terminal.make_console()
    client = client or run is not None
    if not (cases := select(kit.cases_for(clients=client), only)):
        raise CannotRun(f"The kit has no cases for {'clients' if client else 'servers'}.")
    if only_list:
        terminal.list_cases(console, kit, cases, with_all_rules=not (only or client))
        return
    values = dict(pair.partition("=")[::2] for pair in pairs)
    options = validate(kit.options, values, Path.cwd(), "-o")
    known = read_known_failures(known_failures, kit) if known_failures else frozenset()
    subject = _client(address, run, console.print) if client else _server(address)
    for path in filter(None, (junit, html)):
        path.parent.mkdir(parents=True, exist_ok=True)

    where = [netloc(address)] if address else []
    command = ["gameserver", "conform", protocol, *where, *_option_words(values, options)]
    command += ["--client"] * client + (["--run", run] if run else [])
    command += ["--strict"] * strict + ["--slow"] * slow
    command += ["--timeout", f"{timeout:g}"] * (timeout != Bench.timeout)
    title = f"{protocol} client" if client else printable(f"{protocol} server at {where[0]}")
    report = Report(title, command, cases, strict, known)

    began = time.monotonic()
    jobs = 1 if client and address else jobs or (2 if client else 16)
    with closing(run_cases(cases, Bench(subject, options, timeout, slow), jobs)) as results:
        terminal.follow(console, map(report.add, results), len(cases))
    report.seconds = time.monotonic() - began
    terminal.conclude(console, report, verbose)
    if junit:
        junit.write_bytes(files.junit(report))
    if html:
        html.write_bytes(files.html(report))
    if not report.has_passed:
        raise click.exceptions.Exit(1)


def _server(address: Address | None) -> Server:
    if address is None:
        raise CannotRun("Give the server's HOST:PORT, or --client to test a client.")
    return Server(address)


def _client(address: Address | None, run: str | None, say: Callable[[str], None]) -> Client:
    @contextmanager
    def by_hand(address: Address, _: object) -> Iterator[Callable[[], None]]:
        say(f"Connect the client to {netloc(address)} now.")
        yield lambda: None

    if run is None:
        if address is None:
            raise CannotRun("Give --run to launch the client, or a HOST:PORT to wait for it on.")
        return Client(by_hand, address, _TIME_TO_START_BY_HAND)
    try:
        words = shlex.split(run)
    except ValueError as error:
        raise CannotRun(f"--run: {error}.") from None
    if not words or (address is None and "{port}" not in run):
        raise CannotRun("--run needs a command with {port} in it, or a HOST:PORT to listen on.")
    return Client(partial(run_command, words), address or Client.address)


def _option_words(values: dict[str, str], options: Options) -> Iterator[str]:
    for name, value in values.items():
        yield "-o"
        yield f"{name}={'…' if isinstance(getattr(options, name), SecretStr) else value}"
