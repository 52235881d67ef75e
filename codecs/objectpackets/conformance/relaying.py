"""Cases about which packets are sent on, to whom, and when."""

from collections.abc import Callable
from dataclasses import replace
from math import inf, nan
from time import monotonic
from typing import Any

from gameserver.codecs.objectpackets.conformance.players import (
    COLOUR,
    ENTITY,
    SELF,
    Player,
    Run,
    all_find,
    all_get,
    begin,
    gather,
    match,
    need_the_games_classes,
    readable,
    room,
    start,
)
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import (
    ANIMATION,
    BLOCK_STATE,
    ENEMY_STATE,
    ENTITY_KIND,
    PLAYER_STATE,
    POWER,
    BlockState,
    Chat,
    DamageEnemy,
    DisconnectPlayer,
    EnemyState,
    EntityColor,
    EntityPosition,
    NewEntity,
    NewPlayer,
    Packet,
    PlayerState,
    RemoveEntity,
    Score,
)
from gameserver.framework.conformance import like

LOADING_TIME = 5
MAX_ENTITIES = 10_000

POSITION = EntityPosition(ENTITY, 1.5, -2.5, 0.25, 4)
COIN = NewEntity(ENTITY, "COIN", 1, 2, 3, 4, flip_x=True)
POSE = PlayerState(SELF, "RUN", flip_x=True, state="DASH", power="BOMB")
ABOUT_ENTITIES: tuple[Any, ...] = (
    POSITION,
    COIN,
    RemoveEntity(ENTITY),
    EnemyState(ENTITY, "WALK", 0.5, flip_x=False),
    DamageEnemy(ENTITY, 2, 0.5, -0.5, 8),
    BlockState(ENTITY, "BREAK"),
    replace(COLOUR, id=ENTITY),
)
HELLO = Chat("Anyone", "¡Hola!")


def before_and_in_a_match(t: Run, step: Callable[[list[Player]], None]) -> None:
    players = room(t, 3)
    step(players)
    with t.setting_up():
        begin(players)
    step(players)


def goes_to_the_others(players: list[Player], sent: Packet, arriving: Packet) -> None:
    ada, bo, cy = players
    bo.send(sent)
    all_get([ada, cy], arriving)
    bo.paints(players)


@case("OP-4.1", "Any player's packets go on, before a match too, and never back to it", "D")
def _(t: Run) -> None:
    ada, bo = gather(t, 2)
    for packet in readable(t, [*ABOUT_ENTITIES, HELLO]):
        bo.send(packet)
        ada.expect(packet)
    ada.send(reply := Chat("Ada", "¡Hola!"))
    bo.expect(reply)


@case.each(
    {
        "OP-4.10": ("ACTOTHERPLAYER always gets the sender's id", POSE, replace(POSE, id=ENTITY)),
        "OP-4.11": ("ACTSCORE always gets the sender's id", Score(SELF, 3), Score(ENTITY, 400)),
    },
    "D",
)
def _(t: Run, *packets: Any) -> None:
    def step(players: list[Player]) -> None:
        for packet in packets:
            goes_to_the_others(players, packet, replace(packet, id=players[1].id))

    before_and_in_a_match(t, step)


@case("OP-4.12", "A colour with id -1 comes back with the sender's id, as the game needs", "D")
def _(t: Run) -> None:
    _ada, bo = players = gather(t, 2)
    bo.paints(players)


@case("OP-4.13", "GAMESTART goes to all, the sender included", "D")
def _(t: Run) -> None:
    start(gather(t, 3))


@case("OP-4.14", "A client's NEWPLAYER and DISCONNECTPLAYER go to nobody", "D")
def _(t: Run) -> None:
    ada, bo = players = room(t, 2)
    bo.send(NewPlayer(ENTITY, "Ghost"), DisconnectPlayer(ada.id))
    bo.paints(players)


@case("OP-4.16", "Every packet goes on unchanged, with every constant of every enum")
def _(t: Run) -> None:
    need_the_games_classes(t)
    ada, bo = match(t, 2)
    pose, kinds = replace(POSE, id=ada.id), ENTITY_KIND.constants
    packets: list[Packet] = [
        *(replace(COIN, id=ENTITY + n, kind=name) for n, name in enumerate(kinds)),
        *(EnemyState(ENTITY, name, 0.5, flip_x=True) for name in ENEMY_STATE.constants),
        *(BlockState(ENTITY, name) for name in BLOCK_STATE.constants),
        *(replace(pose, animation=name) for name in ANIMATION.constants),
        *(replace(pose, state=name, flip_x=False) for name in PLAYER_STATE.constants),
        *(replace(pose, power=name, state="FLY") for name in POWER.constants),
        POSITION,
        DamageEnemy(ENTITY, 2, 0.5, -0.5, 8),
        replace(COLOUR, id=ENTITY),
        RemoveEntity(ENTITY),
        Score(ada.id, 400),
        Chat(ada.name, "¡Hola!"),
    ]
    ada.send(*packets)
    all_find([bo], *packets)


@case("OP-8.3", "A packet about an entity that has a player's id is dropped")
def _(t: Run) -> None:
    ada, bo = players = room(t, 2)
    bo.send(*(replace(packet, id=n) for packet in ABOUT_ENTITIES for n in (ada.id, 2**31 - 1)))
    bo.send(RemoveEntity(bo.id))
    bo.paints(players)


@case("OP-8.4", "A position or a colour with the sender's own id goes to the others")
def _(t: Run) -> None:
    players = room(t, 3)
    for packet in (replace(POSITION, id=players[1].id), EntityColor(players[1].id, 1, 1, 0, 1)):
        goes_to_the_others(players, packet, packet)


@case("OP-8.5", "A score or a pose with another player's id gets the sender's")
def _(t: Run) -> None:
    ada, bo, _cy = players = room(t, 3)
    goes_to_the_others(players, Score(ada.id, 9), Score(bo.id, 9))
    goes_to_the_others(players, replace(POSE, id=ada.id), replace(POSE, id=bo.id))


@case("OP-8.6", "A packet with a float that is not finite is dropped", disruptive=True)
def _(t: Run) -> None:
    _ada, bo = players = room(t, 2)
    for bad in (nan, inf, -inf):
        bo.send(replace(POSITION, x=bad), replace(POSITION, id=SELF, fy=bad))
        bo.send(replace(COIN, y=bad), replace(COLOUR, a=bad), DamageEnemy(ENTITY, 1, 0, 0, bad))
    bo.paints(players)


@case("OP-8.7", "A MESSAGE of 1,000 characters is sent on, and a longer one dropped")
def _(t: Run) -> None:
    ada, bo = room(t, 2)
    bo.send(Chat("Bo", "ñ" * 1001), longest := Chat("Bo", "ñ" * 1000))
    ada.expect(longest)


@case("OP-8.8", "An entity past 10,000 live ones is dropped, until one is removed", disruptive=True)
def _(t: Run) -> None:
    ada, bo = match(t, 2)
    for first in range(0, MAX_ENTITIES, 500):
        coins = [replace(COIN, id=ENTITY + n) for n in range(first, first + 500)]
        bo.send(*coins)
        all_get([ada], *coins)
    extra = replace(COIN, id=ENTITY + MAX_ENTITIES)
    bo.send(extra, RemoveEntity(ENTITY), extra)
    all_get([ada], RemoveEntity(ENTITY), extra)


@case("OP-10.1", "A MESSAGE is held until that player's first position, while others go on")
def _(t: Run) -> None:
    ada, bo = players = room(t, 2)
    with t.setting_up():
        start(players)
    bo.send(HELLO, second := Chat("Bo", "Ready?"), POSITION)
    ada.expect(POSITION)
    ada.send(POSITION)  # an entity's does not count
    bo.expect(POSITION)
    ada.paints(players)
    ada.send(replace(POSITION, id=SELF), COLOUR)
    all_get([ada], HELLO, second, replace(COLOUR, id=ada.id))


@case("OP-10.2", "With no position, a MESSAGE is held for 5 s")
def _(t: Run) -> None:
    ada, bo = players = room(t, 2)
    began = monotonic()
    with t.setting_up():
        start(players)
    bo.send(HELLO)
    ada.expect(HELLO, began + LOADING_TIME)


@case("OP-10.3", "The MESSAGE about a leaver is held too")
def _(t: Run) -> None:
    ada, bo = players = room(t, 2)
    with t.setting_up():
        start(players)
        bo.leave()
        ada.expect(DisconnectPlayer(bo.id))
    ada.paints([ada])
    ada.send(replace(POSITION, id=SELF))
    ada.expect(like(Chat, name="Servidor"))
