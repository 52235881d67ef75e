"""What must hold of every packet that a server sends, in any case."""

from collections import Counter, defaultdict
from dataclasses import astuple, replace
from itertools import count
from typing import Any

from gameserver.codecs.objectpackets.messages import (
    Chat,
    ConnectPlayer,
    DisconnectPlayer,
    EntityPosition,
    GameStart,
    NewPlayer,
    Packet,
    PlayerState,
    Score,
)
from gameserver.framework.conformance import Broken, Invariants, Peer, show

SELF = -1


class Member(Peer[Packet]):
    id: int = SELF
    """Until it is known."""


class ObjectPacketsInvariants(Invariants[Member, Packet]):
    """A server may send packets of its own, so only those that pass for the kit's are judged."""

    form = "OP-2"

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self._clock = count()
        self._names: dict[Member, str | None] = {}
        self._came: dict[Member, int] = {}
        self._went: dict[Member, int] = {}
        self._rosters: defaultdict[Member, dict[int, str]] = defaultdict(dict)
        self._sent: Counter[Packet] = Counter()
        self._heard: Counter[tuple[Member, Packet]] = Counter()
        self._last_about: dict[tuple[type, int], int] = {}
        self._of_unknown_sender: set[Packet] = set()

    def sent(self, peer: Member, message: Packet | bytes) -> None:
        match message:
            case ConnectPlayer() if peer not in self._names:
                self._names[peer], self._came[peer] = message.name, next(self._clock)
            case bytes() | ConnectPlayer() | GameStart() | NewPlayer() | DisconnectPlayer():
                pass
            case Chat():
                self._sent[message] += 1
            case _ if message.id == SELF == peer.id:
                self._of_unknown_sender.add(message)
            case _:
                is_own = message.id == SELF or isinstance(message, Score | PlayerState)
                for ident in {message.id, peer.id if is_own else message.id}:
                    self._sent[replace(message, id=ident)] += 1
                    self._last_about[type(message), ident] = next(self._clock)

    def left(self, peer: Member) -> None:
        self._went.setdefault(peer, next(self._clock))

    def received(self, peer: Member, message: Packet) -> None:
        match message:
            case NewPlayer(name=str(name)):
                self._introduced(peer, message, name)
            case DisconnectPlayer():
                self._rosters[peer].pop(message.id, None)
            case EntityPosition(id=-1):
                raise Broken(
                    "OP-4", "a position with its sender's id in place of -1", show(message)
                )
            case ConnectPlayer() | GameStart() | NewPlayer():
                pass
            case Chat():
                self._count(peer, message)
            case _ if replace(message, id=SELF) not in self._of_unknown_sender:
                self._count(peer, message)
                is_recent = self._last_about.get((type(message), message.id), -1) > self._came.get(
                    peer, 0
                )
                if is_recent and not self._sent[message] and not _has_nan(message):
                    raise Broken("OP-4", "a packet goes on as it was sent", show(message))

    def _count(self, peer: Member, packet: Packet) -> None:
        self._heard[peer, packet] += 1
        if 0 < self._sent[packet] < self._heard[peer, packet]:
            expected = f"{peer.label} gets a packet once for each time that it was sent"
            raise Broken("OP-4", expected, f"{show(packet)} again")

    def _introduced(self, peer: Member, packet: NewPlayer, name: str) -> None:
        roster = self._rosters[peer]
        if peer.id != SELF and (own := self._names.get(peer)):
            roster[peer.id] = own
        if (other := roster.setdefault(packet.id, name)) != name:
            actual = f"id {packet.id} for both {show(other)} and {show(name)}"
            raise Broken("OP-3", "each player who is present has an id of its own", actual)
        bearers = [each for each, its in self._names.items() if its == name]
        came = self._came.get(peer, 0)
        if bearers and all(self._went.get(each, came) < came for each in bearers):
            raise Broken("OP-3", f"{peer.label} hears of no player who has left", show(packet))


def _has_nan(packet: Packet) -> bool:
    return any(value != value for value in astuple(packet))
