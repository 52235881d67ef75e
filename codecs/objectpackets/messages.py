"""The fourteen packets, the game's seven enums, and how each packet is laid out on the wire."""

from typing import NamedTuple

from gameserver.codecs.objectpackets.java import (
    BOOLEAN,
    FLOAT,
    INTEGER,
    STRING,
    JavaClass,
    java_enum,
)
from gameserver.protocol import frozen


@frozen
class ConnectPlayer:
    """A client's first packet."""

    name: str | None


@frozen
class DisconnectPlayer:
    """From the server: this player has left."""

    id: int


@frozen
class NewPlayer:
    """From the server: this player is in the room."""

    id: int
    name: str | None


@frozen
class GameStart:
    """Starts the match for everyone."""


@frozen
class EntityPosition:
    """Where a player or an entity is."""

    id: int
    x: float
    y: float
    fx: float
    fy: float


@frozen
class NewEntity:
    """`kind` is a constant of `ENTITY_KIND`."""

    id: int
    kind: str
    x: float
    y: float
    fx: float
    fy: float
    flip_x: bool


@frozen
class RemoveEntity:
    """This entity is gone."""

    id: int


@frozen
class EnemyState:
    """`state` is a constant of `ENEMY_STATE`."""

    id: int
    state: str
    timer: float
    flip_x: bool


@frozen
class DamageEnemy:
    """A hit on an enemy."""

    id: int
    damage: int
    force_x: float
    force_y: float
    knockback: float


@frozen
class PlayerState:
    """The names are constants of `ANIMATION`, `PLAYER_STATE` and `POWER`."""

    id: int
    animation: str | None
    flip_x: bool
    state: str
    power: str | None


@frozen
class BlockState:
    """`state` is a constant of `BLOCK_STATE`."""

    id: int
    state: str


@frozen
class Score:
    """A player's score so far."""

    id: int
    score: int


@frozen
class EntityColor:
    """With id -1, the server echoes it, which tells a client its own id (OP-4)."""

    id: int
    r: float
    g: float
    b: float
    a: float


@frozen
class Chat:
    """A line of chat, under a name of the sender's choosing."""

    name: str | None
    text: str | None


Packet = (
    ConnectPlayer
    | DisconnectPlayer
    | NewPlayer
    | GameStart
    | EntityPosition
    | NewEntity
    | RemoveEntity
    | EnemyState
    | DamageEnemy
    | PlayerState
    | BlockState
    | Score
    | EntityColor
    | Chat
)

# PLATOFRMRD is the game's own spelling.
ENTITY_KIND = java_enum(
    "src.world.entities.Entity$Type",
    """
    BASIC SLEEPY SWORD WHEEL BOMBER TURRET DRAGON FLYBUG MIRROR CLOUD STAR BOMB BOMBEXPLOSION
    ICE SWORDRUNPROPLAYER SWORDPROPLAYER SWORDPROENEMY TURRETPROENEMY COIN POWERSWORD POWERWHEEL
    POWERBOMB PLATFORMXR PLATFORMXL PLATFORMYU PLATFORMYD PLATFORMRU PLATOFRMRD PLATFORMLU
    PLATFORMLD FALLBLOCK BREAKBLOCK SWORDBREAKBLOCK BOMBBREAKBLOCK
    """,
)
ENEMY_STATE = java_enum(
    "src.world.entities.enemies.Enemy$StateType",
    "IDLE WALK ATTACK DAMAGE",
)
ANIMATION = java_enum(
    "src.world.entities.player.PlayerCommon$AnimationType",
    """
    IDLE WALK JUMP FALL FALLSIMPLE DOWN RUN CHANGERUN DASH FLY FLYIN FLYUP FLYEND ABSORB DAMAGE
    CONSUME CONSUMEPOWER SLEEP ABSORBIDLE ABSORBWALK ABSORBRUN ABSORBFALL ABSORBJUMP
    """,
)
PLAYER_STATE = java_enum(
    "src.world.entities.player.PlayerCommon$StateType",
    "IDLE WALK JUMP FALL DOWN RUN DASH FLY ABSORB STUN CONSUME STAR",
)
POWER = java_enum(
    "src.world.entities.player.powers.PowerUp$Type",
    "SLEEP SWORD BOMB WHEEL NONE",
)
BLOCK_STATE = java_enum(
    "src.world.entities.blocks.Block$StateType",
    "LIVE BREAK",
)


class Layout(NamedTuple):
    """A packet is an `Object[]` of the constant `tag`, then one value for each of `fields`."""

    tag: str
    packet: type[Packet]
    fields: tuple[JavaClass, ...]


LAYOUTS = (
    Layout("CONNECTPLAYER", ConnectPlayer, (STRING,)),
    Layout("DISCONNECTPLAYER", DisconnectPlayer, (INTEGER,)),
    Layout("NEWPLAYER", NewPlayer, (INTEGER, STRING)),
    Layout("GAMESTART", GameStart, ()),
    Layout("ACTENTITYPOSITION", EntityPosition, (INTEGER, FLOAT, FLOAT, FLOAT, FLOAT)),
    Layout("NEWENTITY", NewEntity, (INTEGER, ENTITY_KIND, FLOAT, FLOAT, FLOAT, FLOAT, BOOLEAN)),
    Layout("REMOVEENTITY", RemoveEntity, (INTEGER,)),
    Layout("ACTENEMY", EnemyState, (INTEGER, ENEMY_STATE, FLOAT, BOOLEAN)),
    Layout("ACTDAMAGEENEMY", DamageEnemy, (INTEGER, INTEGER, FLOAT, FLOAT, FLOAT)),
    Layout("ACTOTHERPLAYER", PlayerState, (INTEGER, ANIMATION, BOOLEAN, PLAYER_STATE, POWER)),
    Layout("ACTBREAKBLOCK", BlockState, (INTEGER, BLOCK_STATE)),
    Layout("ACTSCORE", Score, (INTEGER, INTEGER)),
    Layout("ACTENTITYCOLOR", EntityColor, (INTEGER, FLOAT, FLOAT, FLOAT, FLOAT)),
    Layout("MESSAGE", Chat, (STRING, STRING)),
)
NULLABLE = frozenset({STRING, ANIMATION, POWER})

PACKET_TYPE = java_enum("src.net.packets.Packet$Types", " ".join(row.tag for row in LAYOUTS))
ENUMS = (PACKET_TYPE, ENTITY_KIND, ENEMY_STATE, ANIMATION, PLAYER_STATE, POWER, BLOCK_STATE)

LAYOUT_OF_TAG = {layout.tag: layout for layout in LAYOUTS}
LAYOUT_OF_PACKET = {layout.packet: layout for layout in LAYOUTS}
