"""How an action's signature becomes its wire contract."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cache
from itertools import product
from typing import Annotated, Any, cast, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model, with_config
from pydantic.fields import FieldInfo
from pydantic_core import PydanticSerializationError, from_json, to_json
from typing_extensions import TypedDict

from gameserver.framework.rules.actions import Action, ActionFlags, IllegalMove
from gameserver.framework.text import first_problem
from gameserver.framework.values import Json, JsonObject

MAX_CANDIDATES = 10_000

_IMMUTABLE = int, float, str, Enum, type(None)
_ARGUMENTS = ConfigDict(extra="forbid", allow_inf_nan=False)


class ActionSpec:
    """One declared action: its rule, its flags, and the check of its arguments."""

    def __init__(self, name: str, rule: Callable[..., Any], flags: ActionFlags) -> None:
        self.name = name
        self.rule = rule
        self.is_for_play = flags.when != "waiting"
        self.is_for_waiting = flags.when != "playing"
        self.is_host_only = flags.host_only
        self.is_lasting = flags.lasting
        self.is_public = flags.public
        self.checks_first = flags.checks_first
        self.is_off_turn = flags.off_turn
        self.thin_by = flags.thin_by
        self.is_transient = flags.transient is True
        self.transient_if = flags.transient if callable(flags.transient) else None
        model = _argument_model(name, rule)
        self.schema: dict[str, Json] = model.model_json_schema()
        self.parameters = tuple(self.schema["properties"])
        if flags.lasting and flags.when == "playing":
            raise TypeError(f'{name} is lasting, so it needs when="waiting" or when="always"')
        self.waits = inspect.iscoroutinefunction(rule)
        if self.waits and (flags.transient or flags.when != "playing"):
            raise TypeError(f"{name} is transient or comes before the match, so it cannot be async")
        if unknown := set(flags.thin_by or ()) - set(self.parameters):
            raise TypeError(f"{name} has no argument {unknown.pop()!r} to thin by")
        self._is_plain = all(map(_is_plain, model.model_fields.values()))
        self._check: Callable[..., Any] = (
            _dict_validator(model) if self._is_plain else model.model_validate_json
        )
        self._candidates: Callable[[], list[Action] | None] = cache(self._list_candidates)

    @property
    def takes_integers(self) -> bool:
        """Whether it has arguments, and all of them are integers."""
        is_whole = self._is_plain or len(self.schema.get("required", ())) == len(self.parameters)
        return is_whole and {each.get("type") for each in self._properties} == {"integer"}

    def bind(self, args: JsonObject) -> tuple[dict[str, Any], Action]:
        """Check the arguments. Give them as the rule takes them, and as the journal does."""
        try:
            if self._is_plain:
                values = stored = self._check(args)
            else:
                # They are stored as they came, since a validator must not run on its own result.
                text = to_json(args)
                values = vars(self._check(text, strict=True))
                given = from_json(text, allow_inf_nan=False)
                stored = {name: given[name] for name in self.parameters if name in given}
        except ValidationError as error:
            raise IllegalMove(f"{first_problem(error)}.") from None
        except PydanticSerializationError:
            raise IllegalMove("The arguments cannot be written as JSON in UTF-8.") from None
        except ValueError:  # infinity, inside a model that allows it, would be stored as null
            raise IllegalMove("A number in the arguments is too large.") from None
        return values, Action(self.name, stored)

    def reusable_arguments(self, action: Action) -> dict[str, Any] | None:
        """As `bind` gives them, to use again and again. None if a rule could change them."""
        arguments = self.bind(action.args)[0]
        return arguments if all(isinstance(it, _IMMUTABLE) for it in arguments.values()) else None

    @property
    def candidates(self) -> list[Action] | None:
        """Every call that the signature allows, or None if there are too many to try."""
        return self._candidates()

    def _list_candidates(self) -> list[Action] | None:
        ranges = [values_of(each) for each in self._properties]
        if not all(ranges) or math.prod(map(len, ranges)) > MAX_CANDIDATES:
            return None
        return [
            Action(self.name, dict(zip(self.parameters, values, strict=True)))
            for values in product(*ranges)
        ]

    @property
    def _properties(self) -> Iterator[JsonObject]:
        for each in self.schema["properties"].values():
            yield self.schema["$defs"][each["$ref"].rpartition("/")[2]] if "$ref" in each else each


def _is_plain(field: FieldInfo) -> bool:
    """Whether it is a number or a flag that checking leaves as it is."""
    is_converted = any(hasattr(each, "__get_pydantic_core_schema__") for each in field.metadata)
    return (
        field.annotation in (int, float, bool) and not is_converted and not field.validation_alias
    )


def _argument_model(name: str, rule: Callable[..., Any]) -> type[BaseModel]:
    parameters = list(inspect.signature(rule).parameters.values())
    if len(parameters) < 2:
        raise TypeError(f"the action {name} must be a method that begins (self, turn)")
    hints = get_type_hints(rule, include_extras=True)
    fields: dict[str, Any] = {}
    for each in parameters[2:]:
        if each.name not in hints or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise TypeError(f"each argument of {name} needs a name and a type: see {each.name!r}")
        fields[each.name] = hints[each.name], ... if each.default is each.empty else each.default
    return create_model(name, __config__=_ARGUMENTS, __doc__=inspect.getdoc(rule), **fields)


def _dict_validator(model: type[BaseModel]) -> Callable[..., Any]:
    """Checks what the model does, without the cost of making an instance."""
    fields = {name: Annotated[each.annotation, each] for name, each in model.model_fields.items()}
    shape = cast(Any, TypedDict)(model.__name__, fields)
    return TypeAdapter(with_config(_ARGUMENTS)(shape)).validator.validate_python


def values_of(schema: JsonObject) -> Sequence[Json]:
    """The values that a JSON Schema allows, or none if they cannot be listed."""
    match schema:
        case {"enum": list(values)}:
            return values
        case {"const": value}:
            return [value]
        case {"anyOf": list(kinds)} if all(lists := [values_of(each) for each in kinds]):
            return [value for each in lists for value in each]
        case {"type": "boolean"}:
            return [False, True]
        case {"type": "integer"}:
            low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + 1)
            high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - 1)
            if high - low < MAX_CANDIDATES:
                return range(int(low), int(high) + 1)
    return ()
