"""What the sandbox costs a bot, and what a rival can cost it: `python -m benchmarks.sandbox`."""

import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from twisted.internet.defer import Deferred
from twisted.internet.task import react

from gameserver.server.engines.process import BotProcess
from gameserver.server.engines.sandbox import NoSandbox, Sandbox
from gameserver.tools.contests.cores import share_cores, usable_cores

_THINKER = """
import time
began = time.perf_counter()
sum(range(20_000_000))
print(time.perf_counter() - began)
"""
_RIVALS = {  # each is bounded, in case the sandbox fails
    "thinks too": "while time.time() < end: pass",
    "keeps 128 processes busy": "[os.fork() for _ in range(7)]\nwhile time.time() < end: pass",
    "forks past its limit": "[os.fork() for _ in range(10)]\nwhile time.time() < end: pass",
    "allocates past its limit": "held = [b'x' * 2**24 for _ in range(128)]\ntime.sleep(5)",
}


async def first_output(
    reactor: Any, words: Sequence[str], folder: Path, sandbox: Sandbox | None
) -> tuple[float, bytes]:
    """The seconds from a bot's start to the first thing that it prints, and that thing."""
    outputs: list[tuple[float, bytes]] = []

    def printed(_: int, data: bytes) -> bool:
        outputs.append((time.perf_counter() - began, data))
        return True

    process, began = BotProcess(reactor, printed), time.perf_counter()
    process.start(words, folder, {}, 0, sandbox)
    await process.ended
    return outputs[0]


async def measure_start(reactor: Any, folder: Path, sandbox: Sandbox, rounds: int) -> None:
    pairs = [
        [(await first_output(reactor, ["echo"], folder, each))[0] for each in (None, sandbox)]
        for _ in range(10 * rounds)
    ]
    bare, inside = (statistics.median(each) * 1000 for each in zip(*pairs, strict=True))
    click.echo(f"A start takes {bare:.0f} ms, or {inside:.0f} ms in the sandbox.")
    click.echo(f"The sandbox adds {inside - bare:.0f} ms. The bound is 50 ms.")


async def measure_rivals(reactor: Any, folder: Path, sandbox: Sandbox, rounds: int) -> None:
    ((own, rivals),) = share_cores(usable_cores(), matches=1, seats=2)
    times: dict[str, list[float]] = {manner: [] for manner in _RIVALS}
    for manner in [*_RIVALS] * rounds:
        script = f"import os, time\nend = time.time() + 5\n{_RIVALS[manner]}"
        rival = BotProcess(reactor, lambda *_: True)
        rival.start([sys.executable, "-c", script], folder, {}, 0, replace(sandbox, cores=rivals))
        thinker = [sys.executable, "-c", _THINKER]
        _, seconds = await first_output(reactor, thinker, folder, replace(sandbox, cores=own))
        times[manner].append(float(seconds))
        rival.kill()
        await rival.ended
    for manner, each in times.items():
        click.echo(f"A move takes {statistics.median(each) * 1000:.0f} ms if the rival {manner}.")


@click.command(context_settings={"show_default": True})
@click.option("--rounds", type=click.IntRange(1, 100), default=5)
def main(rounds: int) -> None:
    """Print the medians of a bot's start, and of a fixed piece of work beside each rival."""

    async def measure(reactor: Any) -> None:
        await measure_start(reactor, folder, sandbox, rounds)
        await measure_rivals(reactor, folder, sandbox, rounds)

    with tempfile.TemporaryDirectory() as name:
        try:
            sandbox = Sandbox.find([folder := Path(name)], ())
        except NoSandbox as why:
            raise click.ClickException(str(why)) from None
        react(lambda reactor: Deferred.fromCoroutine(measure(reactor)))


if __name__ == "__main__":
    main()
