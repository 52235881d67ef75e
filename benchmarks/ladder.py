"""Finds the highest rate that a server carries, by doubling the load and then bisecting."""

from collections.abc import Callable, Mapping

from benchmarks.bench import Figures

P99_BOUND_MS = 50
_KEEPS_UP = 0.95
"""The least share of the offered rate. The last answers come after the window, so it is not 1."""
_BISECTIONS = 4
_RUNG = "p99_ms at "


def climb(run: Callable[[int], Figures], first: int, most: int, pause: float) -> Figures:
    """`run` measures so many matches, which each move once in every `pause`."""
    rungs: dict[int, Figures] = {}

    def keeps_up(matches: int) -> bool:
        return rungs[matches]["rate_hz"] >= _KEEPS_UP * matches / pause

    def best_and_next() -> tuple[int, int]:
        passed = (n for n, rung in rungs.items() if keeps_up(n) and rung["p99_ms"] < P99_BOUND_MS)
        best = max(passed, default=0)
        return best, min((n for n in rungs if n > best), default=best)

    matches = first
    while (
        matches <= most
    ):  # a bad p99 alone does not end it, since one stall of the disk gives that
        rungs[matches] = run(matches)
        if not keeps_up(matches):
            break
        matches *= 2
    for _ in range(_BISECTIONS):
        if (matches := sum(best_and_next()) // 2) and matches not in rungs:
            rungs[matches] = run(matches)
    best, limit = best_and_next()
    return (
        {"carried_hz": best / pause, "is_at_top": best == limit}
        | {key: value for key, value in rungs[limit].items() if key.startswith("generator")}
        | {f"{_RUNG}{n / pause:g}": rung["p99_ms"] for n, rung in rungs.items()}
    )


def points(figures: Mapping[str, float]) -> list[tuple[float, float]]:
    """Each rate that a climb tried, with its p99."""
    rungs = (key for key in figures if key.startswith(_RUNG))
    return sorted((float(key.removeprefix(_RUNG)), figures[key]) for key in rungs)
