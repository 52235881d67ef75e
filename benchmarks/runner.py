"""Runs a workload's rounds, and sums up their figures."""

import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.bench import Bench, Figures
from benchmarks.servers import BenchmarkError
from benchmarks.workloads import Trial, Workload
from gameserver.framework.wire.client import UnexpectedMessage


@dataclass(frozen=True)
class Spread:
    median: float
    low: float
    high: float


@dataclass(frozen=True)
class Result:
    workload: Workload
    rounds: dict[str, list[Figures]]
    """By the trial's name."""

    def spread(self, trial: Trial | None, figure: str) -> Spread | None:
        rounds = self.rounds.get(trial.name, []) if trial else []
        values = [figures[figure] for figures in rounds if figure in figures]
        return Spread(statistics.median(values), min(values), max(values)) if values else None


def run(
    workload: Workload,
    bench: Bench,
    rounds: int,
    *,
    wanted: Callable[[Trial], bool],
    tell: Callable[[str], None],
) -> Result:
    """Every other round runs backwards, so that a drift in the machine favours no one."""
    trials = list(filter(wanted, workload.trials))
    result = Result(workload, {trial.name: [] for trial in trials})
    rounds = 1 if workload.has_one_round else rounds
    for number in range(1, rounds + 1):
        for trial in trials if number % 2 else reversed(trials):
            where = f"{workload.name} {number}/{rounds}, {trial.name}"
            os.sync()  # or this trial's syncs would wait for the last one's files to be deleted
            try:
                figures = trial.run(bench)
            except (BenchmarkError, UnexpectedMessage, OSError) as error:
                raise BenchmarkError(f"{where}: {error}") from error
            result.rounds[trial.name].append(figures)
            tell(f"{where}: " + ", ".join(f"{key} {value:.2f}" for key, value in figures.items()))
    return result
