import copy
import dataclasses
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from gameserver import Action
from gameserver.framework.refusals import Code, Refusal
from gameserver.framework.rules.entries import ENTRY, Acted, Departed, Faulted, dump_entry
from gameserver.framework.rules.outcome import Reason

scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.text()
    | st.floats(allow_nan=False, allow_infinity=False)
)
actions = st.builds(Action, st.text(), st.dictionaries(st.text(), scalars | st.lists(scalars)))
entries = (
    st.builds(Acted, actions=st.tuples(actions))
    | st.builds(Faulted, action=st.none() | actions)
    | st.builds(Departed, cause=st.sampled_from(Reason))
)


@given(entries)
def test_an_entry_is_stored_on_one_line_and_reads_back(entry):
    text = dump_entry(entry)
    assert "\n" not in text
    assert ENTRY.validate_json(text) == entry


def test_a_value_is_a_frozen_dataclass():
    value, fields = Action("put", {"x": 1}), {"name": "put", "args": {"x": 1}}
    assert dataclasses.asdict(value) == to_jsonable_python(value) == fields
    assert dataclasses.replace(value, name="take") == Action("take", {"x": 1}) != value
    assert repr(value) == "Action(name='put', args={'x': 1})"
    twins = copy.deepcopy(value), pickle.loads(pickle.dumps(value))
    assert (*twins, TypeAdapter(Action).validate_python(fields)) == (value,) * 3
    with pytest.raises(AttributeError):
        value.name = "take"


def test_a_default_that_is_made_anew_is_not_shared():
    one = Refusal(Code.FAILED, "")
    other = TypeAdapter(Refusal).validate_python({"code": "failed", "reason": ""})
    assert one.hint == other.hint == {}
    assert one.hint is not Refusal(Code.FAILED, "").hint
