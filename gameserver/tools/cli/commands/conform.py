"""`gameserver conform`: tests any server or client of a protocol, over its sockets alone."""

import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click
from pydantic import SecretStr

from gameserver.framework.conformance.runner import Sessions, run_cases
from gameserver.framework.conformance.sessions import Step, read_steps
from gameserver.framework.conformance.subjects import (
    Address,
    Client,
    PipedClient,
    Server,
    run_command,
)
from gameserver.framework.conformance.trial import Bench, Options
from gameserver.framework.settings import ConfigError
from gameserver.framework.tables import validate
from gameserver.framework.text import printable
from gameserver.framework.wire.client import netloc
from gameserver.tools.cli.errors import one_line_errors
from gameserver.tools.conformance import files, terminal
from gameserver.tools.conformance.addresses import Url, client_context, parse_url, server_context
from gameserver.tools.conformance.kits import load_kit, read_known_failures, select, with_surveys
from gameserver.tools.conformance.report import Conclusion, Report

_TIME_TO_START_BY_HAND = 120
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_STATUS = {Conclusion.PASS: 0, Conclusion.FAIL: 1, Conclusion.INCONCLUSIVE: 3}


def seconds(text: str) -> float:
    if not 0 < float(text) <= 3600:
        raise ValueError("give more than 0 seconds, and an hour at most")
    return float(text)


@click.command()
@click.argument("protocol")
@click.argument("url", metavar="[ADDRESS]", type=parse_url, required=False)
@click.option("--client", is_flag=True, help="Play the server's part, and test a client.")
@click.option("--run", metavar="COMMAND", help="Launches the client, given {host} and {port}.")
@click.option("-o", "--option", "pairs", metavar="NAME=VALUE", multiple=True, help="See --list.")
@click.option("--list", "only_list", is_flag=True, help="Show the rules, cases and options.")
@click.option("--only", metavar="ID", multiple=True, help="Run this case, or this rule's cases.")
@click.option("--strict", is_flag=True, help="Fail on D and X rules too.")
@click.option("--slow", is_flag=True, help="Run the cases that wait out long deadlines too.")
@click.option("--seed", type=int, default=Sessions.seed, help="That of the first random session.")
@click.option(
    "--sessions",
    type=click.IntRange(1, 1000),
    default=Sessions.count,
    show_default=True,
    help="How many random sessions to play.",
)
@click.option("--steps", type=read_steps, help="Play this session alone, as a report gives it.")
@click.option("--known-failures", type=Path, metavar="FILE", help="Cases that may fail.")
@click.option(
    "--certificate",
    type=_INPUT,
    help="For TLS, in PEM: the certificate to trust, or with --client the kit's own, with its key.",
)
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
@click.option("-v", "--verbose", is_flag=True, help="Show every case, with its whole transcript.")
@one_line_errors(status=2)  # since 1 is a verdict
def conform(
    protocol: str,
    url: Url | None,
    client: bool,
    run: str | None,
    pairs: tuple[str, ...],
    only_list: bool,
    only: tuple[str, ...],
    strict: bool,
    slow: bool,
    seed: int,
    sessions: int,
    steps: tuple[Step, ...] | None,
    known_failures: Path | None,
    certificate: Path | None,
    junit: Path | None,
    html: Path | None,
    timeout: float,
    jobs: int | None,
    verbose: bool,
) -> None:
    """Test the server at ADDRESS against PROTOCOL's rules, or with --client, test a client.

    ADDRESS is HOST:PORT, or for TLS an address that starts with tls://, wss:// or https://. The
    cases play real matches and may make accounts, so use a server that nobody else is on.

    The status is 0 for a pass, 1 for a failure, 2 if the test could not be run, and 3 if it left
    rules untested.
    """
    kit, console = load_kit(protocol), terminal.make_console()
    client = client or run is not None or kit.is_piped
    if not (cases := select(kit.cases_for(clients=client), only)):
        raise ConfigError(f"The kit has no cases for {'clients' if client else 'servers'}.")
    if only_list:
        terminal.list_cases(console, kit, cases, with_all_rules=not (only or client))
        return
    values = dict(pair.partition("=")[::2] for pair in pairs)
    options = validate(kit.options, values, Path.cwd(), "-o")
    known = read_known_failures(known_failures, kit) if known_failures else frozenset()
    verbs = {verb for case in cases if case.model for verb in case.model.weights}
    if unknown := {step.verb for step in steps or ()} - verbs:
        raise ConfigError(f"--steps: no session of these cases has the step {min(unknown)!r}.")
    subject: Server | Client | PipedClient
    if kit.is_piped:
        subject = _piped_client(url, run)
    elif client:
        subject = _client(url, run, certificate, console.print)
    else:
        subject = _server(url, certificate)
    for path in filter(None, (junit, html)):
        path.parent.mkdir(parents=True, exist_ok=True)

    where = [str(url)] if url else []
    command = ["gameserver", "conform", protocol, *where, *_option_words(values, options)]
    command += ["--client"] * client + (["--run", run] if run else [])
    command += ["--strict"] * strict + ["--slow"] * slow
    command += ["--certificate", str(certificate)] if certificate else []
    command += ["--timeout", f"{timeout:g}"] * (timeout != Bench.timeout)
    title = f"{protocol} client" if client else printable(f"{protocol} server at {where[0]}")
    report = Report(title, command, kit, cases, not (only or client), options, strict, known)

    began = time.monotonic()
    jobs = 1 if client and url else jobs or (2 if client else 16)
    bench = Bench(subject, options, timeout, slow)
    cases = with_surveys(kit, cases, options)
    with closing(run_cases(cases, bench, jobs, Sessions(seed, sessions, steps))) as results:
        terminal.follow(console, map(report.add, results), len(cases), verbose)
    report.found = bench.choices.sentences
    if run and kit.advise:
        report.advice = kit.advise(bench, {it.case.id for it in report.results if it.expected})
    report.seconds = time.monotonic() - began
    terminal.conclude(console, report, verbose)
    if junit:
        junit.write_bytes(files.junit(report))
    if html:
        html.write_bytes(files.html(report))
    raise click.exceptions.Exit(_STATUS[report.conclusion])


def _server(url: Url | None, certificate: Path | None) -> Server:
    if url is None:
        raise ConfigError("Give the server's HOST:PORT, or --client to test a client.")
    if certificate and not url.is_secure:
        raise ConfigError(
            "--certificate needs an address that starts with tls://, wss:// or https://."
        )
    tls = client_context(certificate) if url.is_secure else None
    return Server(url.address, tls, url.websocket_path)


def _client(
    url: Url | None, run: str | None, certificate: Path | None, say: Callable[[str], None]
) -> Client:
    @contextmanager
    def by_hand(address: Address, _: object) -> Iterator[Callable[[], None]]:
        say(f"Connect the client to {netloc(address)} now.")
        yield lambda: None

    if url and url.is_secure and not certificate:
        raise ConfigError(
            "To serve TLS, the kit needs --certificate with a certificate and its key."
        )
    address = url.address if url else None
    tls = server_context(certificate) if certificate else None
    if run is None:
        if address is None:
            raise ConfigError("Give --run to launch the client, or a HOST:PORT to wait for it on.")
        return Client(by_hand, address, _TIME_TO_START_BY_HAND, tls)
    if not (words := _words(run)) or (address is None and "{port}" not in run):
        raise ConfigError("--run needs a command with {port} in it, or a HOST:PORT to listen on.")
    return Client(partial(run_command, words), address or Client.address, tls=tls)


def _piped_client(url: Url | None, run: str | None) -> PipedClient:
    if url or not (words := _words(run or "")):
        raise ConfigError("This protocol has no address. Give --run with the bot's command.")
    return PipedClient(words)


def _words(run: str) -> list[str]:
    try:
        return shlex.split(run)
    except ValueError as error:
        raise ConfigError(f"--run: {error}.") from None


def _option_words(values: dict[str, str], options: Options) -> Iterator[str]:
    for name, value in values.items():
        yield "-o"
        yield f"{name}={'…' if isinstance(getattr(options, name), SecretStr) else value}"
