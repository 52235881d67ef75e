"""Finds out where a server follows the original's code, of which the description says nothing."""

from dataclasses import replace

from gameserver.codecs.objectpackets.conformance.players import (
    COLOUR,
    ENTITY,
    Player,
    Run,
    arrive,
    begin,
    readable,
)
from gameserver.codecs.objectpackets.conformance.relaying import ABOUT_ENTITIES
from gameserver.codecs.objectpackets.conformance.rules import case
from gameserver.codecs.objectpackets.messages import Chat, DisconnectPlayer, NewPlayer, RemoveEntity
from gameserver.framework.conformance import Blocked, Mismatch
from gameserver.framework.conformance.peer import CLOSED
from gameserver.framework.conformance.trial import SetUpFailed

_TIME_TO_END = 0.3
_IN_NO_PACKAGE = "Packet$Types"


def meet(t: Run, players: list[Player], *labels: str, types_class: str | None = None) -> None:
    """They connect one after the other, and are added to the list even if that goes wrong."""
    for label in labels:
        players.append(Player(t, label, types_class=types_class))
        arrive(players[-1], players[:-1], echo=False)


def first_meeting(t: Run) -> list[Player]:
    """The description names no Java package. So the kit tries the game's, and then none."""
    given = t.options.types_class
    is_settled = t.is_given("types_class") or t.options.reopens is not None
    were_closed_on = []
    for name in [given] if is_settled else [given, _IN_NO_PACKAGE]:
        players: list[Player] = []
        try:
            meet(t, players, "Ada", "Bo", types_class=name)
        except SetUpFailed as failed:
            if is_settled or any(isinstance(it, NewPlayer) for p in players for it in p.heard):
                raise
            failure = failed
            were_closed_on.append(players[0].ending == CLOSED)
            for player in players:
                player.hang_up()
            continue
        if name != given:
            sentence = f"Packet.Types is {name}, so the game's own client cannot play here."
            t.found(sentence, types_class=name)
        return players
    if all(were_closed_on):
        raise Blocked(f"The server closes on CONNECTPLAYER. {t.options.asking_for('types_class')}")
    raise failure


def serves_again(t: Run) -> bool:
    t.sleep(_TIME_TO_END)
    try:
        meet(t, players := list[Player](), "Cy", "Di")
        begin(players)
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
    ada, bo = players = first_meeting(t)
    early = readable(t, [*ABOUT_ENTITIES, RemoveEntity(ENTITY)])
    bo.send(COLOUR, *early)
    begin(players)  # its positions come after all that the server makes of these
    ada.send(line := Chat(ada.name, "Hola"))
    with t.judging("OP-4"):
        bo.find(line)
    if t.options.reopens is not None:
        return
    echo = replace(COLOUR, id=bo.id) in bo.heard
    relays_all = [each for each in ada.heard if each in early] == early
    t.found(f"A player's own colour {'comes' if echo else 'does not come'} back to it.", echo=echo)
    which = "every packet on, even before a match" if relays_all else "only some packets on"
    t.found(f"The server sends {which}.", relays_all=relays_all)
    bo.leave()
    with t.judging("OP-5"):
        ada.find(DisconnectPlayer(bo.id))
    ada.leave()
    if serves_again(t):
        t.found("After its players have left, the server serves new ones.", reopens=True)
    else:
        t.found("The server serves no more players after the first have left.", reopens=False)
