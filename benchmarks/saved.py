"""Every round's figures, as a JSON file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.bench import Sizes
from benchmarks.machine import LOAD
from benchmarks.runner import Result
from benchmarks.servers import BenchmarkError
from benchmarks.workloads import Workload


def save(file: Path, results: Sequence[Result], facts: Mapping[str, str], sizes: Sizes) -> None:
    rounds = {result.workload.name: result.rounds for result in results}
    document = {"machine": facts, "sizes": asdict(sizes), "workloads": rounds}
    file.write_text(json.dumps(document, indent=2) + "\n")


def load(file: Path, workloads: Sequence[Workload], facts: Mapping[str, str]) -> list[Result]:
    """Only if they can stand in one report with figures that are taken under these `facts`."""
    if not file.exists():
        raise BenchmarkError("nothing was published from this checkout, so publish a whole run")
    document = json.loads(file.read_text())
    for name, fact in facts.items():
        if name != LOAD and (then := document["machine"].get(name)) != fact:
            raise BenchmarkError(f"the published figures have another setting. {name}: {then}")
    return [Result(each, document["workloads"].get(each.name, {})) for each in workloads]
