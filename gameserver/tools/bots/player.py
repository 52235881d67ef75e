"""A bot as an ordinary `native` client, which knows only what its own seat is shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.client import NativeClient, Refused
from gameserver.framework.refusals import Code
from gameserver.framework.rooms.policies import Policy
from gameserver.framework.rules.actions import Action
from gameserver.framework.rules.declaration import Rules
from gameserver.framework.rules.entries import Opening
from gameserver.framework.rules.referee import Referee
from gameserver.framework.wire.client import UnexpectedMessage
from gameserver.tools.bots.search import search

Strategy = Callable[[NativeClient, notices.Scene], Action | None]
"""Gives None if the turn has gone by, or the game offers the seat nothing."""


def at_random(random: Random) -> Strategy:
    return lambda client, _: random.choice(legal) if (legal := client.legal_actions()) else None


@dataclass(frozen=True)
class TreeSearch:
    rules: Rules
    random: Random
    playouts: int
    seconds: float

    def __call__(self, client: NativeClient, scene: notices.Scene) -> Action | None:
        match = scene.room.match
        assert match is not None
        assert scene.seat is not None
        # With no secrets, the view is the whole state.
        seats = len(match.players)
        here = Opening(match.options, scene.view, "", seats, scene.playing, scene.on_turn, False)
        referee = Referee.replay(self.rules, here)
        if not referee.legal_actions(scene.seat):
            return at_random(self.random)(client, scene)
        assert scene.time_left is not None, "only a real-time match has no move clock"
        seconds = min(self.seconds, scene.time_left / 2)
        return search(referee, scene.seat, self.random, self.playouts, seconds)


def play_match(client: NativeClient, strategy: Strategy) -> notices.Ended | None:
    """Play the next match of the client's room. None if the bot is left alone or put out first."""
    me = client.welcome.player.id
    if client.look().room.policy is Policy.READY_UP:
        client.do("ready")
    _move_if_due(client, strategy)
    while True:
        match client.receive():
            case notices.Ended() as ended:
                return ended
            case notices.Started() | notices.Recorded():
                _move_if_due(client, strategy)
            case notices.Undo(type="undo_asked", player=asker) if asker.id != me:
                with _unless_too_late():
                    client.ask(requests.AnswerUndo(agree=True), notices.Ok)
            case notices.RoomChanged(change="left" | "lost" | "kicked", player=gone, room=room):
                if gone.id == me or (len(room.members) == 1 and room.match is None):
                    return None
            case notices.Farewell():
                return None


def _move_if_due(client: NativeClient, strategy: Strategy) -> None:
    with _unless_too_late():
        scene = client.look()
        if scene.seat in scene.on_turn and (action := strategy(client, scene)):
            client.act(action.name, **action.args)


@contextmanager
def _unless_too_late() -> Iterator[None]:
    """The match may have moved on while the bot thought. The news of that is waiting."""
    try:
        yield
    except Refused as refusal:
        if refusal.code not in (Code.OUT_OF_TURN, Code.CONFLICT):
            raise UnexpectedMessage(f"The bot cannot play this game: {refusal}") from None
