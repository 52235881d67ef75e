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

    def carries(matches: int) -> bool:
        """A rate gets a second try, since one stall of the disk is enough to fail it."""
        tries = []
        for _ in range(2):
            rungs[matches] = rung = run(matches)
            if rung["p99_ms"] < P99_BOUND_MS and rung["rate_hz"] >= _KEEPS_UP * matches / pause:
                return True
            tries.append(rung)
        rungs[matches] = min(tries, key=lambda rung: rung["p99_ms"])
        return False

    best, limit = 0, first
    while limit <= most and carries(limit):
        best, limit = limit, 2 * limit
    if is_at_top := limit > most:
        limit = best
    for _ in range(_BISECTIONS):
        if (middle := (best + limit) // 2) > best:
            best, limit = (middle, limit) if carries(middle) else (best, middle)
    return (
        {"carried_hz": best / pause, "is_at_top": is_at_top}
        | {key: value for key, value in rungs[limit].items() if key.startswith("generator")}
        | {f"{_RUNG}{n / pause:g}": rung["p99_ms"] for n, rung in rungs.items()}
    )


def points(figures: Mapping[str, float]) -> list[tuple[float, float]]:
    """Each rate that a climb tried, with its p99."""
    rungs = (key for key in figures if key.startswith(_RUNG))
    return sorted((float(key.removeprefix(_RUNG)), figures[key]) for key in rungs)
