import json
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gameserver.protocol import UNCHANGED, apply_patch, diff

SCALARS = st.sampled_from([None, True, False, 0, 1, 1.0, "", "a"])
KEYS = st.sampled_from(["a", "0", "3", "12", "splice"])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


def exactly(value):
    return json.dumps(value)


@given(VALUES, VALUES, st.lists(SCALARS), st.lists(SCALARS))
def test_a_patch_rebuilds_the_value_exactly_and_leaves_the_old_one_alone(old, new, head, tail):
    for before, after in (old, new), ([*head, old, *tail], [*head, new, old, *tail]):
        for a, b in (before, after), (after, before):
            was, patch = exactly(a), diff(a, b)
            rebuilt = a if patch is UNCHANGED else apply_patch(a, json.loads(json.dumps(patch)))
            assert (exactly(rebuilt), exactly(a)) == (exactly(b), was)
            assert (patch is UNCHANGED) == (was == exactly(b))


@pytest.mark.parametrize(
    ("old", "new", "patch"),
    [
        ({"a": {"x": 1, "y": 2}, "b": 1}, {"a": {"x": 1, "y": None}}, {"a": {"y": None}, "b": []}),
        ([0, 0, 0], [0, 1, 0], {1: 1}),
        ({"7": 0, "07": 0}, {"7": 1, "07": 1}, {7: 1, "07": 1}),
        ([1, 2, 3, 4], [1, 3, 4], {"splice": [1, 1]}),
        ([1, 2], [1, 2, 3], {"splice": [2, 0, 3]}),
        ([1, 2], [3, 4], [[3, 4]]),
        ({"a": float("nan")}, {"a": float("nan")}, UNCHANGED),
        ({"a": 2**70, "b": 0.0}, {"a": 2**70 + 1, "b": inf}, {"a": 2**70 + 1, "b": inf}),
        ({"a": 1, "b": 2, "c": 3}, {"b": 2, "d": 4}, {"a": [], "c": [], "d": 4}),
    ],
)
def test_a_patch_holds_only_what_changed(old, new, patch):
    assert diff(old, new) == patch


@pytest.mark.parametrize("scores", [{"bo": 5, "ada": 3}, {"ada": 3, "cy": 4, "bo": 5}])
def test_keys_in_a_new_order_come_as_a_whole_object(scores):
    patch = diff({"scores": {"ada": 3, "bo": 5}, "round": 1}, {"scores": scores, "round": 1})
    assert exactly(patch) == exactly({"scores": [scores]})


def test_a_number_that_goes_between_rising_keys_costs_only_its_own_value():
    old, new = {"1": [0], "5": [0], "12": [0]}, {"1": [0], "7": 3, "12": [0]}
    assert diff(old, new) == {5: [], 7: 3}
    for each in new, {**old, "2": 0}, {**old, "x": 0, "2": 0}:
        assert json.dumps(apply_patch(old, diff(old, each))) == json.dumps(each)
