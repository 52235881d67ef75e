"""What an agent is given of its view, its seat and its question: by default, or by `observe`."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import reduce
from inspect import signature
from typing import Any, get_type_hints

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic_core import to_json

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.rules.requests import Question
from gameserver.framework.values import Json, JsonObject
from gameserver.pettingzoo.encoding import Code, Compiler, room_for
from gameserver.pettingzoo.numbering import choices_of
from gameserver.pettingzoo.samples import Samples

Observe = Callable[..., ArrayLike]

_MAX_SIZE = 1_000_000
_QUESTION_BYTES = 128
_CHOICE_BYTES = 32


class DefaultObserver:
    """One vector: the view, then the seat, then the question if the game asks any."""

    def __init__(
        self, rules: Rules, players: int, words: Sequence[str], samples: Samples, answers: int
    ) -> None:
        schema = _view_schema(rules, list(samples.view_types))
        compiler = Compiler(schema.get("$defs", {}), players, words)
        view = compiler.compile(schema, samples.views, "view")
        question = _question_code(compiler, words, samples.questions, answers)
        self._write_view, self._write_question = view.write, question.write
        self._seat_at, self._question_at = view.size, view.size + players
        self._size = self._question_at + (question.size if rules.waits else 0)
        if self._size > _MAX_SIZE:
            raise ValueError(
                f"An observation of {rules.name} would have {self._size:,} numbers."
                " Give env() an observe= function."
            )
        self.layout = {f"view.{name}": part for name, part in view.parts.items()}
        self.layout |= {"view": slice(0, view.size), "seat": slice(view.size, self._question_at)}
        if rules.waits:
            self.layout["question"] = slice(self._question_at, self._size)

    def space(self) -> Box:
        return Box(-np.inf, np.inf, (self._size,), np.float32)

    def observe(self, view: Json, seat: int, question: Question | None) -> NDArray[Any]:
        array = np.zeros(self._size, np.float32)
        out = array.data  # which takes single numbers much sooner than the array does
        self._write_view(out, 0, view, seat)
        out[self._seat_at + seat] = 1
        if question is not None:
            self._write_question(out, self._question_at, _as_json(question), seat)
        return array


class OwnObserver:
    """The user's function. Its first result sets the shape and the type of all the others."""

    def __init__(self, function: Observe, first_view: Json) -> None:
        self.layout: dict[str, slice] = {}
        self._function = function
        self._takes_question = "question" in signature(function).parameters
        first = self._call(first_view, 0, None)
        if first.dtype.kind not in "biuf":
            raise ValueError(f"observe must give an array of numbers, not {first!r:.60}.")
        self._shape, self._dtype = first.shape, first.dtype

    def space(self) -> Box:
        kind: Any = self._dtype
        if kind.kind in "iu":
            return Box(np.iinfo(kind).min, np.iinfo(kind).max, self._shape, kind)
        low, high = (0, 1) if kind.kind == "b" else (-np.inf, np.inf)
        return Box(low, high, self._shape, kind)

    def observe(self, view: Json, seat: int, question: Question | None) -> NDArray[Any]:
        array = self._call(view, seat, question)
        if array.shape != self._shape or array.dtype != self._dtype:
            raise ValueError(
                f"observe gave {array.dtype} in the shape {array.shape},"
                f" but at first {self._dtype} in the shape {self._shape}."
            )
        return array

    def _call(self, view: Json, seat: int, question: Question | None) -> NDArray[Any]:
        named = {"question": question} if self._takes_question else {}
        result = self._function(view, seat, **named)
        return result if isinstance(result, np.ndarray) else np.array(result, np.float32)


def _view_schema(rules: Rules, kinds: list[type]) -> JsonObject:
    """By the classes that `view` gives, or for a plain dict or list by its annotation."""
    try:
        if all(issubclass(kind, BaseModel) or is_dataclass(kind) for kind in kinds):
            declared = reduce(operator.or_, kinds)
        else:
            declared = get_type_hints(rules.game.view, include_extras=True).get("return", Any)
        is_game = any(issubclass(kind, Game) for kind in kinds)
        schema = TypeAdapter(declared).json_schema(mode="serialization", by_alias=not is_game)
    except (PydanticUserError, NameError) as error:
        raise ValueError(
            f"The type of {rules.name}'s view cannot be read. Give env() an observe= function."
        ) from error
    games = {kind.__name__ for kind in kinds if issubclass(kind, Game)}
    for each in [schema, *schema.get("$defs", {}).values()]:
        if each.get("title") in games:
            each["properties"].pop("options", None)  # no view shows them
    return schema


def _question_code(
    compiler: Compiler, words: Sequence[str], seen: list[Question], answers: int
) -> Code:
    """With much room to spare, since random play may never have come to some questions."""
    shown = [_as_json(each) for each in seen]
    texts = [each["text"] for each in shown]
    choices = [it for each in shown for it in each["choices"] if isinstance(it, str)]
    choice = [
        {"enum": [None, False, True, *words]},
        {"type": "number"},
        _text(choices, _CHOICE_BYTES),
    ]
    fields = {
        "text": _text(texts, _QUESTION_BYTES),
        "choices": {"type": "array", "items": {"anyOf": choice}, "maxItems": answers},
    }
    return compiler.compile({"type": "object", "properties": fields}, [], "question")


def _text(seen: list[str], least: int) -> JsonObject:
    return {"type": "string", "maxLength": max(least, room_for(len(it.encode()) for it in seen))}


def _as_json(question: Question) -> JsonObject:
    choices = choices_of(question)
    plain = [to_json(it).decode() if isinstance(it, list | dict) else it for it in choices]
    return {"text": question.text, "choices": plain}
