"""Finds out where a server follows the original's code, of which the description says nothing."""

from dataclasses import replace

from gameserver.codecs.objectpackets.conformance.players import (
    COLOUR,
    ENTITY,
    Player,
    Run,
    arrive,
    begin,
)
from gameserver.codecs.objectpackets.conformance.relaying import ABOUT_ENTITIES
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import RemoveEntity
from gameserver.framework.conformance import Mismatch
from gameserver.framework.conformance.trial import SetUpFailed

_TIME_TO_END = 0.3


def meet(t: Run, *labels: str) -> list[Player]:
    players: list[Player] = []
    for label in labels:
        players.append(arrive(Player(t, label), players, echo=False))
    return players


def serves_again(t: Run) -> bool:
    t.sleep(_TIME_TO_END)
    try:
        begin(meet(t, "Cy", "Di"))
    except (Mismatch, SetUpFailed):
        return False
    return True


@case(
    "OP-3.4",
    "Two players meet and start a match, while the kit finds out the server's habits",
    vital=True,
    finds=["reopens"],
)
def _(t: Run) -> None:
    ada, bo = players = meet(t, "Ada", "Bo")
    early = [*ABOUT_ENTITIES, RemoveEntity(ENTITY)]
    bo.send(COLOUR, *early)
    begin(players)  # its positions come after all that the server makes of these
    ada.moves([bo])
    if t.options.reopens is not None:
        return
    echo = replace(COLOUR, id=bo.id) in bo.heard
    relays_all = [each for each in ada.heard if each in early] == early
    t.found(f"A player's own colour {'comes' if echo else 'does not come'} back to it.", echo=echo)
    which = "every packet on, even before a match" if relays_all else "only some packets on"
    t.found(f"The server sends {which}.", relays_all=relays_all)
    for player in players:
        player.leave()
    if serves_again(t):
        t.found("After its players have left, the server serves new ones.", reopens=True)
    else:
        t.found("The server serves no more players after the first have left.", reopens=False)
