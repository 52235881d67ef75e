"""TypeScript declarations of a game's view, options and actions, for the JavaScript client."""

import json
import re
from collections.abc import Iterable, Sequence
from enum import Flag
from typing import Any, Self, get_args, get_type_hints

from pydantic import PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.game import Game
from gameserver.framework.settings import ConfigError
from gameserver.framework.values import Json, JsonObject

_SCALARS = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}
_HEAD = """\
// Written by `gameserver types`. Run it again when the rules change.

import "gameserver-client";

export type { GameEvent, Question } from "gameserver-client";
"""


class _EveryField(GenerateJsonSchema):
    """A view has all of its fields, whether or not they have defaults, but not the options."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        return field["type"] != "typed-dict-field" or super().field_is_required(field, total)

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if issubclass(schema["cls"], Game):
            described.get("properties", {}).pop("options", None)
        return described

    def enum_schema(self, schema: Any) -> JsonSchemaValue:
        if issubclass(schema["cls"], Flag):  # its members can be combined
            return {"type": "integer", "title": schema["cls"].__name__}
        return super().enum_schema(schema)

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> JsonSchemaValue:
        return {}


class _AsInState(_EveryField):
    """In a game's state, only a model that asks for it is sent with its aliases."""

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        outer = self.by_alias
        self.by_alias = bool(schema["cls"].model_config.get("serialize_by_alias"))
        described = super().model_schema(schema)
        self.by_alias = outer
        return described


def declarations(games: Sequence[Rules]) -> str:
    """A module that adds these games to the client's `Games`."""
    namespaces = {rules.name: _identifier(rules.game.__name__) for rules in games}
    parts = [_HEAD, *(_namespace(namespaces[rules.name], rules) for rules in games)]
    rows = "".join(
        f"    {json.dumps(game)}: {{ view: {it}.View; options: {it}.Options;"
        f" actions: {it}.Actions }};\n"
        for game, it in namespaces.items()
    )
    parts.append(f'declare module "gameserver-client" {{\n  interface Games {{\n{rows}  }}\n}}\n')
    return "\n".join(parts)


def _namespace(name: str, rules: Rules) -> str:
    types = _Types()
    view = types.of_document(_view_schema(rules))
    options = type(rules.default_options)
    schema = options.model_json_schema(schema_generator=_EveryField)
    chosen = {name: schema["properties"][name] for name in options.open_to_players}
    choices = types.of_document({**schema, "properties": chosen, "required": []})
    actions = [
        _field(action, spec.schema, True, types.of_document(spec.schema))
        for action, spec in rules.actions.items()
    ]
    declared = {"View": view, "Options": choices, "Actions": _block(actions), **types.named}
    body = "\n".join(f"export type {each} = {text};" for each, text in declared.items())
    return f"export declare namespace {name} {_block([body])}\n"


def _view_schema(rules: Rules) -> JsonObject:
    """That of the state, or of what `view` is annotated to return."""
    try:
        hints = get_type_hints(rules.game.view)
        shown: Any = hints.get("return", Any) if rules.has_secrets else Self
        shown = rules.game if shown is Self else shown
        is_state = _is_state(shown)
        return TypeAdapter(shown).json_schema(
            mode="serialization",
            by_alias=not is_state,
            schema_generator=_AsInState if is_state else _EveryField,
        )
    except (NameError, PydanticUserError) as error:
        raise ConfigError(
            f"The type that {rules.name}'s view returns is unclear: {error}"
        ) from None


def _is_state(hint: Any) -> bool:
    if parts := get_args(hint):
        return any(map(_is_state, parts))
    return isinstance(hint, type) and issubclass(hint, Game)


class _Types:
    """Turns JSON Schemas into types, and collects those that have names."""

    def __init__(self) -> None:
        self.named: dict[str, str] = {}
        self._definitions: JsonObject = {}
        self._names: dict[str, str] = {}

    def of_document(self, schema: JsonObject) -> str:
        self._definitions = schema.get("$defs", {})
        return self._of(schema)

    def _of(self, schema: Json) -> str:
        match schema:
            case {"$ref": str(reference)}:
                return self._name(reference.rpartition("/")[2])
            case {"const": value}:
                return json.dumps(value)
            case {"enum": list(values)}:
                return " | ".join(map(json.dumps, values))
            case {"anyOf": list(kinds)} | {"oneOf": list(kinds)}:
                return " | ".join(dict.fromkeys(map(self._of, kinds)))
            case {"type": "array", "prefixItems": list(items)}:
                return f"[{', '.join(map(self._of, items))}]"
            case {"type": "array"}:
                return f"Array<{self._of(schema.get('items'))}>"
            case {"type": "object", "properties": dict(fields)} if fields:
                needed = schema.get("required", ())
                return _block(_field(k, v, k in needed, self._of(v)) for k, v in fields.items())
            case {"type": "object", "properties": _}:
                return "Record<string, never>"
            case {"type": "object"}:
                return f"{{ [key: string]: {self._of(schema.get('additionalProperties'))} }}"
            case {"type": str(kind)}:
                return _SCALARS.get(kind, "null")
        return "unknown"

    def _name(self, title: str) -> str:
        """A class can have one shape in a view and another as an argument. Each gets a name."""
        definition = self._definitions[title]
        key = json.dumps(definition)
        if key not in self._names:
            name, taken = _identifier(title), {"View", "Options", "Actions", "Array", "Record"}
            while name in taken or name in self._names.values():
                name += "_"
            self._names[key] = name
            self.named[name] = self._of(definition)
        return self._names[key]


def _field(name: str, schema: JsonObject, is_required: bool, kind: str) -> str:
    about = " ".join(schema.get("description", "").split()).replace("*/", "* /")
    key = name if re.fullmatch(r"[A-Za-z_]\w*", name) else json.dumps(name)
    comment = f"/** {about} */\n" if about else ""
    return f"{comment}{key}{'' if is_required else '?'}: {kind};"


def _block(parts: Iterable[str]) -> str:
    lines = "\n".join(parts).split("\n")
    return "{\n" + "".join(f"  {line}\n" for line in lines) + "}"


def _identifier(name: str) -> str:
    return re.sub(r"\W", "_", name)
