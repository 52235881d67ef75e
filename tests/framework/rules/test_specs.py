"""An action's arguments get the same verdict with and without the short cut past pydantic."""

from itertools import product
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, Field, PositiveInt

from gameserver import Action, IllegalMove
from gameserver.framework.rules.actions import ActionFlags
from gameserver.framework.rules.specs import ActionSpec

TYPES = [
    *(int, bool, str, float, PositiveInt, Literal["a"], int | None),
    Annotated[int, Field(ge=-1, lt=2)],
    Annotated[int, Field(multiple_of=2)],
    Annotated[int, Field(alias="other")],
    Annotated[int, AfterValidator(abs)],
    Annotated[str, Field(max_length=1)],
]
VALUES = [-2, -1, 0, 1, 2, 2**60, True, 1.0, None, "", "a", "1", "ab" * 20, "\ud800", [1]]


def verdict(spec, args):
    try:
        return repr(spec.bind(args))
    except IllegalMove as refusal:
        return refusal.reason


def test_a_plugin_that_changes_an_action_changes_no_later_call():
    def rule(self, turn, number: int): ...

    spec = ActionSpec("rule", rule, ActionFlags())
    spec.bind({"number": 3})[1].args["number"] += 1
    assert spec.bind({"number": 3}) == ({"number": 3}, Action("rule", {"number": 3}))


@pytest.mark.parametrize("kind", TYPES, ids=str)
def test_the_verdict_is_pydantics(kind):
    def rule(self, turn, first: kind, second: int = 0): ...

    spec, slow = (ActionSpec("rule", rule, ActionFlags()) for _ in range(2))
    slow._simple = None
    for value, rest in product(VALUES, [{}, {"second": 1}, {"second": True}, {"third": 1}]):
        args = {**rest, "first": value}
        assert verdict(spec, args) == verdict(slow, args)
