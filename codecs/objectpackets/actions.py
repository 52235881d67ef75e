"""Which action each packet stands for. An action's arguments are the packet's fields, in order."""

from dataclasses import fields
from operator import attrgetter
from typing import Any, Final

from gameserver.codecs.objectpackets.messages import (
    BlockState,
    DamageEnemy,
    EnemyState,
    EntityColor,
    EntityPosition,
    NewEntity,
    Packet,
    PlayerState,
    RemoveEntity,
    Score,
)
from gameserver.protocol import Action

SELF: Final = -1

# These are about the sender, so its action has no id and the server fills one in.
_OWN: Final[dict[type[Any], str]] = {
    EntityPosition: "move",
    EntityColor: "paint",
    PlayerState: "pose",
    Score: "score",
}
# In these the packet's id is the argument `entity`.
_ENTITY: Final[dict[type[Any], str]] = {
    EntityPosition: "move_entity",
    EntityColor: "paint_entity",
    NewEntity: "spawn",
    RemoveEntity: "remove",
    EnemyState: "set_enemy",
    DamageEnemy: "damage_enemy",
    BlockState: "set_block",
}

_FIELDS: Final = {kind: tuple(each.name for each in fields(kind)) for kind in _OWN | _ENTITY}
_VALUES: Final = {kind: attrgetter(*names, "id") for kind, names in _FIELDS.items()}
_PACKETS: Final = {name: kind for table in (_OWN, _ENTITY) for kind, name in table.items()}

ACTIONS: Final = {name: _FIELDS[kind][1:] for kind, name in _OWN.items()} | {
    name: ("entity", *_FIELDS[kind][1:]) for kind, name in _ENTITY.items()
}


def action_of(packet: Packet, sender: int) -> Action | None:
    """None for a packet that stands for no action."""
    kind = type(packet)
    if kind not in _VALUES:
        return None
    values: tuple[Any, ...] = _VALUES[kind](packet)
    if kind in _OWN and (kind not in _ENTITY or values[0] in (SELF, sender)):
        name, first = _OWN[kind], 1
    else:
        name, first = _ENTITY[kind], 0
    return Action(name, {key: values[i] for i, key in enumerate(ACTIONS[name], first)})


def packet_of(action: Action, sender: int) -> Packet | None:
    """None for an action that no packet stands for."""
    if (kind := _PACKETS.get(action.name)) is None:
        return None
    values = action.args.values()
    packet: Packet = kind(*values) if "entity" in action.args else kind(sender, *values)
    return packet
