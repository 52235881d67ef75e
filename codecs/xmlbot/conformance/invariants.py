"""What must hold of every message that a server sends, in any case."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from gameserver.codecs.xmlbot.messages import (
    Confirmation,
    GameOver,
    Log,
    Message,
    Move,
    Params,
)
from gameserver.framework.conformance import Broken, Invariants, Peer, show

_OPENING_TAG = re.compile(rb"""<message\b(?:[^>"']|"[^"]*"|'[^']*')*>""")
_ID = re.compile(rb"\sid\s*=")


@dataclass
class Turn:
    values: tuple[int, ...]
    mover: "Seated"
    is_accepted: bool | None = None


@dataclass
class Game:
    """What the kit has sent into one game, and what it has been told of it."""

    players: tuple["Seated", "Seated"]
    turns: list[Turn] = field(default_factory=list)
    winners: dict[str, str | None] = field(default_factory=dict)
    """By who was told."""
    is_over: bool = False
    is_followed: bool = True
    """False once the kit cannot know which of its messages the server took for moves."""

    @property
    def accepted(self) -> tuple[tuple[int, ...], ...]:
        return tuple(turn.values for turn in self.turns if turn.is_accepted)


class Seated(Peer[Message]):
    params: Params
    game: Game | None = None
    """The one that it plays or watches."""


@dataclass
class _Stream:
    unanswered: deque[tuple[Message, Turn | None]] = field(default_factory=deque)
    is_counted: bool = True
    """Whether the kit knows how many confirmations are due."""
    unconfirmed: int = 0
    moves: list[tuple[int, ...]] = field(default_factory=list)
    searched: int = 0


class _Answers(dict[object, tuple[bool, bool]]):
    """For a move in a position: whether it was accepted, and whether a refusal came before it."""


class XmlBotInvariants(Invariants[Seated, Message]):
    form = "XB-25"

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self._streams: defaultdict[Seated, _Stream] = defaultdict(_Stream)

    def sent(self, peer: Seated, message: Message | bytes) -> None:
        stream = self._streams[peer]
        match message:
            case Confirmation(refusal=None) if stream.unconfirmed:
                stream.unconfirmed -= 1
            case Confirmation() | bytes():
                self._lose_count(peer)
            case Move() if peer.game:
                peer.game.turns.append(turn := Turn(message.values, peer))
                stream.unanswered.append((message, turn))
            case _:
                stream.unanswered.append((message, None))

    def left(self, peer: Seated) -> None:
        if peer.game and peer in peer.game.players:
            peer.game.is_over = True

    def received(self, peer: Seated, message: Message) -> None:
        stream, game = self._streams[peer], peer.game
        for tag in _OPENING_TAG.finditer(peer.raw, stream.searched):
            stream.searched = tag.end()
            if not _ID.search(tag[0]):
                raise Broken("XB-25", "every message has an id", tag[0].decode(errors="replace"))
        stream.unconfirmed += isinstance(message, Params | Move)
        match message:
            case Confirmation():
                self._answered(peer, message)
            case Move() if game:
                stream.moves.append(message.values)
            case Log() if game:
                stream.moves += [it.values for it in message.entries if isinstance(it, Move)]
                if message.winner:
                    _told_winner(peer, game, message.winner)
            case GameOver() if game:
                _told_winner(peer, game, message.winner)
        if game and game.is_followed:
            for each, its in self._streams.items():
                if each.game is game:
                    _check_relays(each, game, its.moves)

    def _lose_count(self, peer: Seated) -> None:
        self._streams[peer].is_counted = False
        if peer.game:
            peer.game.is_followed = False

    def _answered(self, peer: Seated, answer: Confirmation) -> None:
        stream, is_accepted = self._streams[peer], answer.refusal is None
        if answer.refusal == "":
            raise Broken("XB-1", "a refusal gives its reason", show(answer))
        if stream.is_counted and is_accepted and not stream.unanswered:
            expected = f"{peer.label} gets one answer to a message, and none to a confirmation"
            raise Broken("XB-1", expected, f"one more: {show(answer)}")
        if not (stream.is_counted and stream.unanswered):
            self._lose_count(peer)
            return
        message, turn = stream.unanswered.popleft()
        if turn and (game := peer.game):
            is_in_step = not any(self._streams[each].unconfirmed for each in game.players)
            if is_in_step and game.is_followed and not game.is_over and peer in game.players:
                _check_same_answer(peer, game, message, is_accepted)
            turn.is_accepted = is_accepted


def _check_same_answer(peer: Seated, game: Game, move: Message, is_accepted: bool) -> None:
    """The kit need not know the server's rules to see that a refusal has changed its answer."""
    params = peer.params
    position = tuple(params.map.items()), params.side, params.begin, game.accepted, move
    follows_refusal = any(turn.is_accepted is False for turn in game.turns)
    now = is_accepted, follows_refusal
    was_accepted, followed_refusal = peer.trial.shared(_Answers).setdefault(position, now)
    if was_accepted != is_accepted and (follows_refusal or followed_refusal):
        before = f"after {show(game.accepted)}" if game.accepted else "as the first move"
        here, there = ("accepted", "refused") if is_accepted else ("refused", "accepted")
        raise Broken(
            "XB-7",
            "a refused move changes nothing",
            f"{show(move)} is {here} {before}, but was {there} in a game that differs only in "
            "its refused moves",
        )


def _check_relays(peer: Seated, game: Game, heard: list[tuple[int, ...]]) -> None:
    """A move whose answer has not been read yet may have been passed on, or not."""
    rest = deque(heard)
    due = "no more moves"
    for turn in game.turns:
        if turn.mover is peer or turn.is_accepted is False or not rest:
            continue
        if rest[0] == turn.values:
            rest.popleft()
        elif turn.is_accepted:
            due = f"the accepted move {show(turn.values)}"
            break
    if rest:
        raise Broken("XB-7", f"{peer.label} is told of {due}", f"the move {show(rest[0])}")


def _told_winner(peer: Seated, game: Game, winner: str | None) -> None:
    game.is_over = True
    for label, other in game.winners.items():
        if other != winner:
            expected = f"{peer.label} is told the same winner as {label}: {show(other)}"
            raise Broken("XB-9", expected, show(winner))
    game.winners[peer.label] = winner
