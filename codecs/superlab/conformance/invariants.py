"""What must hold of every frame that a server sends, in any case."""

from typing import Any

from gameserver.codecs.superlab.messages import Frame, Join, JoinReply, Leave, Move, Start, Win
from gameserver.framework.conformance import Broken, Invariants, Peer, like, matches, show


class Member(Peer[Frame]):
    reply: JoinReply | None = None
    roster: dict[int, bytes]
    """The names of those who are present, as it has been told. Its own is among them."""


def is_same_player(sent: Join, heard: Join) -> bool:
    """A name that is no UTF-8 may come back changed, since a server may take names for text."""
    is_text = sent.name.decode(errors="ignore").encode() == sent.name
    return sent.picture == heard.picture and (sent.name == heard.name or not is_text)


class SuperLabInvariants(Invariants[Member, Frame]):
    form = "SL-20"

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self._joins: dict[Member, Join] = {}
        self._senders: dict[Frame, set[Member]] = {}
        self._winner: tuple[str, int] | None = None
        self._is_followed = True

    def sent(self, peer: Member, message: Frame | bytes) -> None:
        if isinstance(message, bytes) or (isinstance(message, Join) and peer in self._joins):
            self._is_followed = False  # the original does not say what must come of these
        elif isinstance(message, Join):
            self._joins[peer] = message
        elif isinstance(message, Start):
            self._winner = None
        else:
            self._senders.setdefault(message, set()).add(peer)

    def received(self, peer: Member, message: Frame) -> None:
        if self._is_followed:
            self._check(peer, message)
        match message:
            case JoinReply(accepted=True):
                peer.roster[message.id] = self._joins.get(peer, Join(peer.label.encode())).name
            case Join():
                peer.roster[message.id] = message.name
            case Leave() if peer.reply and message.id != peer.reply.id:
                peer.roster.pop(message.id, None)

    def _check(self, peer: Member, frame: Frame) -> None:
        match frame:
            case Join():
                self._check_introduction(peer, frame)
            case Leave() if frame.id not in peer.roster:
                raise Broken("SL-10", "a leave frame is about a present player", show(frame))
            case Move() if not self.options.maps and not self._sent_by(
                frame, Move(frame.x, frame.y)
            ):
                raise Broken("SL-7", "a move that the player with that id has sent", show(frame))
            case Win() if not self._sent_by(frame, Win()):
                raise Broken("SL-8", "the id of a player who has claimed the win", show(frame))
            case Win():
                label, winner = self._winner = self._winner or (peer.label, frame.id)
                if winner != frame.id:
                    expected = f"{peer.label} is told the same winner as {label}: {winner}"
                    raise Broken("SL-8", expected, show(frame))

    def _sent_by(self, heard: Move | Win, sent: Frame) -> bool:
        return any(it.reply and it.reply.id == heard.id for it in self._senders.get(sent, ()))

    def _check_introduction(self, peer: Member, frame: Join) -> None:
        fitting = [it.reply for it, join in self._joins.items() if is_same_player(join, frame)]
        if fitting and all(reply and not reply.accepted for reply in fitting):
            raise Broken("SL-2", "nobody hears of a joiner who was refused", show(frame))
        if (other := peer.roster.get(frame.id, frame.name)) != frame.name:
            actual = f"id {frame.id} for both {other!r} and {frame.name!r}"
            raise Broken("SL-1", "each player who is present has an id of its own", actual)
        holder = like(JoinReply, accepted=True, id=frame.id)
        holders = [join for it, join in self._joins.items() if matches(holder, it.reply)]
        if holders and not any(reply is None or matches(holder, reply) for reply in fitting):
            rule = "SL-4" if holders[-1] is [*self._joins.values()][-1] else "SL-3"
            expected = f"the name and picture with which it joined: {show(holders[-1])}"
            raise Broken(rule, expected, show(frame))
