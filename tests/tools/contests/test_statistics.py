"""The counts and the expected figures are those of fastchess's own tests (commit 74deac23)."""

import math

import pytest

from gameserver.tools.contests.statistics import Sprt, estimate
from tests.support.contests import sprt_error_rate


def sets(counts):
    return {(points, len(counts) - 1): count for points, count in enumerate(counts) if count}


@pytest.mark.parametrize(
    ("counts", "elo", "error"),
    [
        ((34, 54, 63, 64, 75), 55.58, 27.65),
        ((332, 433, 498, 333, 334), -8.64, 10.33),
        ((7895, 8757, 5685, 568, 9999), -21.04, 2.95),
        ((96, 111, 136), 40.70, 30.43),  # single games
    ],
)
def test_elo_and_its_interval_are_those_of_fastchess(counts, elo, error):
    found = estimate(sets(counts))
    assert (round(found.value, 2), round((found.high - found.low) / 2, 2)) == (elo, error)


@pytest.mark.parametrize(
    ("pairs", "elo0", "elo1", "ratio"),
    [
        ((223, 9863, 21279, 10037, 246), 0.5, 2.5, -3.07),
        ((871, 26175, 55983, 26678, 821), 0, 2, -4.98),
    ],
)
def test_the_likelihood_ratio_is_that_of_fastchess(pairs, elo0, elo1, ratio):
    assert round(Sprt(elo0=elo0, elo1=elo1).ratio(pairs), 2) == ratio


def test_a_few_equal_results_prove_little():
    clean_sweep, level = estimate(sets((0, 0, 0, 0, 2))), estimate(sets((0, 0, 2, 0, 0)))
    assert (clean_sweep.value, clean_sweep.high) == (math.inf, math.inf)
    assert estimate(sets((0, 0, 1, 0, 2))).low < estimate(sets((0, 0, 0, 0, 3))).low < 0
    assert level.low < -300 < 300 < level.high


@pytest.mark.parametrize("truth", ["H0", "H1"])
def test_the_test_errs_about_as_often_as_it_says(truth):
    """`make soak` has a larger sample. Here 3 standard errors are 0.07."""
    sprt = Sprt(elo0=0, elo1=100, alpha=0.1, beta=0.1)
    assert 0.03 <= sprt_error_rate(sprt, truth, runs=150) <= 0.17
