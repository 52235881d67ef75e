"""Pickles a game's state, which may hold generic models such as `Pile[int]`."""

import operator
import pickle
from io import BytesIO
from typing import Any

from pydantic import BaseModel


class _GenericPickler(pickle.Pickler):
    """Pickle finds a class by its name in a module, and `Pile[int]` has no such name."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and issubclass(value, BaseModel) and value is not BaseModel:
            generic = value.__pydantic_generic_metadata__
            if generic["origin"] is not None:
                return operator.getitem, (generic["origin"], generic["args"])
        return NotImplemented


def dumps(value: object) -> bytes:
    """For `pickle.loads`. The plain way comes first, since it calls no Python for each object."""
    try:
        return pickle.dumps(value)
    except pickle.PicklingError:
        _GenericPickler(file := BytesIO()).dump(value)
        return file.getvalue()
