"""Shows a decoded message in a log, without its secrets."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum

from msgspec import UNSET, Struct, structs
from pydantic import BaseModel

# Fields of these names are never shown. HTTP's are here because any of them may hold a credential.
_CREDENTIALS = frozenset(
    {"password", "token", "jwt", "secret", "uuid", "resume", "key", "body", "headers", "query"}
)
# In a game with secrets, a message shows its structure, and only the values with these names.
_NEVER_SECRET = frozenset({"type", "id", "kind", "code", "seat", "on_turn", "change"})
_MAX_ITEMS = 20


def redacted(message: object, game_has_secrets: bool) -> str:
    if game_has_secrets and isinstance(message, Mapping) and "type" in message:
        return f"{{type={_shown(message['type'], False)}, …}}"  # its other keys may be secret too
    return _shown(message, game_has_secrets)


def _shown(value: object, game_has_secrets: bool) -> str:
    def show(name: str, item: object) -> str:
        if name in _CREDENTIALS and item:
            return f"{name}=…"
        return f"{name}={_shown(item, game_has_secrets and name not in _NEVER_SECRET)}"

    if isinstance(value, BaseModel):
        named = list(value)
    elif isinstance(value, Struct):
        named = [(k, v) for k, v in structs.asdict(value).items() if v is not UNSET]
    elif is_dataclass(value):
        named = [(each.name, getattr(value, each.name)) for each in fields(value)]
    elif game_has_secrets:
        return "…"
    elif isinstance(value, Mapping):
        return "{" + ", ".join(show(str(k), v) for k, v in list(value.items())[:_MAX_ITEMS]) + "}"
    elif isinstance(value, list | tuple):
        shown = [_shown(each, False) for each in value[:_MAX_ITEMS]]
        return "[" + ", ".join(shown + ["…"] * (len(value) > _MAX_ITEMS)) + "]"
    else:
        return repr(value.value if isinstance(value, Enum) else value)[:200]
    return f"{type(value).__name__}({', '.join(show(k, v) for k, v in named if v is not None)})"
