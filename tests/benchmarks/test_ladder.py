import pytest

from benchmarks import ladder


def server(capacity, stalls=(), p99_beyond=400):
    """Its first try at each of the `stalls` has a bad p99."""
    stalls = set(stalls)

    def run(matches):
        rate = 10 * matches
        p99 = p99_beyond if rate > capacity else 300 if rate in stalls else 5
        stalls.discard(rate)
        return {"rate_hz": min(rate, capacity), "p99_ms": p99, "generator_busy_%": rate / 100}

    return run


def climb(run):
    return ladder.climb(run, first=100, most=3200, pause=0.1)


@pytest.mark.parametrize("capacity", [900, 1000, 2999, 4100, 12_345, 31_000])
def test_the_rate_that_is_found_is_just_under_the_capacity(capacity):
    assert 0.93 * capacity < climb(server(capacity))["carried_hz"] <= capacity


def test_one_stall_does_not_fail_a_rate():
    assert climb(server(5000, stalls=[1000, 4000, 5000])) == climb(server(5000))


def test_a_server_that_falls_behind_fails_whatever_its_p99():
    assert climb(server(5000, p99_beyond=5))["carried_hz"] == 5250


def test_the_generator_is_judged_at_the_lowest_rate_that_failed():
    figures = climb(server(5000))
    assert figures["generator_busy_%"] == 52.5
    assert ladder.points(figures)[2:5] == [(4000, 5), (5000, 5), (5250, 400)]


def test_the_ladder_has_a_top():
    figures = climb(server(100_000))
    assert (figures["carried_hz"], figures["is_at_top"]) == (32_000, True)
