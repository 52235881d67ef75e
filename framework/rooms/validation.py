"""Holds an adapter's commands to their annotations, before compiled code can trip over them.

An adapter may pass on whatever its client sent, and that must cost the client only a refusal.
"""

from dataclasses import fields
from typing import Any, Final

from gameserver.framework.refusals import Code, Refuse
from gameserver.framework.rooms.commands import Play
from gameserver.framework.values import replace

_WORDS: Final[dict[Any, str]] = {
    bool: "",
    int: "a whole number",
    int | None: "a whole number",
    str: "text",
    str | None: "text",
}
_FIELDS: Final[dict[type, list[tuple[str, Any]]]] = {}


def validated(command: Any) -> Any:
    """The command, with any truth value made a flag. Raises `Refuse` for another wrong type."""
    kind = type(command)
    if kind is Play and not _are_actions(command.actions):
        raise Refuse(Code.INVALID, "A move is a list of actions, each named by text.")
    if (plain := _FIELDS.get(kind)) is None:
        plain = _FIELDS[kind] = [(it.name, it.type) for it in fields(kind) if it.type in _WORDS]
    for name, annotation in plain:
        value = getattr(command, name)
        if not isinstance(value, annotation):
            if annotation is not bool:
                raise Refuse(Code.INVALID, f"The {name} must be {_WORDS[annotation]}.")
            command = replace(command, **{name: bool(value)})
    return command


def _are_actions(actions: object) -> bool:
    return isinstance(actions, (tuple, list)) and all(
        isinstance(getattr(each, "name", None), str) for each in actions
    )
